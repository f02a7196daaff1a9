"""The state of a game, and the paths, expressions and effects over it."""
