"""Stored calls, save files and the database."""
