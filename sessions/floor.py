"""Who keeps the floor when the caller talks over a reply.

The reply pauses at the first sound. Words end it; after a cough or a "mm-hm" it goes on.
"""

from __future__ import annotations

from agent.situation import Entry
from agent.tasks import now
from agent.turn_words import is_listening_noise
from sessions.cast import Character
from sessions.responder import Responder
from sessions.settings import TurnSettings
from sessions.take import Take


class Floor:
    def __init__(self, responder: Responder, settings: TurnSettings, *, manual: bool) -> None:
        self._responder = responder
        self._patience_s = settings.patient_end_ms / 1000
        self._manual = manual
        self._over_statement = False
        self._goes_on = False
        self._continues: tuple[Entry, ...] = ()

    @property
    def can_pause(self) -> bool:
        delivery = self._responder.delivery
        return delivery is not None and delivery.cue.interruptible and not delivery.is_paused

    def turn_opens(self, addressed: Character) -> None:
        delivery = None if self._manual else self._responder.delivery
        self._over_statement = bool(delivery and delivery.begun and not delivery.is_asking)
        last = delivery.cue.take if delivery else None
        self._goes_on = bool(
            last
            and last.audio is not None
            and last.character is addressed
            and now() - last.stopped_at <= self._patience_s
        )
        self._continues = ()

    def overlapped(self) -> None:
        if self._manual:  # whoever presses a button means it
            self._responder.interrupt()
        elif self._responder.delivery:
            self._responder.delivery.pause()

    def mark(self, take: Take) -> None:
        take.over_reply, take.continues = self._over_statement, self._continues

    def ignores(self, take: Take, text: str) -> bool:
        return take.over_reply and is_listening_noise(text)

    def hears(self, partial: str) -> None:
        if not is_listening_noise(partial):
            self._cut_in()

    def takes(self, take: Take, text: str) -> bool:
        """Whether these words make a turn. If so, a paused reply ends."""
        if not text or self.ignores(take, text):
            return False
        take.continues = self._cut_in() or take.continues
        return True

    def _cut_in(self) -> tuple[Entry, ...]:
        entries = self._responder.cut_in()
        if not (entries and self._goes_on):
            return ()
        self._continues = entries
        return entries
