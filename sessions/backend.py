"""Changes of state from a game's backend, which may reach any replica."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from agent.errors import NamedError
from agent.runtime.tasks import now
from sessions.persistence.db.state_patches import PatchStore
from sessions.protocol.events import Error
from sessions.registry import Registry
from sessions.settings import Limits

POLL_S = 0.25
DELIVERY_S = 1.5  # after this, no replica is taken to hold the call


class Backend:
    def __init__(self, registry: Registry, store: PatchStore, limits: Limits) -> None:
        self._registry, self._store, self._limits = registry, store, limits
        self._delivering = asyncio.Lock()
        self._polling = asyncio.create_task(self._poll())

    def close(self) -> None:
        self._polling.cancel()

    async def patch(self, session_id: str, patch: dict[str, Any]) -> bool:
        """Whether it has been applied. If not, the call is dropped, and gets it when it resumes."""
        own = (call.session for call in self._registry.calls.values())
        state = next((each.game.state for each in own if each.id == session_id), None)
        state = await self._store.stored_state(session_id) if state is None else state
        self._limits.patched(state or {}, patch)
        kept_s = 2 * (self._limits.resume_window_s + DELIVERY_S)
        number, deadline = await self._store.add(session_id, patch, kept_s), now() + DELIVERY_S
        await self._deliver()
        while any(each[0] == number for each in await self._store.waiting([session_id])):
            if now() >= deadline and state is not None:
                return False
            if now() >= deadline:
                await self._store.remove(number)
                raise NamedError("unknown_call", "No call has this session_id. It may have ended.")
            await asyncio.sleep(POLL_S / 4)
        return True

    async def _deliver(self) -> None:
        """A patch leaves the queue only once its call is stored with it."""
        async with self._delivering:
            held = {c.session.id: c for c in self._registry.calls.values() if not c.leaving}
            for number, session_id, patch in await self._store.waiting(held) if held else ():
                if (call := held[session_id]).leaving:
                    continue
                try:
                    call.session.game.patch_from_backend(patch)
                except NamedError as error:  # the state has grown since it was checked
                    call.session.outbox.put(Error.of(error))
                with suppress(NamedError):  # another replica has the call, or soon will
                    await call.stored(call.session.outbox.seq)
                    await self._store.remove(number)

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_S)
            with suppress(NamedError):  # it is logged, and /ready tells of it
                await self._deliver()
