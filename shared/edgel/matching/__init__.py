"""Laying one picture over another, to find out whether it was made from it."""
