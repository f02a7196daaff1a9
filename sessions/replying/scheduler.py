"""The characters' side of a conversation: who speaks next, the running reply, and the histories."""

from __future__ import annotations

import asyncio
from collections import deque
from dataclasses import replace
from typing import Protocol

from agent.audio.adaptation import Manner
from agent.audio.pcm import InputFormat, OutputFormat
from agent.characters.rules import Action
from agent.deciding.context import Answered, Context, Entry, Heard, Occasion
from agent.errors import NamedError
from agent.replies.generator import prefill
from agent.replies.reply import Reply
from agent.replies.stack import Stack
from agent.runtime.tasks import speculate
from agent.runtime.workers import Priority, Ticket
from sessions.conversation.characters import Character
from sessions.conversation.game_state import GameState, SentAction
from sessions.conversation.history import MAX_ENTRIES
from sessions.listening.user_turn import MAX_TRANSCRIPT_CHARS, UserTurn
from sessions.protocol.commands import ActionResult
from sessions.protocol.events import ActionSent, Error
from sessions.protocol.outbox import Outbox
from sessions.replying.playback import Playback
from sessions.replying.requests import Rank, ReplyRequest, RequestQueue
from sessions.replying.sender import Sender

MAX_REMAKES = 2  # against a state that changes faster than a reply can be made
KEPT_PLAYOUTS = 4


class Line(Protocol):
    """What the responder needs of its session."""

    id: str
    outbox: Outbox
    game: GameState
    audio_in: InputFormat
    audio_out: OutputFormat | None

    @property
    def caller_has_floor(self) -> bool: ...

    def language_of(self, character: Character) -> str: ...

    def voice_of(self, character: Character) -> Manner: ...

    def answer_begins(self, turn: UserTurn) -> None: ...

    def plays(self, audio: bytes) -> None: ...


