"""What an author writes, and what it allows in a state."""
