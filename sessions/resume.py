"""A live session to its stored form, and back."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

from agent.characters.state.values import merge_patch
from agent.errors import NamedError
from agent.runtime.tasks import now
from sessions.persistence.snapshot import SavedRequest, Snapshot
from sessions.protocol import events
from sessions.replying.requests import Rank, ReplyRequest
from sessions.session import Session


def snapshot_of(session: Session) -> Snapshot:
    scheduler, sender = session.scheduler, session.scheduler.running
    return Snapshot(
        session_id=session.id,
        opened_with=session.permissions.token_id,
        start=session.start,
        conversation=session.characters.saved(scheduler.unwritten),
        state=session.game.state,
        state_version=session.game.version,
        manner=session.voice.speaker.manner,
        score=session.voice.speaker.score,
        forgotten=session.dispatcher.forgotten,
        awaited=scheduler.awaited.id if scheduler.awaited else None,
        requests=[
            SavedRequest(
                rank=request.rank,
                character=request.character.name,
                trigger=request.trigger,
                ref=request.ref,
                interruptible=request.interruptible,
                expires_at=request.expires_at and request.expires_at - now() + time.time(),
            )
            for request in scheduler.unanswered
        ],
        speaking=(sender.reply.id, sender.machine.heard(now()))
        if sender and sender.machine.is_speaking
        else None,
        log=session.outbox.log,
        seq=session.outbox.seq,
    )


def restore(session: Session, saved: Snapshot, seen: int, state: dict[str, Any] | None) -> None:
    """With the client's own `state`, if it sent one. Also tells it what it has missed."""
    characters, game, scheduler = session.characters, session.game, session.scheduler
    characters.restore(saved.conversation)
    game.version, refusal = saved.state_version, None
    if state is not None:
        for seq, kind, fields in saved.log:
            if seq > seen and kind == events.StatePatched.type:
                state = merge_patch(state, fields["patch"])
        try:
            game.resume_with(state)
        except NamedError as error:  # a client that could never resume would lose its call
            refusal = events.Error.of(error)
    session.dispatcher.resume(saved.forgotten)
    if awaited := characters.records.get(saved.awaited):
        scheduler.await_result(session.dispatcher.pending(awaited))
    missed = sum(seq > seen for seq, _, _ in saved.log) + bool(saved.speaking)
    ready = replace(session.ready, resumed=True, missed=missed, state=session.echoed_state)
    session.outbox.resume(ready, seen, saved.log, saved.seq)
    if saved.speaking:
        reply_id, heard = saved.speaking
        session.outbox.put(events.ReplyDone(reply_id, "interrupted", heard, {}))
    if refusal:
        session.outbox.put(refusal)
    for each in saved.requests:
        request = ReplyRequest(
            Rank(each.rank),
            characters.members.get(each.character, characters.addressed),
            each.trigger,
            each.ref,
            interruptible=each.interruptible,
            expires_at=each.expires_at and each.expires_at - time.time() + now(),
        )
        scheduler.queue.add(request)
        if each.expires_at and each.expires_at <= time.time():
            scheduler.queue.expire(request)
    scheduler.advance()
