"""The API's reference: the page at /docs, and its examples."""
