"""One request at a time for a server that cannot cancel, the most urgent first."""

from __future__ import annotations

import asyncio

from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.workers import MAX_WAITING


class Gate:
    def __init__(self) -> None:
        self._taken = False
        self._waiting: list[tuple[Ticket, asyncio.Future[None]]] = []

    async def enter(self, ticket: Ticket) -> None:
        if not self._taken:
            self._taken = True
            return
        if len(self._waiting) >= MAX_WAITING:
            raise NamedError("engine_busy", "The synthesiser takes no more work. Try again.")
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append((ticket, turn))
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # the gate had just been handed over
                self.leave()
            raise

    def leave(self) -> None:
        self._waiting = [waiter for waiter in self._waiting if not waiter[1].done()]
        if self._waiting:
            min(self._waiting, key=lambda waiter: waiter[0].priority)[1].set_result(None)
        else:
            self._taken = False
