"""What a state allows a character to do, know and hear."""
