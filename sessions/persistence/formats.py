"""Reads stored calls and save files of every format, one step at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from agent.conversation.records import MAX_RECORDS, Status
from sessions.persistence.snapshot import Conversation, Snapshot


def read_snapshot(stored: bytes) -> Snapshot:
    call = from_json(stored)
    if call.get("format", 1) == 1:
        requests = [each | {"trigger": _trigger(each["occasion"])} for each in call["cues"]]
        conversation = _with_kinds(call["conversation"])
        call |= {"format": 2, "conversation": conversation, "requests": requests}
    if call["format"] == 2:
        sent = call["actions"]
        forgotten = {each["id"]: each["answered"] for each in sent if each.get("is_forgotten")}
        conversation = _with_records(call["conversation"], sent)
        call |= {"format": 3, "conversation": conversation, "forgotten": forgotten}
    return Snapshot.model_validate(call)


def read_conversation(stored: bytes) -> Conversation:
    """Raises `ValueError` if it is damaged."""
    saved = from_json(stored)
    try:
        saved = _with_kinds(saved) if saved.get("format", 1) == 1 else saved
        saved = _with_records(saved, []) if saved["format"] == 2 else saved
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError from error
    return Conversation.model_validate(saved)


def _with_kinds(old: Any) -> Any:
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


def _with_records(old: Any, sent: list[Any]) -> Any:
    """Format 2 had only the history, and for a stored call a list of what was `sent`."""
    records = {r["id"]: r for each in old["characters"] for r in _records_in(each)}
    for each in (each for each in sent if not each.get("is_forgotten")):
        unseen = each | {"turn": "gone", "status": Status.SENT}
        record = records.setdefault(each["id"], unseen)
        answer = {"ok": record["status"] != Status.FAILED} if each["answered"] else None
        if each["action"].get("undoes"):
            record |= {"status": Status.UNDONE, "answer": {"ok": True}, "undo_answer": answer}
        elif answer:
            status = Status.SUCCEEDED if record["status"] == Status.SENT else record["status"]
            record |= {"status": status, "answer": answer}
    return old | {"format": 3, "records": list(records.values())[-MAX_RECORDS:]}


def _records_in(character: Any) -> list[Any]:
    """Gives each turn an id, if it has none. A failure was told only by its action's name."""
    records: dict[str, Any] = {}
    turn = ""
    for at, entry in enumerate(character["history"]):
        if entry["kind"] == "caller":
            turn = entry["id"] = entry.get("id") or f"turn_{at}"
        elif entry["kind"] == "call":
            action = entry["action"]
            if earlier := records.get(action.get("undoes")):
                earlier |= {"status": Status.UNDONE, "turn": turn}
            elif earlier := records.get(action.get("amends")):
                earlier["status"] = Status.CORRECTED
            # Format 1 began with a reply's id here, which no game would know.
            if entry.get("id", "").startswith("action_") and not action.get("undoes"):
                own = {"id": entry["id"], "action": action, "character": character["name"]}
                records[entry["id"]] = own | {"turn": turn, "status": Status.SENT}
        elif entry["kind"] == "result" and entry["ok"] is False:
            standing = (each for each in records.values() if each["status"] == Status.SENT)
            for each in [e for e in standing if e["action"]["name"] == entry["name"]][-1:]:
                each["status"] = Status.FAILED
    return list(records.values())
