"""Who keeps the floor when the caller talks over a reply.

The reply pauses at the first sound. Words end it; after a cough or a "mm-hm" it goes on.
"""

from __future__ import annotations

from agent.deciding.context import Entry
from agent.runtime.tasks import now
from agent.text.turn_phrases import is_listening_noise
from sessions.conversation.characters import Character
from sessions.listening.user_turn import UserTurn
from sessions.replying.scheduler import Scheduler
from sessions.settings import TurnSettings


class BargeIn:
    def __init__(self, scheduler: Scheduler, settings: TurnSettings, *, manual: bool) -> None:
        self._scheduler = scheduler
        self._patience_s = settings.patient_end_ms / 1000
        self._manual = manual
        self._over_statement = False
        self._goes_on = False
        self._continues: tuple[Entry, ...] = ()

    @property
    def can_pause(self) -> bool:
        delivery = self._scheduler.delivery
        return delivery is not None and delivery.cue.interruptible and not delivery.is_paused

    def turn_opens(self, addressed: Character) -> None:
        delivery = None if self._manual else self._scheduler.delivery
        self._over_statement = bool(delivery and delivery.begun and not delivery.is_asking)
        last = delivery.cue.turn if delivery else None
        self._goes_on = bool(
            last
            and last.audio is not None
            and last.character is addressed
            and now() - last.stopped_at <= self._patience_s
        )
        self._continues = ()

    def overlapped(self) -> None:
        if self._manual:  # whoever presses a button means it
            self._scheduler.interrupt()
        elif self._scheduler.delivery:
            self._scheduler.delivery.pause()

    def mark(self, turn: UserTurn) -> None:
        turn.over_reply, turn.continues = self._over_statement, self._continues

    def ignores(self, turn: UserTurn, text: str) -> bool:
        return turn.over_reply and is_listening_noise(text)

    def hears(self, partial: str) -> None:
        if not is_listening_noise(partial):
            self._cut_in()

    def takes(self, turn: UserTurn, text: str) -> bool:
        """Whether these words make a turn. If so, a paused reply ends."""
        if not text or self.ignores(turn, text):
            return False
        turn.continues = self._cut_in() or turn.continues
        return True

    def _cut_in(self) -> tuple[Entry, ...]:
        entries = self._scheduler.cut_in()
        if not (entries and self._goes_on):
            return ()
        self._continues = entries
        return entries
