"""Whether one more call can be served in time, from what the latest turns cost this machine."""

from __future__ import annotations

import asyncio
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from agent.errors import NamedError
from agent.runtime.tasks import now

TURN_EVERY_S = 15  # what a call that talks is taken to need
TALKS_FOR_S = 45  # after its last turn
FIRST_WORDS_S = 3  # a new call that is silent for this long holds no place
EVIDENCE_S = 15  # and shows, for this long, that new calls need none
MEASURED_TURNS = 24
LEAST_PLACES = 2
POLL_S = 0.1


@dataclass(eq=False)
class Activity:
    """Of one call."""

    opened_at: float = field(default_factory=now)
    talked_at: float = -math.inf  # when a turn or a reply last began
    on_reply: Callable[[], None] = lambda: None


class LoadGate:
    def __init__(
        self, max_load: float, spent_s: Callable[[], float], calls: Callable[[], list[Activity]]
    ) -> None:
        """`spent_s` is the models' time so far. A `max_load` of 0 lets every call in."""
        self._max_load = max_load
        self._spent_s = spent_s
        self._calls = calls
        self._spent_by_turn = deque([spent_s()], maxlen=MEASURED_TURNS + 1)

    @property
    def places(self) -> float:
        """How many calls may talk at once."""
        if not self._max_load:
            return math.inf
        spent, turns = self._spent_by_turn, len(self._spent_by_turn) - 1
        if not turns:
            return LEAST_PLACES
        turn_s = max(1e-4, (spent[-1] - spent[0]) / turns)
        return max(LEAST_PLACES, int(self._max_load * TURN_EVERY_S / turn_s))

    @property
    def load(self) -> float:
        """From 1 on, new calls are refused."""
        return len(self._talking) / self.places

    def note_turn(self) -> None:
        self._spent_by_turn.append(self._spent_s())

    async def wait_for_room(self) -> None:
        """In a rush it waits a moment, to see whether the calls just before it talk."""
        while not self._has_room():
            if self.load >= 1:
                message = (
                    f"This server can talk with {self.places} callers at once. Try again soon."
                )
                raise NamedError("server_full", message)
            await asyncio.sleep(POLL_S)

    def _has_room(self) -> bool:
        talking = self._talking
        ages = [now() - call.opened_at for call in self._calls() if call.talked_at < 0]
        are_silent = any(FIRST_WORDS_S <= age < EVIDENCE_S for age in ages)
        expected = 0 if are_silent else sum(age < FIRST_WORDS_S for age in ages)
        return len(talking) + expected < self.places

    @property
    def _talking(self) -> list[Activity]:
        return [call for call in self._calls() if now() - call.talked_at < TALKS_FOR_S]
