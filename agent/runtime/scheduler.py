"""One queue for every model in this process: what runs next, and on how many threads.

Runtimes that each spread a step over every core slow down severalfold when they overlap. So a step
borrows its cores, and the step whose owner would hear silence soonest gets them first.
"""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

from cachetools import LRUCache

from agent.runtime.cores import FreeCores

MAX_OWNERS = 1024
# A reply asks for its next step in less than this, and nothing less urgent may come in between.
HANDOVER_S = 0.04
FIRST_SOUND_S = 2.0
DRAFT_DELAY_S = 1.0
TURN_S = 2.5  # enough to reach a first sound. Two that took short turns would both be late


class Priority(IntEnum):
    COMMITTED = 0
    DRAFT = 1
    BACKGROUND = 2


@dataclass
class Ticket:
    """Whose work this is, and how urgent. Changing it also moves work that is waiting."""

    owner: str
    priority: Priority = Priority.COMMITTED
    # When its owner would hear silence.
    due: float = field(default_factory=lambda: time.monotonic() + FIRST_SOUND_S)
    is_shared: bool = False  # it holds nothing of a caller's, so its result may be kept on disk
    is_playing: bool = False  # its sound has begun, so its work comes no faster than it is heard

    @property
    def call(self) -> str:
        """An owner may be one character of a call, as `call/character`."""
        return self.owner.partition("/")[0]

    def due_in(self, seconds: float) -> None:
        self.is_playing = True
        self.due = time.monotonic() + seconds


STARTUP = Ticket("startup")


@dataclass(eq=False)
class Lane:
    """A model, which takes one step at a time. Of equal steps the later `stage` goes first."""

    cores: int  # the most that it can use. With none it never waits for another model
    stage: int = 0
    is_open: bool = True
    waiting: list[Step] = field(default_factory=list)
    running: Step | None = None
    last: Ticket | None = None
    last_ended: float = 0


@dataclass(eq=False)
class Step:
    ticket: Ticket
    lane: Lane
    threads: int = 0
    began: float = 0


class Scheduler:
    def __init__(
        self, free_cores: Callable[[], int], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.free_cores = free_cores
        self._clock = clock
        self._lock = threading.Lock()
        self._lanes: dict[Lane, threading.Condition] = {}
        # For each owner: when its next turn is due, and how much of it has been used.
        self._turns: LRUCache[str, tuple[float, float]] = LRUCache(MAX_OWNERS)
        self._spent: defaultdict[Lane | None, float] = defaultdict(float)

    @property
    def spent_s(self) -> float:
        """On work that callers waited for, by the cores or by the model that was busiest."""
        with self._lock:
            return max(self._spent.values(), default=0)

    def open(self, lane: Lane) -> None:
        with self._lock:
            self._lanes[lane] = threading.Condition(self._lock)

    def close(self, lane: Lane) -> None:
        with self._lock:
            lane.is_open = False
            self._wake(lane)

    def add(self, step: Step) -> None:
        with self._lock:
            step.lane.waiting.append(step)
            self._wake(step.lane)

    def remove(self, step: Step) -> None:
        with self._lock:
            if step in step.lane.waiting:
                step.lane.waiting.remove(step)
                self._wake(step.lane)

    def take(self, lane: Lane) -> Step | None:
        """Blocks until the lane may run a step. None once it is closed and empty."""
        with self._lock:
            while lane.is_open or lane.waiting:
                if step := self.start(lane):
                    return step
                self._lanes[lane].wait(HANDOVER_S / 3 if lane.waiting else None)
            del self._lanes[lane]
            return None

    def start(self, lane: Lane) -> Step | None:
        """The lane's next step, if it is its turn."""
        if not lane.waiting:
            return None
        step = min(lane.waiting, key=self._rank if lane.cores else _is_idle)
        borrows = lane.cores and step.ticket is not STARTUP  # loading is mostly waiting
        if borrows and not (threads := self._threads_for(step)):
            return None
        step.threads, step.began = threads if borrows else 0, self._clock()
        lane.waiting.remove(step)
        lane.running = step
        return step

    def finish(self, step: Step) -> None:
        with self._lock:
            lane, ended = step.lane, self._clock()
            lane.running = None
            if step.threads:
                self._account(step, ended)
                self._wake(lane)

    def _account(self, step: Step, ended: float) -> None:
        if _is_idle(step):
            return
        owner, seconds = step.ticket.owner, ended - step.began
        due, used = self._turns.pop(owner, (0, 0))
        if not step.ticket.is_playing:
            is_over = used + seconds >= TURN_S
            self._turns[owner] = (ended + FIRST_SOUND_S, 0) if is_over else (due, used + seconds)
        step.lane.last, step.lane.last_ended = step.ticket, ended
        self._spent[step.lane] += seconds
        self._spent[None] += seconds * min(1, step.threads / self.free_cores())

    def _threads_for(self, step: Step) -> int:
        """Nothing while more urgent steps need the cores."""
        rank, cores = self._rank(step), self.free_cores()
        left = cores
        for lane in self._lanes:
            if lane.running:
                left -= lane.running.threads
            elif self._is_held(lane, step.ticket):
                left -= cores if lane is step.lane else lane.cores
            elif lane is not step.lane and any(self._rank(each) < rank for each in lane.waiting):
                left -= lane.cores
        wanted = min(step.lane.cores, cores)
        return wanted if wanted <= left else 0

    def _is_held(self, lane: Lane, against: Ticket) -> bool:
        if lane.last is None or self._clock() >= lane.last_ended + HANDOVER_S:
            return False
        return self._urgency(lane.last) < self._urgency(against)

    def _rank(self, step: Step) -> tuple[bool, bool, float, int]:
        return *self._urgency(step.ticket), -step.lane.stage

    def _urgency(self, ticket: Ticket) -> tuple[bool, bool, float]:
        """A reply that has begun is kept going: to begin another would put gaps in both."""
        is_idle = ticket.priority is Priority.BACKGROUND
        if ticket.is_playing:
            return is_idle, ticket.due > self._clock(), ticket.due
        due = ticket.due + DRAFT_DELAY_S * (ticket.priority is Priority.DRAFT)
        # An owner who has used a whole turn queues anew, so that none starves another.
        return is_idle, True, max(due, self._turns.get(ticket.owner, (0, 0))[0])

    def _wake(self, changed: Lane) -> None:
        for lane, condition in self._lanes.items():
            if lane is changed or (changed.cores and lane.cores and lane.waiting):
                condition.notify()


def _is_idle(step: Step) -> bool:
    return step.ticket.priority is Priority.BACKGROUND


SCHEDULER = Scheduler(FreeCores())
