"""A live session to its stored form, and back."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from sessions.persistence.snapshot import SavedCue, Snapshot
from sessions.protocol import events
from sessions.protocol.commands import Start
from sessions.replying.requests import Rank, ReplyRequest

if TYPE_CHECKING:
    from sessions.session import Session


def snapshot_of(session: Session) -> Snapshot:
    scheduler, delivery = session.scheduler, session.scheduler.delivery
    return Snapshot(
        session_id=session.id,
        opened_with=session.permissions.token_id,
        start=session.start,
        conversation=session.cast.saved(scheduler.unwritten),
        state=session.game.state,
        state_version=session.game.version,
        manner=session.voice.speaker.manner,
        score=session.voice.speaker.score,
        actions=session.game.saved_actions(),
        awaited=scheduler.awaited.id if scheduler.awaited else None,
        cues=[
            SavedCue(
                rank=cue.rank, character=cue.character.name, occasion=cue.occasion, ref=cue.ref
            )
            for cue in scheduler.owed
        ],
        speaking=(delivery.reply.id, delivery.heard_text) if delivery and delivery.begun else None,
        log=session.outbox.log,
        seq=session.outbox.seq,
    )


def restore(session: Session, saved: Snapshot, start: Start, ready: events.Ready) -> None:
    """Also tells the client what it has missed."""
    cast, game, seen = session.cast, session.game, start.resume.seq if start.resume else 0
    cast.restore(saved.conversation)
    # A state of the client's own that differs counts as a change.
    state, game.state, game.version = game.state, saved.state, saved.state_version
    if state != saved.state:
        game.set(state)
    sent = game.restore(saved.actions, cast)
    if saved.awaited in sent:
        session.scheduler.await_result(sent[saved.awaited])
    missed = sum(seq > seen for seq, _, _ in saved.log) + bool(saved.speaking)
    session.outbox.resume(replace(ready, resumed=True, missed=missed), seen, saved.log, saved.seq)
    if saved.speaking:
        reply_id, heard = saved.speaking
        session.outbox.put(events.ReplyDone(reply_id, "interrupted", heard, {}))
    for cue in saved.cues:
        character = cast.members.get(cue.character, cast.addressed)
        session.scheduler.cue(ReplyRequest(Rank(cue.rank), character, cue.occasion, cue.ref))
