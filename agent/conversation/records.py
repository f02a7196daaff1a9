"""What became of each action, by its id, as a pure state machine.

waiting -> sent -> succeeded or failed. One that stands can then be corrected or undone, and stands
again if the game refuses that. One that is never sent goes from waiting to failed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile
from typing import Any

from agent.characters.rules.moves import Action
from agent.characters.state.effects import Changes

MAX_RECORDS = 200


class Status(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CORRECTED = "corrected"
    UNDONE = "undone"


@dataclass(frozen=True)
class Answer:
    """The game's. Digests stand for what it carried."""

    ok: bool
    result: str = ""
    patch: str = ""

    def repeats(self, first: Answer) -> bool:
        """A client that sends its whole state on resuming leaves the patch out."""
        return (self.ok, self.result) == (first.ok, first.result) and self.patch in (
            "",
            first.patch,
        )


@dataclass(frozen=True)
class Record:
    """It is stored as it is, so a new field needs a default."""

    id: str
    action: Action
    character: str | None
    turn: str  # the id of the caller's last turn when it was asked for, or when it was undone
    status: Status = Status.WAITING
    answer: Answer | None = None
    undo_answer: Answer | None = None
    is_final: bool = False  # it cannot be corrected or undone, whatever its definition says
    changes: Changes = ()  # by its `set`
    observed: Changes = ()  # that the game made of it, which tell what a refund would bring

    @property
    def stands(self) -> bool:
        return self.status in (Status.SENT, Status.SUCCEEDED)

    @property
    def effect(self) -> Changes:
        """What the server has in the state for it now."""
        return self.changes if self.stands else ()


@dataclass(frozen=True)
class Records:
    """An event that does not fit a record's status changes nothing."""

    all: tuple[Record, ...] = ()  # oldest first

    def __iter__(self) -> Iterator[Record]:
        return iter(self.all)

    def get(self, action_id: str | None) -> Record | None:
        return next((each for each in self.all if each.id == action_id), None)

    def times_sent(self, character: str | None, name: str, before: str | None = None) -> int:
        earlier = takewhile(lambda each: each.id != before, self.all)
        own = (each for each in earlier if (each.character, each.action.name) == (character, name))
        return sum(each.status not in (Status.WAITING, Status.FAILED) for each in own)

    def add(self, record: Record) -> Records:
        return self if self.get(record.id) else Records((*self.all, record)[-MAX_RECORDS:])

    def send(self, action_id: str, action: Action, changes: Changes) -> Records:
        sent = self._move(action_id, [Status.WAITING], Status.SENT, action=action, changes=changes)
        return self if sent is self else sent._move(action.amends, STANDING, Status.CORRECTED)

    def drop(self, action_id: str) -> Records:
        return self._move(action_id, [Status.WAITING], Status.FAILED)

    def undo(self, action_id: str, turn: str) -> Records:
        return self._move(action_id, STANDING, Status.UNDONE, turn=turn)

    def expire(self, action_id: str) -> Records:
        """Its result did not come in time. A late one still counts."""
        failed = self._move(action_id, [Status.SENT], Status.FAILED)
        return self if failed is self else failed._restore_corrected_by(action_id)

    def observe(self, action_id: str, observed: Changes) -> Records:
        return self._update(action_id, observed=observed)

    def take_answer(self, action_id: str, answer: Answer, changes: Changes = ()) -> Records:
        """An undo shares its action's id. `changes` are those of a `set` that waited for this."""
        record = self.get(action_id)
        if not record or record.status is Status.WAITING:
            return self
        # A game that left the action unanswered, and now refuses, most likely refuses the undo.
        if record.status is Status.UNDONE and (record.answer or not answer.ok):
            return self._take_undo_answer(record, answer)
        if record.answer:
            return self
        answered = self._update(action_id, answer=answer, changes=changes or record.changes)
        if not answer.ok:
            return answered.expire(action_id)
        succeeded = answered._move(action_id, [Status.SENT, Status.FAILED], Status.SUCCEEDED)
        is_late = record.status is Status.FAILED
        return succeeded._move(
            record.action.amends if is_late else None, STANDING, Status.CORRECTED
        )

    def _take_undo_answer(self, record: Record, answer: Answer) -> Records:
        if record.undo_answer:
            return self
        answered = self._update(record.id, undo_answer=answer)
        # Clients skip an undo whose id they have seen, so there can be no second.
        return answered if answer.ok else answered._restore(record, is_final=True)

    def _restore_corrected_by(self, action_id: str) -> Records:
        correction = self.get(action_id)
        earlier = self.get(correction.action.amends) if correction else None
        return self._restore(earlier) if earlier and earlier.status is Status.CORRECTED else self

    def _restore(self, record: Record, **more: Any) -> Records:
        answer = record.answer
        status = Status.SENT if not answer else Status.SUCCEEDED if answer.ok else Status.FAILED
        return self._update(record.id, status=status, **more)

    def _move(
        self, action_id: str | None, before: list[Status], status: Status, **more: Any
    ) -> Records:
        record = self.get(action_id)
        is_due = record and record.status in before
        return self._update(str(action_id), status=status, **more) if is_due else self

    def _update(self, action_id: str, **fields: Any) -> Records:
        return Records(tuple(replace(r, **fields) if r.id == action_id else r for r in self.all))


STANDING = [Status.SENT, Status.SUCCEEDED]
