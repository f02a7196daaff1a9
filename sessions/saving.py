"""A live session to its stored form, and back."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from sessions import events
from sessions.commands import Start
from sessions.cue import Cue, Rank
from sessions.snapshot import SavedCue, Snapshot

if TYPE_CHECKING:
    from sessions.session import Session


def snapshot_of(session: Session) -> Snapshot:
    responder, delivery = session.responder, session.responder.delivery
    return Snapshot(
        session_id=session.id,
        opened_with=session.permit.token_id,
        start=session.start,
        conversation=session.cast.saved(responder.unwritten),
        state=session.game.state,
        state_version=session.game.version,
        manner=session.voice.speaker.manner,
        score=session.voice.speaker.score,
        actions=session.game.saved_actions(),
        awaited=responder.awaited.id if responder.awaited else None,
        cues=[
            SavedCue(
                rank=cue.rank, character=cue.character.name, occasion=cue.occasion, ref=cue.ref
            )
            for cue in responder.owed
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
        session.responder.await_result(sent[saved.awaited])
    missed = sum(seq > seen for seq, _, _ in saved.log) + bool(saved.speaking)
    session.outbox.resume(replace(ready, resumed=True, missed=missed), seen, saved.log, saved.seq)
    if saved.speaking:
        reply_id, heard = saved.speaking
        session.outbox.put(events.ReplyDone(reply_id, "interrupted", heard, {}))
    for cue in saved.cues:
        character = cast.members.get(cue.character, cast.addressed)
        session.responder.cue(Cue(Rank(cue.rank), character, cue.occasion, cue.ref))
