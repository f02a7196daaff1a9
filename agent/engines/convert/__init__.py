"""Converts a publisher's checkpoint: `python -m agent.engines.convert FORMAT SOURCE FOLDER`."""
