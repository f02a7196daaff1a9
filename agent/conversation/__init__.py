"""What every step of a reply reads: the history, and the context of one turn."""
