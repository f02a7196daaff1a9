"""The calls of one server: opening them, resuming them, and letting them go."""

from __future__ import annotations

import asyncio
import logging
import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from agent.characters.files.definition import AgentDefinition, parse_agent
from agent.characters.files.library import AgentLibrary, LoadedAgent
from agent.characters.rules.moves import Rules
from agent.engines.base import Threaded
from agent.errors import NamedError
from agent.runtime.scheduler import SCHEDULER, Ticket
from agent.runtime.tasks import now
from sessions.conversation.memory import PlayerMemory
from sessions.load import LoadGate
from sessions.permissions import Permissions
from sessions.persistence.checkpointer import Checkpointer, superseded
from sessions.persistence.db.calls import CallStore, Lease, hash_of
from sessions.persistence.formats import read_snapshot
from sessions.protocol.commands import Start
from sessions.protocol.outbox import Outbox
from sessions.resume import restore, snapshot_of
from sessions.session import Admission, Session, Shared
from sessions.speakers.cast import Cast, cast_of
from sessions.speakers.tracker import Speaker

log = logging.getLogger(__name__)

LONGEST_RENEWAL_S = 10
SETTLE_TIMEOUT_S = 3  # for the transcripts of turns that had ended when the connection did


Dismissal = asyncio.Future[NamedError]  # why the server ends a connection


@dataclass(eq=False)
class Call:
    session: Session
    checkpointer: Checkpointer | None  # None if it cannot be resumed
    dismissed: Dismissal
    leaving: asyncio.Task[None] | None = None

    def dismiss(self, reason: NamedError) -> None:
        if not self.dismissed.done():
            self.dismissed.set_result(reason)

    async def stored(self, seq: int) -> None:
        """Returns once all that led up to this event is in the database."""
        if self.checkpointer:
            await self.checkpointer.stored(seq)
        elif self.session.memory:
            await self.session.memory.stored()


