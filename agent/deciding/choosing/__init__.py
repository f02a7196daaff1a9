"""Which action a sentence asks for, if any."""
