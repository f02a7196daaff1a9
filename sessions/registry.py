"""The calls of one server: opening them, resuming them, and letting them go."""

from __future__ import annotations

import asyncio
import logging
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent.definition import parse_agent
from agent.errors import NamedError
from agent.roster import Listing, Roster
from agent.tasks import now
from sessions.commands import Start
from sessions.journal import Journal, superseded
from sessions.outbox import Outbox
from sessions.permit import Permit
from sessions.session import Admission, Session, Shared
from sessions.snapshot import Snapshot
from sessions.speaker import Speaker
from sessions.store.calls import CallStore, Lease, hash_of

log = logging.getLogger(__name__)

LONGEST_RENEWAL_S = 10
SETTLE_TIMEOUT_S = 3  # for the transcripts of turns that had ended when the connection did


Dismissal = asyncio.Future[NamedError]  # why the server ends a connection


@dataclass(eq=False)
class Call:
    session: Session
    journal: Journal | None  # None if it cannot be resumed
    dismissed: Dismissal
    leaving: asyncio.Task[None] | None = None

    def dismiss(self, reason: NamedError) -> None:
        if not self.dismissed.done():
            self.dismissed.set_result(reason)


class Registry:
    def __init__(self, shared: Shared, roster: Roster, store: CallStore) -> None:
        self.calls: dict[str, Call] = {}  # by the hash of the resume token
        self._shared = shared
        self._roster = roster
        self._store = store
        self._opening = 0
        # What is known of a dropped caller's voice is never stored, but waits here for a resume.
        self._speakers: dict[str, tuple[float, int, Speaker]] = {}
        self._renewing = asyncio.create_task(self._renew())

    def __len__(self) -> int:
        return len(self.calls)

    async def open(
        self, start: Start, permit: Permit, outbox: Outbox, dismissed: Dismissal, resumable: bool
    ) -> Call:
        old = hash_of(start.resume.token) if start.resume else ""
        limit = self._shared.limits.max_sessions
        if len(self) + self._opening >= limit and old not in self.calls:
            raise NamedError("server_full", f"All {limit} sessions are taken. Try again soon.")
        self._opening += 1
        try:
            if start.resume and (call := await self._resume(old, start, permit, outbox, dismissed)):
                return call
            permit.check_fresh()
            listing = await self._agent(start.agent, permit)
            token = secrets.token_urlsafe(24)
            resumable = resumable and self._shared.limits.resume_window_s > 0
            session = Session(self._shared, listing, start, outbox, Admission(token, permit))
            journal = Journal(session, self._store, Lease(hash_of(token))) if resumable else None
            call = self.calls[hash_of(token)] = Call(session, journal, dismissed)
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
        self, key: str, start: Start, permit: Permit, outbox: Outbox, dismissed: Dismissal
    ) -> Call | None:
        assert start.resume
        if not (stored := await self._store.read(key)):
            return None
        # Checked before the call is taken from whoever has it.
        earlier = Snapshot.model_validate_json(stored)
        if permit.token_id != earlier.opened_with:
            permit.check_fresh()
        listing = await self._agent(earlier.start.agent, permit)
        if holder := self.calls.get(key):
            holder.dismiss(superseded())
            await self.leave(holder, for_good=False)
        if not (taken := await self._store.take_over(key)):
            return None
        lease, saved = taken[0], Snapshot.model_validate_json(taken[1])
        if rival := self.calls.get(key):  # two resumed at once, and this one holds the lease
            rival.dismiss(superseded())
        _, epoch, speaker = self._speakers.pop(key, (0, None, None))
        speaker = speaker if epoch == lease.epoch - 1 else None
        admission = Admission(start.resume.token, permit, saved, speaker)
        session = Session(self._shared, listing, start.resuming(saved.start), outbox, admission)
        call = self.calls[key] = Call(session, Journal(session, self._store, lease), dismissed)
        log.info("Call resumed", extra={"session_id": session.id})
        return call

    async def _leave(self, call: Call, for_good: bool) -> None:
        session, journal = call.session, call.journal
        key, keep = hash_of(session.resume_token), journal is not None and not for_good
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(session.wind_down(), SETTLE_TIMEOUT_S if keep else 0.001)
            if journal:
                await journal.close(keep=keep)
            if journal and keep:
                until = now() + self._shared.limits.resume_window_s
                self._speakers[key] = (until, journal.lease.epoch, session.voice.speaker)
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
                c.journal.lease: c for c in self.calls.values() if c.journal and c.journal.has_row
            }
            with suppress(NamedError):
                for lost in leased.keys() - await self._store.renew(leased):
                    leased[lost].dismiss(superseded())

    async def _agent(self, agent: str | dict[str, Any] | None, permit: Permit) -> Listing:
        # Checking a definition compiles its schemas, which is too slow for the event loop.
        if isinstance(agent, dict):
            permit.check("inline_agents")
            return Listing(None, await asyncio.to_thread(parse_agent, agent, "The inline agent"))
        permit.check_agent(agent or self._roster.default)
        return await asyncio.to_thread(self._roster.get, agent)
