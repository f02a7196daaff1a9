"""What the routes share."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from typing import NamedTuple

from starlette.requests import HTTPConnection

from agent.characters.files.library import AgentLibrary
from agent.errors import NamedError
from agent.replies.prefill import read_heads
from agent.runtime.tasks import now, speculate
from agent.stack import Stack
from sessions.backend import Backend
from sessions.persistence.db.calls import CallStore
from sessions.persistence.db.castings import CastingStore
from sessions.persistence.db.database import Database
from sessions.persistence.db.memories import MemoryStore
from sessions.persistence.db.state_patches import PatchStore
from sessions.registry import Registry
from sessions.session import Shared
from sessions.speakers.people import People
from web.auth import Access
from web.metrics import Metrics
from web.settings import Settings

log = logging.getLogger(__name__)

HEALTH_EVERY_S = 1
DRAIN_POLL_S = 0.05


class PeerCall(NamedTuple):
    """One over WebRTC, which no request holds open."""

    token_id: str | None
    end: Callable[[], None]
    serving: asyncio.Task[None]


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.access = Access(settings)
        self.agents = AgentLibrary(settings.agents, settings.default_agent)
        self.database = Database(settings.database, settings.data_dir)
        self.memories = MemoryStore(self.database)
        self.metrics = Metrics(lambda: len(self.registry) if self.stack else 0)
        self.stack: Stack | None = None  # set once every model is warm
        self.down: list[str] = []  # the roles that do not answer, and the database
        self.draining = False
        self.peers: dict[str, PeerCall] = {}
        self.http_requests = self.sockets = 0

    @staticmethod
    def of(connection: HTTPConnection) -> Service:
        service: Service = connection.app.state.service
        return service

    async def start(self, stack: Stack) -> None:
        """With models that are warm."""
        settings = self.settings
        self.people = People(stack, self.database, settings.max_voices)
        await self.people.start()
        if self.people.directory.scale is None:
            log.warning("Nobody is recognised until `antiphon voices calibrate` has been run.")
        castings = CastingStore(self.database)
        shared = Shared(stack, self.people, settings.turns, settings, self.memories, castings)
        store = CallStore(self.database, settings.resume_window_s)
        self.registry = Registry(shared, self.agents, store)
        self.backend = Backend(self.registry, PatchStore(self.database), settings)
        self.metrics.watch(stack, self.registry.gate)
        for agent in self.agents.agents:
            for character in agent.members.values():
                if character.knowledge:
                    await stack.recaller.lore.get(character.knowledge)
        self._watching = asyncio.create_task(self._watch(stack))
        self._reading = speculate(read_heads(stack, self.agents.agents))
        self.stack = stack

    def ready_stack(self) -> Stack:
        if self.draining:
            raise _restarting()
        if self.stack is None:
            raise NamedError("not_ready", "The models are still loading. Wait for /ready.")
        return self.stack

    async def drain(self) -> None:
        """Take no more work, and close each call once its reply is finished."""
        self.draining, deadline = True, now() + self.settings.drain_timeout_s
        while self.stack and self.registry.calls:
            for call in self.registry.calls.values():
                if now() >= deadline or not call.session.is_busy:
                    call.dismiss(_restarting())
            await asyncio.sleep(DRAIN_POLL_S)
        await asyncio.sleep(DRAIN_POLL_S)  # for the last of them to say why it closes

    async def close(self) -> None:
        for each in self.peers.values():
            each.end()
        await asyncio.gather(
            *(each.serving for each in self.peers.values()), return_exceptions=True
        )
        if self.stack:
            self._watching.cancel()
            self._reading.cancel()
            self.backend.close()
            self.registry.close()
            self.people.close()
        self.database.close()

    async def _watch(self, stack: Stack) -> None:
        parts = {role: engine.is_up for role, engine in stack.engines.items()}
        parts["database"] = self.database.is_up
        while True:
            answers = await asyncio.gather(*(is_up() for is_up in parts.values()))
            for role, is_up in zip(parts, answers, strict=True):
                self.metrics.engine_up.labels(role).set(is_up)
            down = [role for role, is_up in zip(parts, answers, strict=True) if not is_up]
            if down != self.down:
                log.warning("Not answering: %s", ", ".join(down) or "nothing, any longer")
            self.down = down
            await asyncio.sleep(HEALTH_EVERY_S)


def _restarting() -> NamedError:
    return NamedError("restarting", "The server is restarting. Connect again, with `resume`.")
