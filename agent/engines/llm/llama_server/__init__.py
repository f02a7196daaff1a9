"""llama.cpp as `llama-server`."""
