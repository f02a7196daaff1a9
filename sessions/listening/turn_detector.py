"""Every turn-taking decision, as a pure state machine: inputs and the time in, effects out.

Silence is measured on the audio clock. The wall clock only catches a client that stops sending.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from sessions.listening.endpointing import Ending, Patience
from sessions.listening.microphone import FRAME_MS
from sessions.settings import TurnSettings

POST_ROLL_MS = 200
# With push-to-talk the caller marks the turn, so audio that the detector doubts is kept too.
MANUAL_MARGIN_MS = 2000


class Caller(Enum):
    QUIET = auto()
    SPEAKING = auto()
    PAUSED = auto()  # briefly silent: the answer is being drafted
    ENDED = auto()  # the turn is over, but reopens if they go on before the answer begins


@dataclass(frozen=True)
class Opened:
    at_ms: int
    reopened: bool = False


@dataclass(frozen=True)
class PartialDue:
    start_ms: int
    end_ms: int
    is_last: bool = False  # the caller has fallen silent, so no other would make up for it


@dataclass(frozen=True)
class Paused:
    start_ms: int
    end_ms: int


@dataclass(frozen=True)
class Resumed:
    pass


@dataclass(frozen=True)
class Ended:
    start_ms: int
    end_ms: int
    at_ms: int  # when the speech stopped
    silent_ms: int  # for how long it has been
    capped: bool = False


@dataclass(frozen=True)
class Settled:
    """The caller has been silent for long enough that an action may be sent."""


@dataclass(frozen=True)
class Discarded:
    at_ms: int


@dataclass(frozen=True)
class Overlapped:
    """The caller talks over a reply. Their words will tell whether they mean to stop it."""


Effect = Opened | PartialDue | Paused | Resumed | Ended | Settled | Discarded | Overlapped


class TurnDetector:
    def __init__(self, settings: TurnSettings, *, manual: bool = False) -> None:
        self._settings = settings
        self.manual = manual
        self._patience = Patience(settings)
        self.caller = Caller.QUIET
        self.replying = False
        self._clock_ms = 0
        self._last_frame_at = 0.0
        self._floor_ms = 0  # audio before this belongs to an earlier turn
        self._run_ms = 0  # unbroken speech up to now
        self._start_ms = 0
        self._speech_end_ms = 0
        self._speech_ms = 0
        self._partial_ms = 0
        self._holding = False
        self._ending = Ending.HANGING  # until the pause has been judged

    @property
    def is_open(self) -> bool:
        return self.caller in (Caller.SPEAKING, Caller.PAUSED)

    @property
    def keep_from_ms(self) -> int:
        """The earliest audio that a turn can still need."""
        if self.caller is not Caller.QUIET:
            return self._start_ms
        lead = MANUAL_MARGIN_MS if self.manual else self._settings.pre_roll_ms
        return max(self._floor_ms, self._clock_ms - self._run_ms - lead)

    @property
    def deadline(self) -> float | None:
        """When to call `tick` if no frame comes first."""
        if self.manual or not (self.is_open or self._holding):
            return None
        return self._last_frame_at + self._settings.stall_ms / 1000

    def frame(self, voiced: bool, now: float) -> list[Effect]:
        self._clock_ms += FRAME_MS
        self._last_frame_at = now
        self._run_ms = self._run_ms + FRAME_MS if voiced else 0
        needed_ms = 0 if self.caller is Caller.SPEAKING else self._settings.min_speech_ms
        if not voiced:
            effects = self._on_silence()
        elif self._run_ms >= needed_ms:
            effects = self._on_speech()
        else:
            effects = []
        too_long = self._clock_ms - self._start_ms >= self._settings.max_turn_s * 1000
        if too_long and self.caller is not Caller.QUIET:
            effects += self._close(capped=True)
        return effects

    def judged(self, ending: Ending) -> list[Effect]:
        """The current pause has been judged, and may already be long enough."""
        self._ending = ending
        return self._on_silence() if self.caller is Caller.PAUSED and not self._run_ms else []

    def tick(self, now: float) -> list[Effect]:
        return self._close() if self.deadline is not None and now >= self.deadline else []

    def commit(self) -> list[Effect]:
        """End the turn now. No effects means that there was nothing to end."""
        if self.manual and self.caller is Caller.QUIET and self._clock_ms > self._floor_ms:
            # No speech was heard, so the turn is empty: a recogniser would invent words for noise.
            self._start_ms = self._speech_end_ms = self._clock_ms
            self.caller = Caller.SPEAKING
            return [Opened(self._start_ms), *self._close()]
        return self._close()

    def discard(self) -> list[Effect]:
        was = self.caller
        self._become_quiet(self._clock_ms)
        return [] if was is Caller.QUIET else [Discarded(self._clock_ms)]

    def seal(self) -> list[Effect]:
        """The ended turn has been answered or overtaken, so later speech is a new turn."""
        if self.caller is not Caller.ENDED:
            return []
        self.caller, self._holding = Caller.QUIET, False
        self._floor_ms = self._speech_end_ms
        return [Settled()]

    def _on_speech(self) -> list[Effect]:
        effects: list[Effect] = []
        onset_ms = self._clock_ms - self._run_ms
        if self.caller is Caller.QUIET:
            self._start_ms, self._speech_ms = self.keep_from_ms, 0
            effects.append(Opened(onset_ms))
        elif self.caller is Caller.ENDED:
            effects.append(Opened(onset_ms, reopened=True))
        elif self.caller is Caller.PAUSED:
            effects.append(Resumed())
        if effects and self._speech_end_ms:
            self._patience.note(self._ending, onset_ms - self._speech_end_ms)
        if effects:
            self._speech_ms += self._run_ms - FRAME_MS
            self._partial_ms = onset_ms
        self.caller, self._holding = Caller.SPEAKING, False
        self._speech_ms += FRAME_MS
        self._speech_end_ms = self._clock_ms
        if self.replying and self._speech_ms >= self._settings.barge_in_ms:
            self.replying = False
            effects.append(Overlapped())
        if self._clock_ms - self._partial_ms >= self._settings.partial_every_ms:
            self._partial_ms = self._clock_ms
            effects.append(PartialDue(self._start_ms, self._clock_ms))
        return effects

    def _on_silence(self) -> list[Effect]:
        silent_ms = self._clock_ms - self._speech_end_ms
        if self.manual:
            is_due = self.is_open and 0 <= silent_ms - self._settings.partial_every_ms < FRAME_MS
            return [PartialDue(self._start_ms, self._clock_ms, is_last=True)] if is_due else []
        effects: list[Effect] = []
        if self.caller is Caller.SPEAKING and silent_ms >= self._settings.draft_after_ms:
            self.caller, self._ending = Caller.PAUSED, Ending.HANGING
            effects.append(Paused(self._start_ms, self._speech_end_ms + POST_ROLL_MS))
        if self.caller is Caller.PAUSED and silent_ms >= self._patience.needed_ms(self._ending):
            self.caller, self._holding = Caller.ENDED, True
            effects.append(self._ended())
        if self._holding and silent_ms >= self._patience.hold_ms(self._ending):
            self._holding = False
            effects.append(Settled())
        return effects

    def _close(self, *, capped: bool = False) -> list[Effect]:
        if not self.is_open:
            return self.seal()
        effects: list[Effect] = [self._ended(capped=capped), Settled()]
        self._become_quiet(self._clock_ms)
        return effects

    def _ended(self, *, capped: bool = False) -> Ended:
        end_ms = self._speech_end_ms + (MANUAL_MARGIN_MS if self.manual else POST_ROLL_MS)
        silent_ms = 0 if self.manual else self._clock_ms - self._speech_end_ms
        return Ended(self._start_ms, end_ms, self._speech_end_ms, silent_ms, capped)

    def _become_quiet(self, floor_ms: int) -> None:
        self.caller, self._holding = Caller.QUIET, False
        self._floor_ms, self._run_ms = floor_ms, 0
