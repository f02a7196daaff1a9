"""Several characters in one room."""
