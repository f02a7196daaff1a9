"""One conversation: its turns, history and outgoing events."""
