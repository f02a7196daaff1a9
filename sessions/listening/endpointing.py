"""How long a pause must last to end a turn: by how it sounds, and by this caller's habits."""

from __future__ import annotations

from collections import deque
from enum import IntEnum

from agent.text.turn_phrases import hangs, is_question, is_short_answer, is_unpunctuated
from sessions.settings import TurnSettings

SURELY_FINISHED, LIKELY_FINISHED, SURELY_UNFINISHED = 0.95, 0.5, 0.1
REMEMBERED = 8  # pauses and ends of turns
LEAST_PAUSE_MS = 200  # a shorter one is a breath or a consonant
MARGIN = 1.2
SURE_HOLD_MS, HOLD_MS = 480, 700
MOST_PATIENT = 1.5  # times `patient_end_ms`


class Ending(IntEnum):
    """How the caller's words sound at a pause."""

    FINISHED = 0
    UNCLEAR = 1
    HANGING = 2


class Patience:
    def __init__(self, settings: TurnSettings) -> None:
        self._settings = settings
        self._pauses: deque[tuple[Ending, int]] = deque(maxlen=REMEMBERED)

    def note(self, ending: Ending, pause_ms: int) -> None:
        """The caller spoke again after this long. A new turn makes old pauses count for less."""
        if pause_ms >= LEAST_PAUSE_MS:
            goes_on = pause_ms <= self._settings.patient_end_ms
            self._pauses.append((ending, pause_ms if goes_on else 0))

    def needed_ms(self, ending: Ending) -> float:
        settings = self._settings
        usual, patient = settings.end_after_ms, max(settings.patient_end_ms, settings.end_after_ms)
        if ending is Ending.HANGING:
            thought_ms = sum(ms for _, ms in self._pauses) if patient > usual else 0
            return min(patient + thought_ms / 2, MOST_PATIENT * patient)
        least = min(settings.quick_end_ms, usual) if ending is Ending.FINISHED else usual
        misled = [MARGIN * ms for sounded, ms in self._pauses if sounded <= ending]
        return min(max([least, *misled]), patient)

    def hold_ms(self, ending: Ending) -> int:
        """The silence before an action, which cannot be stopped as a reply can."""
        if self._settings.action_hold_ms is not None:
            return self._settings.action_hold_ms
        return SURE_HOLD_MS if ending is Ending.FINISHED else HOLD_MS


def ending_of(
    text: str, language: str | None, finished: float | None, *, punctuates: bool = False
) -> Ending:
    """From the words, and from a turn model's chance that the speaker has finished, if any.

    A recogniser that `punctuates` puts a full stop after most cut-off sentences too, but hardly
    ever leaves one out after a whole sentence.
    """
    if not text:
        return Ending.FINISHED
    if hangs(text, language):
        return Ending.HANGING
    if finished is None:
        return Ending.FINISHED if is_question(text) else Ending.UNCLEAR
    if is_question(text) or is_short_answer(text):
        needed = LIKELY_FINISHED if len(text.split()) == 1 else SURELY_FINISHED
        return Ending.FINISHED if finished >= needed else Ending.UNCLEAR
    is_open = punctuates and is_unpunctuated(text)
    if finished >= SURELY_FINISHED:
        return Ending.UNCLEAR if is_open else Ending.FINISHED
    return Ending.HANGING if is_open or finished < SURELY_UNFINISHED else Ending.UNCLEAR
