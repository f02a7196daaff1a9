"""What has been said in a conversation, as far as each side heard it."""

from __future__ import annotations

from itertools import dropwhile

from agent.conversation.history import CallerTurn, Entry, older_half

MAX_ENTRIES = 200


class History:
    def __init__(self) -> None:
        self.entries: tuple[Entry, ...] = ()

    @property
    def last_turn(self) -> str:
        """The id of the caller's."""
        return next((e.id for e in reversed(self.entries) if isinstance(e, CallerTurn)), "")

    def add(self, entry: Entry) -> None:
        self.entries += (entry,)
        if len(self.entries) > MAX_ENTRIES:
            self.entries = self.entries[older_half(self.entries) :]

    def forget(self, entries: tuple[Entry, ...]) -> None:
        self.entries = self.without(entries)

    def without(self, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        """By identity: the same words may well have been said twice."""
        gone = set(map(id, entries))
        return tuple(entry for entry in self.entries if id(entry) not in gone)

    def since(self, first: Entry | None) -> tuple[Entry, ...]:
        return tuple(dropwhile(lambda entry: entry is not first, self.entries))

    def find(self, entry_id: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == entry_id), None)

    def replace(self, entry_id: str, new: Entry | None) -> None:
        changed = (new if entry.id == entry_id else entry for entry in self.entries)
        self.entries = tuple(filter(None, changed))

    def insert(self, entry: Entry, after_id: str) -> None:
        """At the start if no entry has that id."""
        at = next(
            (n for n, each in enumerate(self.entries, 1) if after_id and each.id == after_id), 0
        )
        self.entries = (*self.entries[:at], entry, *self.entries[at:])[-MAX_ENTRIES:]
