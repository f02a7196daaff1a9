"""Reasons for a character to speak, and the queue in which they wait."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Protocol

from agent.audio.adaptation import Manner
from agent.audio.pcm import OutputFormat
from agent.conversation.context import Trigger
from agent.conversation.history import Entry
from agent.errors import NamedError
from agent.runtime.tasks import now
from agent.scenes.floor import next_line
from sessions.conversation.channel import Channel
from sessions.conversation.characters import Character
from sessions.conversation.scene import Scene
from sessions.conversation.user_turn import UserTurn
from sessions.protocol.commands import Ref
from sessions.protocol.events import Error
from sessions.settings import TurnSettings

MAX_WAITING = 32
NEXT_LINE_S = 30  # for a chance to speak


class Caller(Protocol):
    """What replying needs to know of the other side. It changes when a client listens anew."""

    turns: TurnSettings
    audio_out: OutputFormat | None

    @property
    def caller_is_speaking(self) -> bool: ...

    def language_of(self, character: Character) -> str: ...

    def voice_of(self, character: Character) -> Manner: ...

    def seal(self, turn: UserTurn) -> None: ...

    def expect_echo(self, audio: bytes) -> None: ...


class Rank(IntEnum):
    OUTCOME = 0  # of an action that the caller is waiting on
    CALLER = 1
    GREETING = 2  # dropped if the caller speaks first
    AMBIENT = 3


@dataclass(eq=False)
class ReplyRequest:
    rank: Rank
    character: Character
    trigger: Trigger
    ref: Ref | None = None
    turn: UserTurn | None = None
    manner: Manner | None = None  # None: the character's voice when its turn comes
    interruptible: bool = True
    replaces: tuple[Entry, ...] = ()  # what its trigger takes the place of in the history
    expires_at: float | None = None
    created_at: float = field(default_factory=now)
    remakes: int = 0
    is_joined: bool = False  # by later words, whose turn takes its place
    present: tuple[Character, ...] | None = None  # for its trigger. None: as its reply begins


def line_after(request: ReplyRequest, scene: Scene) -> ReplyRequest | None:
    """Of characters who talk among themselves."""
    present = [each.name for each in scene.last_present]
    if not (talk := request.trigger.talk and next_line(request.trigger.talk, present)):
        return None
    character = scene.characters.members[talk.order[0]]
    return ReplyRequest(
        Rank.AMBIENT,
        character,
        Trigger(talk=talk),
        request.ref,
        interruptible=request.interruptible,
        expires_at=now() + NEXT_LINE_S,
    )


class RequestQueue:
    def __init__(self, channel: Channel) -> None:
        self.is_held = False  # nobody is listening, so nothing begins or expires
        self._waiting: dict[ReplyRequest, asyncio.TimerHandle | None] = {}
        self._channel = channel

    def __iter__(self) -> Iterator[ReplyRequest]:
        return iter(sorted(self._waiting, key=lambda request: (request.rank, request.created_at)))

    def check_room(self, rank: Rank) -> None:
        if sum(request.rank is rank for request in self._waiting) >= MAX_WAITING:
            message = f"{MAX_WAITING} are already waiting for a reply. Send fewer."
            raise NamedError("queue_full", message)

    def add(self, request: ReplyRequest) -> None:
        expiry, expire = request.expires_at, partial(self.expire, request)
        self._waiting[request] = (
            None if expiry is None else self._channel.tasks.call_at(expiry, expire)
        )

    def remove(self, request: ReplyRequest, why: NamedError | None = None) -> None:
        if timer := self._waiting.pop(request, None):
            timer.cancel()
        if why:
            self._channel.outbox.put(Error.of(why, request.ref))

    def expire(self, request: ReplyRequest) -> None:
        message = "The event expired before there was a chance to speak. Raise its expires_ms."
        if not self.is_held:
            self.remove(request, NamedError("event_expired", message))
