"""Threads that own a model, so that no model call runs on the event loop."""

from __future__ import annotations

import asyncio
import itertools
import threading
import time
from collections import OrderedDict
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar

from agent.errors import NamedError
from agent.runtime.cores import CORES, Claim

T = TypeVar("T")

MAX_WAITING = 1024
STUCK_AFTER_S = 300
SLACK_S = 0.5  # a reply with this much audio in hand lets drafts go first


class Priority(IntEnum):
    COMMITTED = 0
    DRAFT = 1
    BACKGROUND = 2


@dataclass
class Ticket:
    """Whose work this is, and how urgent. Changing `priority` also moves work that is waiting."""

    owner: str
    priority: Priority = Priority.COMMITTED
    due: float = field(default_factory=time.monotonic)  # when its owner would hear silence

    def due_in(self, seconds: float) -> None:
        self.due = time.monotonic() + seconds


STARTUP = Ticket("startup")


@dataclass
class _Failure:
    error: BaseException


_FINISHED = object()


@dataclass(eq=False)
class _Job:
    ticket: Ticket
    steps: Callable[[], Iterable[Any]]
    loop: asyncio.AbstractEventLoop
    is_stream: bool
    # Holds at most what one job yields: a reply's tokens, or a clause's audio.
    results: asyncio.Queue[Any] = field(default_factory=asyncio.Queue)
    stop: threading.Event = field(default_factory=threading.Event)

    def report(self, result: Any) -> None:
        with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
            self.loop.call_soon_threadsafe(self.results.put_nowait, result)


class Worker:
    """One thread with a priority queue. Within a priority, owners take turns.

    One that computes on `cores` borrows them for each step. Of equally urgent steps the later
    `stage` goes first, so that a clause is spoken before the next is written.
    """

    def __init__(self, name: str, cores: int = 0, stage: int = 0) -> None:
        self.name = name
        self._cores = min(cores, CORES.count)
        self._stage = stage
        self._waiting: list[_Job] = []
        self._last_served: OrderedDict[str, int] = OrderedDict()
        self._served = itertools.count(1)
        self._changed = threading.Condition()
        self._closed = False
        self._running: _Job | None = None
        self._busy_since: float | None = None
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def queue_depth(self) -> int:
        return len(self._waiting)

    @property
    def is_stuck(self) -> bool:
        """In native code, which nothing short of a new process can stop."""
        since = self._busy_since
        return since is not None and time.monotonic() - since > STUCK_AFTER_S

    async def run(self, ticket: Ticket, call: Callable[[], T]) -> T:
        """One step. Once begun it cannot be stopped, so cancelling only drops its result."""
        async with aclosing(self._submit(ticket, lambda: [call()], False)) as results:
            return await anext(results)

    def stream(self, ticket: Ticket, steps: Callable[[], Iterable[T]]) -> AsyncGenerator[T]:
        """The items of `steps()`. Cancelling or closing stops it before its next item."""
        return self._submit(ticket, steps, True)

    async def _submit(
        self, ticket: Ticket, steps: Callable[[], Iterable[T]], is_stream: bool
    ) -> AsyncGenerator[T]:
        job = _Job(ticket, steps, asyncio.get_running_loop(), is_stream)
        with self._changed:
            if self._closed or len(self._waiting) >= MAX_WAITING:
                raise NamedError("engine_busy", f"The {self.name} takes no more work. Try again.")
            self._waiting.append(job)
            self._changed.notify()
        try:
            while (result := await job.results.get()) is not _FINISHED:
                if isinstance(result, _Failure):
                    raise result.error
                yield result
        finally:
            job.stop.set()
            with self._changed, suppress(ValueError):
                self._waiting.remove(job)

    def close(self, wait_s: float = 5) -> None:
        """Finish what is queued and end the thread, so that exit does not cut native code short."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(wait_s)

    def _serve(self) -> None:
        while first := self._wait_for_work():
            borrows = self._cores and first.ticket is not STARTUP  # loading is mostly waiting
            claim = Claim(self._cores, self._urgency) if borrows else None
            if claim:
                CORES.take(claim)
            # Chosen only now, since a more urgent job may have come while the cores were taken.
            if job := self._take():
                self._work(job, claim)
            if claim:
                CORES.give_back(claim)
            self._running = None
            if job:
                job.report(_FINISHED)

    def _urgency(self) -> tuple[bool, float, int]:
        """That of the most urgent job here, which has to wait for the running one."""
        tickets = [job.ticket for job in (self._running, *self._waiting) if job]
        ranks = ((ticket.priority is Priority.BACKGROUND, ticket.due) for ticket in tickets)
        is_idle, due = min(ranks, default=(True, 0))
        return is_idle, due, -self._stage

    def _work(self, job: _Job, claim: Claim | None) -> None:
        ticket = job.ticket
        self._busy_since = None if ticket is STARTUP else time.monotonic()
        try:
            for result in () if job.stop.is_set() else job.steps():
                job.report(result)
                if claim and job.is_stream:
                    CORES.give_way(claim)
                if job.stop.is_set():
                    break
        except Exception as error:
            job.report(_Failure(error))
        except BaseException as error:  # a native library's panic or exit must not end the thread
            job.report(_Failure(RuntimeError(f"The {self.name} crashed: {error!r}")))
        self._busy_since = None

    def _wait_for_work(self) -> _Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            return min(self._waiting, key=self._rank, default=None)

    def _take(self) -> _Job | None:
        with self._changed:
            if not self._waiting:
                return None
            self._running = job = min(self._waiting, key=self._rank)
            self._waiting.remove(job)
            self._last_served[job.ticket.owner] = next(self._served)
            self._last_served.move_to_end(job.ticket.owner)
            if len(self._last_served) > MAX_WAITING:
                self._last_served.popitem(last=False)
            return job

    def _rank(self, job: _Job) -> tuple[bool, int, int]:
        ticket = job.ticket
        can_wait = ticket.priority is Priority.BACKGROUND or ticket.due > time.monotonic() + SLACK_S
        return can_wait, ticket.priority, self._last_served.get(ticket.owner, 0)
