"""Languages, and text on its way to and from speech."""
