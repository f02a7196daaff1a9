"""Antiphon's Python API: the client, and the parts of an engine. See docs/clients.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from antiphon.client import Call, Reply, connect
from antiphon.connection import CallError, Event

__all__ = ["Call", "CallError", "Event", "Reply", "connect"]

if TYPE_CHECKING:
    from antiphon.engines import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """A client does not pay for importing the engines' side."""
    if name[0].isupper() and hasattr(engines := import_module("antiphon.engines"), name):
        return getattr(engines, name)
    raise AttributeError(f"module 'antiphon' has no attribute {name!r}")
