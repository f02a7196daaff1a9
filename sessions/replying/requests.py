"""A reason for a character to speak, and the queue in which such reasons wait."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from agent.audio.adaptation import Manner
from agent.deciding.context import Entry, Heard, Occasion
from agent.errors import NamedError
from agent.runtime.tasks import now
from sessions.conversation.characters import Character
from sessions.listening.user_turn import UserTurn
from sessions.protocol.commands import Ref

MAX_WAITING_CUES = 32


class Rank(IntEnum):
    OUTCOME = 0  # of an action that the caller is waiting on
    CALLER = 1
    GREETING = 2  # dropped if the caller speaks first
    AMBIENT = 3


@dataclass(eq=False)
class ReplyRequest:
    rank: Rank
    character: Character
    occasion: Occasion
    ref: Ref | None = None
    turn: UserTurn | None = None
    manner: Manner | None = None  # None: the character's voice when its turn comes
    interruptible: bool = True
    expires_at: float | None = None
    created_at: float = field(default_factory=now)
    remakes: int = 0
    heard: Heard = field(init=False)  # its entry in the history
    replaces: tuple[Entry, ...] = field(init=False)  # entries that this one takes the place of

    def __post_init__(self) -> None:
        turn_id = self.turn.turn_id if self.turn else ""
        self.heard = Heard(self.occasion.text, turn_id, self.occasion.from_caller)
        self.replaces = self.turn.continues if self.turn else ()


class RequestQueue:
    def __init__(self, on_expired: Callable[[ReplyRequest], None]) -> None:
        self._waiting: dict[ReplyRequest, asyncio.TimerHandle | None] = {}
        self._on_expired = on_expired

    def check_room(self, rank: Rank) -> None:
        if sum(cue.rank is rank for cue in self._waiting) >= MAX_WAITING_CUES:
            raise NamedError(
                "queue_full", f"{MAX_WAITING_CUES} are already waiting for a reply. Send fewer."
            )

    def add(self, cue: ReplyRequest) -> None:
        loop = asyncio.get_running_loop()
        expiry = cue.expires_at
        self._waiting[cue] = None if expiry is None else loop.call_at(expiry, self._expire, cue)

    def __iter__(self) -> Iterator[ReplyRequest]:
        return iter(self._waiting)

    def first(self) -> ReplyRequest | None:
        return min(self._waiting, key=lambda cue: (cue.rank, cue.created_at), default=None)

    def of(self, turn: UserTurn) -> ReplyRequest | None:
        return next((cue for cue in self._waiting if cue.turn is turn), None)

    def remove(self, cue: ReplyRequest) -> None:
        if timer := self._waiting.pop(cue):
            timer.cancel()

    def drop_greetings(self) -> None:
        for cue in [cue for cue in self._waiting if cue.rank is Rank.GREETING]:
            self.remove(cue)

    def clear(self) -> None:
        for cue in list(self._waiting):
            self.remove(cue)
            if cue.turn:
                cue.turn.drop()

    def _expire(self, cue: ReplyRequest) -> None:
        self.remove(cue)
        self._on_expired(cue)
