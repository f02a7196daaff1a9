"""Threads that own a model, so that no model call runs on the event loop."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from agent.errors import NamedError
from agent.runtime.scheduler import SCHEDULER, STARTUP, Lane, Scheduler, Step, Ticket

T = TypeVar("T")

MAX_WAITING = 1024
STUCK_AFTER_S = 300


@dataclass(eq=False, kw_only=True)
class _Job(Step):
    call: Callable[[], Any]
    result: asyncio.Future[Any]

    def report(self, settle: Callable[[Any], None], outcome: Any) -> None:
        with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
            self.result.get_loop().call_soon_threadsafe(
                lambda: None if self.result.done() else settle(outcome)
            )


class Worker:
    """One thread, which runs a model's steps in the scheduler's order."""

    def __init__(
        self, name: str, cores: int = 0, stage: int = 0, scheduler: Scheduler = SCHEDULER
    ) -> None:
        self.name, self.cores = name, cores
        self._lane = Lane(cores, stage)
        self._scheduler = scheduler
        scheduler.open(self._lane)
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    @property
    def threads(self) -> int:
        """How many the running step should use."""
        step = self._lane.running
        return (step and step.threads) or self.cores

    def queue_depth(self) -> int:
        return len(self._lane.waiting)

    @property
    def is_stuck(self) -> bool:
        """In native code, which nothing short of a new process can stop."""
        step = self._lane.running
        if step is None or step.ticket is STARTUP:
            return False
        return time.monotonic() - step.began > STUCK_AFTER_S

    async def run(self, ticket: Ticket, call: Callable[[], T]) -> T:
        """One step. Once begun it cannot be stopped, so cancelling only drops its result."""
        if not self._lane.is_open or self.queue_depth() >= MAX_WAITING:
            raise NamedError("engine_busy", f"The {self.name} takes no more work. Try again.")
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._scheduler.add(job := _Job(ticket, self._lane, call=call, result=result))
        try:
            return await result
        except asyncio.CancelledError:
            self._scheduler.remove(job)
            raise

    async def stream(self, ticket: Ticket, steps: Callable[[], Iterable[T]]) -> AsyncGenerator[T]:
        """The items of `steps()`, each made when it is asked for. Others may run between two."""

        def boxed() -> Iterator[tuple[T]]:
            yield from zip(steps())

        items = boxed()
        while item := await self.run(ticket, lambda: next(items, None)):
            yield item[0]

    def close(self, wait_s: float = 5) -> None:
        """Finish what is queued and end the thread, so that exit does not cut native code short."""
        self._scheduler.close(self._lane)
        self._thread.join(wait_s)

    def _serve(self) -> None:
        while job := self._scheduler.take(self._lane):
            assert isinstance(job, _Job)
            settle, outcome = self._attempt(job)
            self._scheduler.finish(job)
            job.report(settle, outcome)

    def _attempt(self, job: _Job) -> tuple[Callable[[Any], None], Any]:
        try:
            return job.result.set_result, job.call()
        except BaseException as error:  # a native library's panic or exit must not end the thread
            is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
            crash = RuntimeError(f"The {self.name} crashed: {error!r}")
            return job.result.set_exception, error if is_plain else crash
