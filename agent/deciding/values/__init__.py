"""Names, numbers and dates in a text, in any language."""
