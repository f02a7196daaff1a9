"""Whether one more call can be served in time, from what its agent's latest turns have cost."""

from __future__ import annotations

import asyncio
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean

from cachetools import LRUCache

from agent.errors import NamedError
from agent.runtime.tasks import now

TURN_EVERY_S = 15  # what a call that talks is taken to need
TALKS_FOR_S = 45  # after its last turn
FIRST_WORDS_S = 3  # a new call that is silent for this long holds no place
EVIDENCE_S = 15  # and shows, for this long, that new calls need none
MEASURED_TURNS, MEASURED_AGENTS = 24, 32
LEAST_PLACES = 2
POLL_S = 0.1


@dataclass(eq=False)
class Activity:
    """Of one call."""

    agent: str = ""  # calls with the same one cost alike
    opened_at: float = field(default_factory=now)
    talked_at: float = -math.inf  # when a turn or a reply last began
    on_reply: Callable[[], None] = lambda: None


class LoadGate:
    def __init__(
        self, max_load: float, spent_s: Callable[[], float], calls: Callable[[], list[Activity]]
    ) -> None:
        """`spent_s` is the models' time so far. A `max_load` of 0 lets every call in."""
        self._max_load = max_load
        self._spent_s, self._counted_s = spent_s, spent_s()
        self._calls = calls
        self._turns_s: LRUCache[str, deque[float]] = LRUCache(MEASURED_AGENTS)

    @property
    def places(self) -> float:
        """How many calls to the dearest agent may talk at once."""
        return self._places_for(None)

    @property
    def load(self) -> float:
        """At 1, no call has room."""
        return sum(1 / self._places_for(call.agent) for call in self._talking)

    def note_turn(self, agent: str = "") -> None:
        before, self._counted_s = self._counted_s, self._spent_s()
        turns = self._turns_s.setdefault(agent, deque(maxlen=MEASURED_TURNS))
        turns.append(self._counted_s - before)

    def check_room(self, agent: str) -> None:
        if not self._fits(agent, self._talking):
            message = "This server could not answer one more caller in time. Try again soon."
            raise NamedError("server_full", message)

    async def wait_for_room(self, agent: str = "") -> None:
        """In a rush it waits a moment, to see whether the calls just before it talk."""
        while not self._fits(agent, [*self._talking, *self._expected]):
            self.check_room(agent)
            await asyncio.sleep(POLL_S)

    def _fits(self, agent: str, others: list[Activity]) -> bool:
        shares = (1 / self._places_for(each) for each in (agent, *(c.agent for c in others)))
        return round(sum(shares), 6) <= 1

    def _places_for(self, agent: str | None) -> float:
        """One that has not been measured is taken to cost as much as the dearest."""
        if not self._max_load:
            return math.inf
        known = self._turns_s
        measured = [known[agent]] if agent is not None and agent in known else list(known.values())
        turn_s = max(map(fmean, measured), default=math.inf)
        return max(LEAST_PLACES, int(self._max_load * TURN_EVERY_S / max(1e-4, turn_s)))

    @property
    def _expected(self) -> list[Activity]:
        ages = {call: now() - call.opened_at for call in self._calls() if call.talked_at < 0}
        are_silent = any(FIRST_WORDS_S <= age < EVIDENCE_S for age in ages.values())
        return [] if are_silent else [call for call, age in ages.items() if age < FIRST_WORDS_S]

    @property
    def _talking(self) -> list[Activity]:
        return [call for call in self._calls() if now() - call.talked_at < TALKS_FOR_S]
