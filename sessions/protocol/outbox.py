"""Numbered events on their way to a client. Adding one never waits for the socket."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

from sessions.protocol.events import CHANGES, Event, Replayed, ReplyAudio

MAX_UNSENT = 1000
MAX_LOGGED = 100  # actions, and as many other events

Logged = tuple[int, str, dict[str, Any]]


class Outbox:
    """Numbers go up in twos, which leaves one for `session.ready` ahead of any replayed event."""

    def __init__(self) -> None:
        self.overflowed = asyncio.Event()
        self.seq = 0
        self._actions: deque[Logged] = deque(maxlen=MAX_LOGGED)
        self._others: deque[Logged] = deque(maxlen=MAX_LOGGED)
        self._unsent: deque[tuple[int, Event]] = deque()
        self._changed = asyncio.Event()
        self._closed = False
        self._awaited: tuple[int, asyncio.Event] | None = None

    @property
    def log(self) -> list[Logged]:
        """What a client that resumes may have missed."""
        return sorted([*self._actions, *self._others], key=lambda logged: logged[0])

    def put(self, event: Event) -> None:
        if self._closed:
            return
        self.seq += 2
        if event.is_replayed:
            self._log((self.seq, event.type, vars(event)))
        self._send(self.seq, event)

    async def put_and_wait(self, event: Event) -> None:
        """Until the socket has taken it. For one task at a time."""
        self.put(event)
        self._awaited = (self.seq, sent := asyncio.Event())
        await sent.wait()

    def resume(self, ready: Event, seen: int, log: list[Logged], seq: int) -> None:
        """Go on from a stored call, for a client whose last event was `seen`."""
        self.seq = max(self.seq, seq, seen + seen % 2)
        self._send(seen | 1, ready)
        for logged in log:
            self._log(logged)
            if logged[0] > seen:
                self._send(logged[0], Replayed(logged[1], logged[2]))

    def drop_audio(self) -> None:
        self._unsent = deque(item for item in self._unsent if not isinstance(item[1], ReplyAudio))

    def drop_unsent(self) -> None:
        self._unsent.clear()

    def close(self) -> None:
        """Take no more events. Iteration ends after those already here."""
        self._closed = True
        self._changed.set()

    async def __aiter__(self) -> AsyncIterator[tuple[int, Event]]:
        while self._unsent or not self._closed:
            if self._unsent:
                yield (item := self._unsent.popleft())
                if self._awaited and item[0] >= self._awaited[0]:
                    self._awaited[1].set()
            else:
                self._changed.clear()
                await self._changed.wait()

    def _log(self, logged: Logged) -> None:
        (self._actions if logged[1] in CHANGES else self._others).append(logged)

    def _send(self, seq: int, event: Event) -> None:
        if len(self._unsent) >= MAX_UNSENT or self.overflowed.is_set():
            self.overflowed.set()  # and nothing later may pass, or a resume would skip the gap
        else:
            self._unsent.append((seq, event))
            self._changed.set()