class Registry:
    def __init__(self, shared: Shared, agents: AgentLibrary, store: CallStore) -> None:
        self.calls: dict[str, Call] = {}  # by the hash of the resume token
        self._shared = shared
        self._agents = agents
        self._store = store
        self._opening = 0
        engines = shared.stack.engines.values()
        is_local = any(isinstance(each, Threaded) and each.worker.cores for each in engines)
        self.gate = LoadGate(
            shared.limits.max_load if is_local else 0,
            lambda: SCHEDULER.spent_s,
            lambda: [call.session.activity for call in self.calls.values()],
        )
        # What is known of a dropped caller's voice is never stored, but waits here for a resume.
        self._speakers: dict[str, tuple[float, int, Speaker]] = {}
        self._renewing = asyncio.create_task(self._renew())

    def __len__(self) -> int:
        return len(self.calls)

    async def open(
        self,
        start: Start,
        permissions: Permissions,
        outbox: Outbox,
        dismissed: Dismissal,
        resumable: bool,
    ) -> Call:
        old = hash_of(start.resume.token) if start.resume else ""
        limit = self._shared.limits.max_sessions
        if len(self) + self._opening >= limit and old not in self.calls:
            raise NamedError("server_full", f"All {limit} sessions are taken. Try again soon.")
        self._opening += 1
        try:
            if start.resume and (
                call := await self._resume(old, start, permissions, outbox, dismissed)
            ):
                return call
            permissions.check_fresh()
            loaded = await self._agent(start.agent, permissions)
            token = secrets.token_urlsafe(24)
            resumable = resumable and self._shared.limits.resume_window_s > 0
            if start.trace:
                permissions.check("trace")
            notice = None
            if permissions.token_id:
                if start.player not in (None, permissions.player):
                    notice = "player was ignored, since the token decides who the player is."
                start = start.model_copy(update={"player": permissions.player})
            await asyncio.to_thread(_check_state, loaded.agent, start.state)
            memory = await self._memory(start, loaded)
            self.gate.check_room(loaded.key)
            cast = await self._cast(start, loaded)
            await self.gate.wait_for_room(loaded.key)
            admission = Admission(token, permissions, memory=memory, notice=notice, cast=cast)
            session = Session(self._shared, loaded, start, outbox, admission)
            outbox.put(session.ready)
            call = self._admit(session, Lease(hash_of(token)) if resumable else None, dismissed)
        finally:
            self._opening -= 1
        log.info("Call opened", extra={"session_id": session.id})
        return call

    async def leave(self, call: Call, *, for_good: bool) -> None:
        """Its connection is over. Safe to repeat."""
        call.leaving = call.leaving or asyncio.create_task(self._leave(call, for_good))
        await asyncio.shield(call.leaving)

    def close(self) -> None:
        self._renewing.cancel()

    async def _resume(
        self, key: str, start: Start, permissions: Permissions, outbox: Outbox, dismissed: Dismissal
    ) -> Call | None:
        assert start.resume
        if not (stored := await self._store.read(key)):
            return None
        # Checked before the call is taken from whoever has it.
        earlier = read_snapshot(stored)
        if permissions.token_id != earlier.opened_with:
            permissions.check_fresh()
        if earlier.start.trace:
            permissions.check("trace")
        if earlier.start.player:
            permissions.check_player(earlier.start.player)
        loaded = await self._agent(earlier.start.agent, permissions)
        memory = await self._memory(earlier.start, loaded)
        cast = await self._cast(earlier.start, loaded)
        if holder := self.calls.get(key):
            holder.dismiss(superseded())
            await self.leave(holder, for_good=False)
        if not (taken := await self._store.take_over(key)):
            return None
        lease, saved = taken[0], read_snapshot(taken[1])
        if rival := self.calls.get(key):  # two resumed at once, and this one holds the lease
            rival.dismiss(superseded())
        _, epoch, speaker = self._speakers.pop(key, (0, None, None))
        speaker = speaker if epoch == lease.epoch - 1 else None
        admission = Admission(start.resume.token, permissions, saved, speaker, memory, cast=cast)
        session = Session(self._shared, loaded, start.resuming(saved.start), outbox, admission)
        restore(session, saved, start.resume.seq, start.state)
        log.info("Call resumed", extra={"session_id": session.id})
        return self._admit(session, lease, dismissed)

    def _admit(self, session: Session, lease: Lease | None, dismissed: Dismissal) -> Call:
        snapshot, memory = partial(snapshot_of, session), session.memory
        first = memory.stored if memory else None
        checkpointer = Checkpointer(snapshot, first, self._store, lease) if lease else None
        call = self.calls[hash_of(session.resume_token)] = Call(session, checkpointer, dismissed)
        session.activity.on_reply = partial(self.gate.note_turn, session.activity.agent)
        session.tasks.failed.add_done_callback(lambda failed: call.dismiss(failed.result()))
        session.address(session.characters.addressed)
        return call

    async def _leave(self, call: Call, for_good: bool) -> None:
        session, checkpointer = call.session, call.checkpointer
        key, keep = hash_of(session.resume_token), checkpointer is not None and not for_good
        try:
            await session.wind_down(SETTLE_TIMEOUT_S if keep else 0)
            if checkpointer:
                await checkpointer.close(keep=keep)
            if checkpointer and keep:
                until = now() + self._shared.limits.resume_window_s
                self._speakers[key] = (until, checkpointer.lease.epoch, session.voice.speaker)
        except NamedError:
            session.outbox.drop_unsent()  # what is not stored must not be told
        finally:
            session.close()
            if self.calls.get(key) is call:
                del self.calls[key]
        while len(self._speakers) > self._shared.limits.max_sessions:
            del self._speakers[next(iter(self._speakers))]
        log.info("Call dropped" if keep else "Call ended", extra={"session_id": session.id})

    async def _renew(self) -> None:
        while True:
            window_s = self._shared.limits.resume_window_s or LONGEST_RENEWAL_S
            await asyncio.sleep(min(LONGEST_RENEWAL_S, window_s / 3))
            self._speakers = {key: kept for key, kept in self._speakers.items() if kept[0] > now()}
            leased = {
                c.checkpointer.lease: c
                for c in self.calls.values()
                if c.checkpointer and c.checkpointer.has_row
            }
            with suppress(NamedError):
                for lost in leased.keys() - await self._store.renew(leased):
                    leased[lost].dismiss(superseded())

    async def _cast(self, start: Start, loaded: LoadedAgent) -> Cast:
        shared = self._shared
        return await cast_of(loaded, start, shared.stack, shared.castings, Ticket("casting"))

    async def _memory(self, start: Start, loaded: LoadedAgent) -> PlayerMemory | None:
        shared, remembers = self._shared, any(m.memory for m in loaded.agent.members.values())
        if not (start.player and remembers and shared.memories):
            return None
        memory = PlayerMemory(shared.memories, shared.stack, start.player, loaded)
        await memory.open()
        return memory

    async def _agent(
        self, agent: str | dict[str, Any] | None, permissions: Permissions
    ) -> LoadedAgent:
        # Checking a definition compiles its schemas, which is too slow for the event loop.
        if isinstance(agent, dict):
            permissions.check("inline_agents")
            return LoadedAgent(
                None, await asyncio.to_thread(parse_agent, agent, "The inline agent")
            )
        permissions.check_agent(agent or self._agents.default)
        return await asyncio.to_thread(self._agents.get, agent)


def _check_state(agent: AgentDefinition, state: dict[str, Any] | None) -> None:
    """Refuses at the start what would fail every turn."""
    for character in agent.members.values():
        Rules(character).moves(agent.first_state if state is None else state)
