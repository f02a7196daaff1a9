"""The WebSockets: `/v1/talk` and `/v1/realtime`."""
