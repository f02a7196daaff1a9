"""The engines over plain HTTP, most of them in OpenAI's shapes."""
