"""Antiphon's Python client. See docs/clients.md."""

from antiphon.client import Call, Reply, connect
from antiphon.connection import CallError, Event

__all__ = ["Call", "CallError", "Event", "Reply", "connect"]
