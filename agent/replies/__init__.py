"""Making one reply: the prompt, the words and their sound."""
