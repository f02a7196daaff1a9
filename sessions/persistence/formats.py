"""Reads stored calls and save files of every format."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from sessions.persistence.snapshot import Conversation, Snapshot


def read_snapshot(stored: bytes) -> Snapshot:
    call = from_json(stored)
    if call.get("format", 1) == 1:
        requests = [each | {"trigger": _trigger(each["occasion"])} for each in call["cues"]]
        conversation = _conversation(call["conversation"])
        call |= {"format": 2, "conversation": conversation, "requests": requests}
    return Snapshot.model_validate(call)


def read_conversation(stored: bytes) -> Conversation:
    """Raises `ValueError` if it is damaged."""
    saved = from_json(stored)
    try:
        saved = _conversation(saved) if saved.get("format", 1) == 1 else saved
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError from error
    return Conversation.model_validate(saved)


def _conversation(old: Any) -> Any:
    characters = [
        each | {"history": [entry for item in each["history"] for entry in _entries(item)]}
        for each in old["characters"]
    ]
    return old | {"format": 2, "characters": characters}


def _trigger(old: Any) -> Any:
    return old | {"entry": next(_entries(old)) if old["text"] else None}


def _entries(old: Any) -> Iterator[Any]:
    """Format 1 kept an action with its words, and an event only as text in brackets."""
    if "speech" in old:
        if old.get("action"):
            yield old | {"kind": "call"}
        if old["speech"] or old.get("fields") or old.get("unfinished"):
            yield old | {"kind": "character"}
    elif old.get("result"):
        yield old | dict(zip(("name", "ok", "detail"), old["result"], strict=True), kind="result")
    elif not old.get("from_caller") and old["text"].startswith("(") and old["text"].endswith(")"):
        yield old | {"kind": "event", "description": old["text"][1:-1]}
    else:
        yield old | {"kind": "caller"}
