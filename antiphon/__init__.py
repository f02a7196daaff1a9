"""Antiphon's Python API: the client, and the parts of an engine. See docs/clients.md."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from antiphon.client import Call, Reply, connect
from antiphon.connection import CallError, Event

__all__ = ["Call", "CallError", "Event", "Reply", "connect", "load_agent"]

if TYPE_CHECKING:
    from antiphon.engines import *  # noqa: F403


def load_agent(path: str | Path) -> dict[str, Any]:
    """An agent file, with its lore read in, for `connect(agent=...)`. Raises `CallError`."""
    from agent.characters.files.library import inline_start
    from agent.errors import NamedError

    try:
        return dict(inline_start(Path(path))[0]["agent"])
    except NamedError as error:
        raise CallError(error.code, error.message) from None


def __getattr__(name: str) -> Any:
    """A client does not pay for importing the engines' side."""
    if name[0].isupper() and hasattr(engines := import_module("antiphon.engines"), name):
        return getattr(engines, name)
    raise AttributeError(f"module 'antiphon' has no attribute {name!r}")
