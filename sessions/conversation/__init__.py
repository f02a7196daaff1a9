"""A call's characters, their histories, and the game's state."""
