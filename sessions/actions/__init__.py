"""Sending actions to the game, and taking its answers."""
