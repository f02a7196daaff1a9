"""Hearing, deciding and speaking. Nothing here knows of sessions or sockets."""
