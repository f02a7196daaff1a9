"""Character Cards, as agents."""
