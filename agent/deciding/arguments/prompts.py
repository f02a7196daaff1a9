"""The questions that the chat model is asked about arguments.

Each has a constant head, which the model's cache keeps, and ends with the caller's words.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from agent.engines.base import Message

MAX_DESCRIPTION = 220


def filling(
    action: str, arguments: Mapping[str, str], notes: Sequence[str], text: str
) -> list[Message]:
    """Asks for a value of each argument, given by its name and its description."""
    return [*FILLING_HEAD, _request(action, arguments, notes, text)]


def naming(argument: str, text: str) -> list[Message]:
    """Asks for the caller's words for a thing, and their English."""
    return [*NAMING_HEAD, _thing(argument, text)]


def explaining(name: str) -> list[Message]:
    """Asks for a commoner word for an enum value."""
    return [*EXPLAINING_HEAD, Message("user", _json(name))]


def _request(action: str, arguments: Mapping[str, str], notes: Sequence[str], text: str) -> Message:
    listed = (
        f"- {name}: {about[:MAX_DESCRIPTION]}".removesuffix(": ")
        for name, about in arguments.items()
    )
    lines = [f"Function: {action}", *listed, *notes, f"Caller: {_json(text)}"]
    return Message("user", "\n".join(lines))


def _thing(argument: str, text: str) -> Message:
    return Message("user", f"Find: {argument}\nCaller: {_json(text)}")


def _answer(**values: Any) -> Message:
    return Message("assistant", _json(values))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


FILLING_HEAD = (
    Message(
        "system",
        "Extract the function's arguments from the caller's words, in the format that each asks "
        "for. Never translate. Use null for what the caller did not say.",
    ),
    _request(
        "send_parcel",
        {
            "recipient": "",
            "city": "As 'City, Country', like 'Rome, Italy'.",
            "boxes": "",
            "note": "",
        },
        [],
        "Send a pair of boxes to Ms Okafor in Lisbon, please.",
    ),
    _answer(recipient="Ms Okafor", city="Lisbon, Portugal", boxes=2, note=None),
    _request("rent_car", {"driver": "", "days": "", "insured": ""}, [], "I need to rent a car."),
    _answer(driver=None, days=None, insured=None),
    _request(
        "transfer",
        {"source": '["cash", "bank"]', "target": '["cash", "bank"]', "memo": ""},
        [],
        "Move it into the bank out of cash and write that the rent is paid",
    ),
    _answer(source="cash", target="bank", memo="the rent is paid"),
    _request("pack", {"thing": ""}, [], "metti delle calze nella valigia"),
    _answer(thing="calze"),
)

NAMING_HEAD = (
    Message("system", "Copy the caller's words for the thing, and translate them into English."),
    _thing("vehicle", "Vorrei una macchina."),
    _answer(words="macchina", english="car"),
    _thing("item", "I'd love a ripe mango."),
    _answer(words="ripe mango", english="ripe mango"),
    _thing("tool", "Hurry, I am waiting."),
    _answer(words=None, english=""),
    _thing("item", "Geef me kaas"),
    _answer(words="kaas", english="cheese"),
)

EXPLAINING_HEAD = (
    Message("system", "Give the everyday word for each thing."),
    Message("user", '"steed"'),
    _answer(means="horse"),
    Message("user", '"cod"'),
    _answer(means="fish"),
)

HEADS = (EXPLAINING_HEAD, NAMING_HEAD, FILLING_HEAD)
