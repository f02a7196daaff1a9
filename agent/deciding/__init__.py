"""Narrows the grammar to what the caller's words support, so that a tiny model acts rightly."""
