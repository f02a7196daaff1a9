"""A live session to its stored form, and back."""

from __future__ import annotations

import time
from dataclasses import replace

from agent.runtime.tasks import now
from sessions.persistence.snapshot import SavedRequest, SavedTrigger, Snapshot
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
        actions=session.game.saved_actions(),
        awaited=scheduler.awaited.id if scheduler.awaited else None,
        cues=[
            SavedRequest(
                rank=request.rank,
                character=request.character.name,
                occasion=SavedTrigger.of(request.trigger),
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


def restore(session: Session, saved: Snapshot, seen: int) -> None:
    """Also tells the client what it has missed."""
    characters, game, scheduler = session.characters, session.game, session.scheduler
    characters.restore(saved.conversation)
    # A state of the client's own that differs counts as a change.
    state, game.state, game.version = game.state, saved.state, saved.state_version
    if state != saved.state:
        game.set(state)
    sent = game.restore(saved.actions, characters)
    if saved.awaited in sent:
        scheduler.await_result(sent[saved.awaited])
    missed = sum(seq > seen for seq, _, _ in saved.log) + bool(saved.speaking)
    session.outbox.resume(
        replace(session.ready, resumed=True, missed=missed), seen, saved.log, saved.seq
    )
    if saved.speaking:
        reply_id, heard = saved.speaking
        session.outbox.put(events.ReplyDone(reply_id, "interrupted", heard, {}))
    for each in saved.cues:
        request = ReplyRequest(
            Rank(each.rank),
            characters.members.get(each.character, characters.addressed),
            each.occasion.trigger(),
            each.ref,
            interruptible=each.interruptible,
            expires_at=each.expires_at and each.expires_at - time.time() + now(),
        )
        scheduler.queue.add(request)
        if each.expires_at and each.expires_at <= time.time():
            scheduler.queue.expire(request)
    scheduler.advance()
