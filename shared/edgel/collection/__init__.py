"""Comparing a library's pictures with each other, without comparing all pairs."""
