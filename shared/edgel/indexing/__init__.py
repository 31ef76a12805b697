"""Indexing: walk the folders, plan the changes, describe batches, settle what is gone."""
