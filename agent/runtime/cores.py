"""How many cores this process may use, and how many of them other programs leave to it."""

from __future__ import annotations

import os
import time

import psutil

WINDOW_S = 0.5
TAKEN_FROM = 0.45  # of a core. A program that has to share its core with us gets about half


def usable_cores() -> int:
    return len(_usable())


def physical_cores() -> int:
    """A second thread on one core only slows matrix products down."""
    return min(usable_cores(), psutil.cpu_count(logical=False) or usable_cores())


def _usable() -> list[int]:
    everyone = range(os.cpu_count() or 1)
    return sorted(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else everyone)


class FreeCores:
    """Threads that wait for each other run many times slower when one of them has no core."""

    def __init__(self) -> None:
        self._cores = _usable()
        self._last = (time.monotonic(), self._others_s())
        self._taken = (0.0, 0.0)

    def __call__(self) -> int:
        began, before = self._last
        if (elapsed := time.monotonic() - began) >= WINDOW_S:
            self._last = (began + elapsed, self._others_s())
            # Two windows, so that a short burst changes nothing.
            self._taken = (self._taken[1], (self._last[1] - before) / elapsed)
        return max(1, len(self._cores) - int(max(0, min(self._taken) + 1 - TAKEN_FROM)))

    def _others_s(self) -> float:
        times = [t for n, t in enumerate(psutil.cpu_times(percpu=True)) if n in self._cores]
        busy = sum(each.user + each.system + getattr(each, "nice", 0) for each in times)
        return float(busy) - time.process_time()