class Scheduler:
    def __init__(self, stack: Stack, line: Line, result_timeout_s: float) -> None:
        self.delivery: Sender | None = None
        self.playouts: dict[str, Playback] = {}  # of the latest replies, by id
        self._stack = stack
        self._line = line
        self._result_timeout_s = result_timeout_s
        self._cues = RequestQueue(self._expired)
        self._awaited: tuple[SentAction, asyncio.TimerHandle] | None = None
        self._notes: deque[Entry] = deque(maxlen=MAX_ENTRIES)
        self._prefill: asyncio.Task[None] | None = None
        self._closed = False

    @property
    def can_be_interrupted(self) -> bool:
        return self.delivery is not None and self.delivery.cue.interruptible

    @property
    def awaited(self) -> SentAction | None:
        return self._awaited[0] if self._awaited else None

    @property
    def owed(self) -> list[ReplyRequest]:
        """The turns and results whose replies have not begun."""
        making = [self.delivery.cue] if self.delivery and not self.delivery.begun else []
        return [cue for cue in (*making, *self._cues) if cue.rank <= Rank.CALLER]

    @property
    def is_replying(self) -> bool:
        return bool(self.delivery or self.owed)

    @property
    def unwritten(self) -> dict[Character, tuple[Entry, ...]]:
        """What the history would gain if the running reply were interrupted now."""
        if (delivery := self.delivery) is None:
            return {}
        answered = delivery.entry(delivery.heard_text) if delivery.begun else None
        return {delivery.cue.character: (*filter(None, [answered]), *self._notes)}

    def prepare(self, character: Character, heard: str = "") -> None:
        """Have the model read everything but the caller's next words, while nobody waits."""
        self._stop_preparing()
        ticket = Ticket(self._owner(character), Priority.BACKGROUND)
        context = self._context(character, Occasion(heard, may_act=True))
        self._prefill = speculate(prefill(self._stack, context, ticket))

    def draft(self, turn: UserTurn, heard: str, manner: Manner, caller: str | None) -> Reply:
        context = self._context(turn.character, self._occasion(turn, heard, caller), turn.continues)
        return self._make(turn.character, context, manner, turn.ticket)

    def answer(self, turn: UserTurn, heard: str, manner: Manner, caller: str | None) -> None:
        """The caller's turn replaces a running reply, unless that one may not be interrupted."""
        self._cues.check_room(Rank.CALLER)
        occasion = self._occasion(turn, heard, caller)
        character = turn.character
        cue = ReplyRequest(
            Rank.CALLER, character, occasion, turn.ref, turn, manner, character.policy.interruptible
        )
        if not character.policy.answers:
            character.history.forget(cue.replaces)
            self.remember(character, cue.heard)
            self._line.answer_begins(turn)
            return
        self._cues.add(cue)
        self.yield_floor()
        self._cues.drop_greetings()
        if self.can_be_interrupted and self.delivery and self.delivery.cue.rank is not Rank.OUTCOME:
            self.interrupt()
        self.advance()

    def cue(self, cue: ReplyRequest) -> None:
        self._cues.check_room(cue.rank)
        self._cues.add(cue)
        self.advance()

    def remember(self, character: Character, note: Entry) -> None:
        """A note that comes during a reply goes after it, as it is usually about its action."""
        if self.delivery and self.delivery.cue.character.history is character.history:
            self._notes.append(note)
        else:
            character.history.add(note)

    def resolve(self, outcome: ActionResult) -> None:
        sent = self._line.game.resolve(outcome)
        if sent and self._awaited and self._awaited[0] is sent:
            self._conclude(outcome)
        elif sent and (
            sent.definition.needs_result or not outcome.ok or outcome.result is not None
        ):
            self.remember(sent.character, Heard(sent.note(outcome.ok, outcome.result)))

    def advance(self) -> None:
        """Go on with a paused reply or start the next, if it may now."""
        if self.delivery and not self._line.caller_has_floor:
            self.delivery.resume()
        cue = self._cues.first()
        if cue is None or self.delivery or self._awaited or self._closed:
            return
        if cue.rank > Rank.CALLER and self._line.caller_has_floor:
            return
        self._cues.remove(cue)
        self._start(cue)

    def interrupt(self) -> None:
        if self.delivery:
            self.delivery.interrupt()

    def cut_in(self) -> tuple[Entry, ...]:
        """Stop a paused reply. Returns its turn's history, unless an action has made that final."""
        delivery = self.delivery
        if delivery is None or not delivery.is_paused:
            return ()
        cue = delivery.cue
        self.interrupt()
        entries = cue.character.history.since(cue.heard)
        is_plain = all(isinstance(entry, Answered) for entry in entries[1:])
        return entries if cue.turn and is_plain and not delivery.acted else ()

    def yield_floor(self) -> None:
        """The caller speaks. Ambient talk that has not begun goes back to wait."""
        if self.delivery and self.delivery.cue.rank > Rank.CALLER and not self.delivery.begun:
            self._cues.add(self._take_back(self.delivery))

    def withdraw(self, turn: UserTurn) -> None:
        """The turn goes on or is discarded. Nothing of its answer has reached the client."""
        turn.drop()
        if self.delivery and self.delivery.cue.turn is turn:
            self._take_back(self.delivery)
        elif cue := self._cues.of(turn):
            self._cues.remove(cue)

    def hold(self) -> None:
        """Nobody is listening any more, so nothing further begins."""
        self._closed = True
        if self.delivery and not self.delivery.begun:
            self._cues.add(self._take_back(self.delivery))
        self.interrupt()
        if self._awaited:
            self._awaited[1].cancel()

    def close(self) -> None:
        self.hold()
        self._cues.clear()
        self._stop_preparing()

    def plays(self, audio: bytes) -> None:
        self._line.plays(audio)

    def begins(self, cue: ReplyRequest) -> None:
        cue.character.history.forget(cue.replaces)
        if cue.heard.text:
            cue.character.history.add(cue.heard)
        if cue.turn:
            self._line.answer_begins(cue.turn)

    def permits(self, cue: ReplyRequest, action: Action) -> bool:
        """The check at dispatch. If it fails, the reply is made again from the new state."""
        assert self.delivery
        if cue.character.rules.permits(action, self._line.game.state):
            return True
        self._take_back(self.delivery)
        cue.remakes += 1
        if cue.remakes > MAX_REMAKES:
            cue.occasion = replace(cue.occasion, may_act=False, must_act=False)
        self._start(cue)
        return False

    def dispatch(self, cue: ReplyRequest, action: Action, reply_id: str) -> None:
        game = self._line.game
        sent = game.record(action, cue.character)
        needs_result = sent.definition.needs_result
        self._line.outbox.put(
            ActionSent(sent.id, reply_id, action.name, action.args, game.version, needs_result)
        )
        if needs_result:
            self.await_result(sent)

    def await_result(self, sent: SentAction) -> None:
        timed_out, loop = ActionResult(id=sent.id, ok=False), asyncio.get_running_loop()
        self._awaited = (sent, loop.call_later(self._result_timeout_s, self._conclude, timed_out))

    def ends(self, cue: ReplyRequest, reply: Reply, answered: Answered | None) -> None:
        assert self.delivery
        latest = list(self.playouts.items())[1 - KEPT_PLAYOUTS :]
        self.playouts, self.delivery = dict([*latest, (reply.id, self.delivery.playout)]), None
        history = cue.character.history
        history.forget(reply.context.history[: reply.generator.forgotten])
        if answered:
            history.add(answered)
        self._flush_notes(cue.character)
        self.advance()
        if self.delivery is None and not self._closed:
            self.prepare(cue.character)

    def _start(self, cue: ReplyRequest) -> None:
        manner = cue.manner or self._line.voice_of(cue.character)
        turn = cue.turn
        context = self._context(cue.character, cue.occasion, cue.replaces)
        if turn and turn.draft and (turn.draft.context, turn.draft.manner) == (context, manner):
            reply, turn.draft = turn.draft, None
        else:
            reply = self._make(cue.character, context, manner, Ticket(self._line.id))
        if turn:
            turn.drop_draft()
        self.delivery = Sender(reply, cue, self, self._line.outbox, reply.audio_out)

    def _make(
        self, character: Character, context: Context, manner: Manner, ticket: Ticket
    ) -> Reply:
        self._stop_preparing()
        ticket.owner = self._owner(character)
        audio_out = None if character.policy.is_silent else self._line.audio_out
        return Reply(self._stack, context, manner, audio_out, ticket)

    def _take_back(self, delivery: Sender) -> ReplyRequest:
        delivery.abandon()
        self.delivery = None
        self._flush_notes(delivery.cue.character)
        return delivery.cue

    def _conclude(self, outcome: ActionResult) -> None:
        assert self._awaited
        (sent, timer), self._awaited = self._awaited, None
        timer.cancel()
        language = self._line.language_of(sent.character)
        occasion = sent.outcome(outcome.ok, outcome.result, language)
        self.cue(ReplyRequest(Rank.OUTCOME, sent.character, occasion, outcome.ref))

    def _expired(self, cue: ReplyRequest) -> None:
        message = "The event expired before there was a chance to speak. Raise its expires_ms."
        self._line.outbox.put(Error.of(NamedError("event_expired", message), cue.ref))

    def _occasion(self, turn: UserTurn, heard: str, caller: str | None) -> Occasion:
        # What was said while a result was open cannot act, or gold could be spent twice.
        may_act = not (self._awaited or turn.during_action)
        must_act = may_act and turn.character.policy.acts == "always"
        if turn.continues and isinstance(earlier := turn.continues[0], Heard):
            heard = f"{earlier.text.rstrip('.')} {heard}"[-MAX_TRANSCRIPT_CHARS:]
        return Occasion(heard, from_caller=True, may_act=may_act, must_act=must_act, caller=caller)

    def _context(
        self, character: Character, occasion: Occasion, without: tuple[Entry, ...] = ()
    ) -> Context:
        history = character.history.without(without)
        state = self._line.game.state
        return Context(character.rules, history, state, occasion, character.language)

    def _owner(self, character: Character) -> str:
        """Each character has a prompt cache of its own."""
        return f"{self._line.id}/{character.name or ''}"

    def _flush_notes(self, character: Character) -> None:
        while self._notes:
            character.history.add(self._notes.popleft())

    def _stop_preparing(self) -> None:
        if self._prefill:
            self._prefill.cancel()
