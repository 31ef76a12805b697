"""Near neighbours in large libraries: a faiss index for each large segment."""
