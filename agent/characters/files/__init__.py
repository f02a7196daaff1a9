"""The agent file: its keys, how it is read, and the folder of agents."""
