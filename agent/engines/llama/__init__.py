"""llama.cpp, embedded or as `llama-server`."""
