"""The methods of `Library`, by subject."""
