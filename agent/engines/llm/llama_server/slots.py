"""Which of a llama-server's slots a prompt goes to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rapidfuzz.distance import Prefix

ALIKE = 0.75  # of the shorter prompt. With less in common, the other's head is worth more


@dataclass(eq=False)
class Slot:
    number: int
    owner: str | None = None  # None: no call needs it, so a new one may start from its cache
    call: str | None = None
    text: str = ""  # its last prompt
    requests: int = 0
    prefilled: dict[str, Any] | None = None  # its last request, if that only read a prompt
    settled: list[Any] | None = None  # the messages after which it took a checkpoint

    def addressed(self, request: dict[str, Any]) -> dict[str, Any]:
        """The request, for sending to this slot now."""
        self.prefilled = None
        return request | {"id_slot": self.number}


class Slots:
    """Keeps each conversation on the slot that holds its cache."""

    def __init__(self, count: int) -> None:
        self._slots = [Slot(number) for number in range(count)]  # the least recently used first

    @contextmanager
    def held_by(self, owner: str | None, call: str, text: str) -> Iterator[Slot]:
        """A prompt that all calls share has no owner."""
        own = [each for each in self._slots if owner and each.owner == owner]
        slot = own[0] if own else min(self._slots, key=lambda each: _cost(each, text))
        slot.settled = slot.settled if own else None
        slot.owner, slot.call, slot.text = owner, call, text
        self._slots.remove(slot)
        self._slots.append(slot)
        slot.requests += 1
        try:
            yield slot
        finally:
            slot.requests -= 1

    def release(self, call: str) -> None:
        for slot in self._slots:
            slot.owner = None if slot.call == call else slot.owner


def _cost(slot: Slot, text: str) -> tuple[int, bool, int]:
    shared = Prefix.similarity(slot.text, text)
    is_alike = not slot.owner and shared >= ALIKE * min(len(slot.text), len(text))
    return slot.requests, bool(slot.owner), -shared * is_alike
