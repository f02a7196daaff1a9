"""Shares this machine's cores among the models, most urgent step first.

Runtimes that each spread a step over every core slow down severalfold when they overlap, because
their threads wait for each other. So a step borrows its cores, and others wait for them.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

# A reply passes from one model to the next in less than this, and nothing idle may step in between.
HANDOVER_S = 0.015


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


@dataclass(eq=False)
class Claim:
    cores: int
    rank: Callable[[], tuple[bool, float, int]]  # whether it is idle work comes first


class Cores:
    def __init__(self, count: int) -> None:
        self.count = self._free = count
        self._waiting: list[Claim] = []
        self._changed = threading.Condition()
        self._idle_from = 0.0

    def take(self, claim: Claim) -> None:
        with self._changed:
            self._waiting.append(claim)
            while not self._is_next(claim):
                self._changed.wait(HANDOVER_S)
            self._waiting.remove(claim)
            self._free -= claim.cores
            self._changed.notify_all()

    def give_back(self, claim: Claim) -> None:
        with self._changed:
            self._free += claim.cores
            if not claim.rank()[0]:
                self._idle_from = time.monotonic() + HANDOVER_S
            self._changed.notify_all()

    def give_way(self, claim: Claim) -> None:
        """Between two steps: let more urgent work go first."""
        with self._changed:
            if any(other.rank() < claim.rank() for other in self._waiting):
                self.give_back(claim)
                self.take(claim)

    def _is_next(self, claim: Claim) -> bool:
        if claim.rank()[0] and time.monotonic() < self._idle_from:
            return False
        return claim.cores <= self._free and claim is min(self._waiting, key=lambda c: c.rank())


CORES = Cores(usable_cores())
