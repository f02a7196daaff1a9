"""`/v1/realtime`: OpenAI's Realtime protocol, as a second dialect over the same session."""
