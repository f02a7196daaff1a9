"""JSON schemas of arguments and fields, and their grammars."""
