"""Keeps the stored copy of one call up to date."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from agent.errors import NamedError
from agent.runtime.tasks import speculate
from sessions.persistence.db.calls import CallStore, Lease
from sessions.persistence.snapshot import Snapshot

QUIET_CHANGE_S = 1  # a change that no event tells of is stored this much later


def superseded() -> NamedError:
    return NamedError("superseded", "The call was resumed on another connection.")


class Checkpointer:
    def __init__(
        self,
        snapshot: Callable[[], Snapshot],
        first: Callable[[], Awaitable[None]] | None,
        store: CallStore,
        lease: Lease,
    ) -> None:
        """`first` stores the memories, or a crash could leave a finished turn without its own."""
        self._first = first
        self.lease = lease
        self.has_row = lease.epoch > 0
        self._snapshot = snapshot
        self._store = store
        self._stored_seq = -1
        self._writing = asyncio.Lock()
        self._later: asyncio.Task[None] | None = None
        self._closed = False

    async def stored(self, seq: int) -> None:
        """Returns once the call is stored up to this event. Raises `NamedError` if it cannot be."""
        if seq > self._stored_seq:
            async with self._writing:
                if seq > self._stored_seq:
                    await self._write()

    def changed(self, after_s: float = QUIET_CHANGE_S) -> None:
        if self._later and not after_s:
            self._later.cancel()
            self._later = None
        if not self._closed and (self._later is None or self._later.done()):
            self._later = speculate(self._write_later(after_s))

    async def close(self, *, keep: bool) -> None:
        async with self._writing:
            if self._later:
                self._later.cancel()
            try:
                await (self._write() if keep else self._store.delete(self.lease))
                self._stored_seq = self._snapshot().seq
            finally:
                self._closed = True

    async def _write_later(self, after_s: float) -> None:
        await asyncio.sleep(after_s)
        async with self._writing:
            self._later = None
            with suppress(NamedError):  # the next event that needs storing will tell the client
                await self._write()

    async def _write(self) -> None:
        if self._closed:
            raise superseded()
        snapshot = self._snapshot()
        writing = speculate(self._put(snapshot.session_id, snapshot.model_dump_json().encode()))
        try:
            await asyncio.shield(writing)
        except asyncio.CancelledError:
            await asyncio.wait([writing])  # or this older copy could land on top of the next
            raise
        self._stored_seq = snapshot.seq

    async def _put(self, session_id: str, snapshot: bytes) -> None:
        if self._first:
            await self._first()
        if not self.has_row:
            await self._store.create(self.lease, session_id, snapshot)
            self.has_row = True
        elif not await self._store.write(self.lease, snapshot):
            raise superseded()
