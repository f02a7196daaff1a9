"""What it means when the caller talks over a reply.

The reply pauses at the first sound. Words end it; after a cough or a "mm-hm" it goes on.
"""

from __future__ import annotations

from agent.conversation.history import CharacterTurn, Entry
from agent.runtime.tasks import now
from agent.text.turn_phrases import is_listening_noise, is_question
from sessions.conversation.characters import Character
from sessions.conversation.user_turn import MAX_TRANSCRIPT_CHARS, UserTurn
from sessions.replying.machine import State
from sessions.replying.scheduler import ReplyScheduler
from sessions.settings import TurnSettings


class BargeIn:
    def __init__(self, scheduler: ReplyScheduler, settings: TurnSettings, *, manual: bool) -> None:
        self._scheduler = scheduler
        self._patience_s = settings.patient_end_ms / 1000
        self.manual = manual
        self._over_statement = False
        self._goes_on = False
        self._continues: tuple[Entry, ...] = ()
        self._addressed: Character | None = None

    @property
    def can_pause(self) -> bool:
        sender = self._scheduler.running
        return bool(
            sender and sender.request.interruptible and sender.machine.state is not State.PAUSED
        )

    def turn_opens(self, addressed: Character) -> None:
        sender = None if self.manual else self._scheduler.running
        # After a question, "yeah" is an answer.
        is_asking = sender and any(map(is_question, sender.machine.playback.last_clauses))
        self._over_statement = bool(sender and sender.machine.is_speaking and not is_asking)
        last = sender.request.turn if sender else None
        self._goes_on = bool(
            last
            and last.audio is not None
            and last.character is addressed
            and now() - last.stopped_at <= self._patience_s
        )
        self._continues, self._addressed = (), addressed

    def overlapped(self) -> None:
        if self.manual and not self._scheduler.unbegun:  # whoever presses a button means it
            self._scheduler.interrupt()
        elif sender := self._scheduler.running:
            sender.apply(sender.machine.pause(now()))

    def mark(self, turn: UserTurn) -> None:
        turn.over_reply, turn.continues = self._over_statement, self._continues

    def ignores(self, turn: UserTurn, text: str) -> bool:
        return turn.over_reply and is_listening_noise(text)

    def hears(self, partial: str) -> None:
        if not is_listening_noise(partial):
            self._cut_in(self._addressed, partial)

    def is_turn(self, turn: UserTurn, text: str) -> bool:
        """Whether these words make a turn. If so, a paused reply ends."""
        if not text or self.ignores(turn, text):
            return False
        turn.continues = self._cut_in(turn.character, text) or turn.continues
        return True

    def _cut_in(self, addressed: Character | None, text: str) -> tuple[Entry, ...]:
        """Stop a paused reply. Returns its turn's history, if the caller is going on with that."""
        sender, unbegun = self._scheduler.running, self._scheduler.unbegun
        if unbegun and unbegun.interruptible and unbegun.trigger.entry:
            is_too_long = len(unbegun.trigger.text) + len(text) + 2 > MAX_TRANSCRIPT_CHARS
            if unbegun.character is not addressed or is_too_long:  # that one is answered first
                return ()
            unbegun.is_joined, self._continues = True, (unbegun.trigger.entry, *unbegun.replaces)
            self._scheduler.interrupt()
            return self._continues
        if sender is None or sender.machine.state is not State.PAUSED:
            return ()
        self._scheduler.interrupt()
        entries = sender.request.character.history.since(sender.request.trigger.entry)
        is_plain = all(isinstance(entry, CharacterTurn) for entry in entries[1:])  # no action
        if not (entries and is_plain and sender.request.turn and self._goes_on):
            return ()
        self._continues = entries
        return entries
