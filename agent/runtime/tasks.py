"""Small helpers over asyncio."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from agent.errors import NamedError, internal_error

T = TypeVar("T")


async def all_of(*work: Coroutine[Any, Any, T]) -> list[T]:
    """Run side by side. The first failure cancels the rest and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from failures.exceptions[0].__cause__
    return [task.result() for task in tasks]


def run_fast(main: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run` on uvloop, which spends less on each of a server's many small frames."""
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


def speculate(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """A task whose result may never be wanted, so an unread failure is not logged."""
    task = asyncio.create_task(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task


def now() -> float:
    """Seconds on the event loop's clock, which tests replace."""
    return asyncio.get_running_loop().time()


def ms_since(moment: float) -> int:
    return round((now() - moment) * 1000)


class TaskGroup:
    """One owner's tasks and timers. Unlike asyncio's, it outlives the call that made it."""

    def __init__(self) -> None:
        self.failed: asyncio.Future[NamedError] = asyncio.Future()
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)
        return task

    def call_at(self, when: float, callback: Callable[[], None]) -> asyncio.TimerHandle:
        def call() -> None:
            try:
                callback()
            except Exception as error:
                self._fail(error)

        return asyncio.get_running_loop().call_at(when, call)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        failure = internal_error(error)
        if not self.failed.done():
            self.failed.set_result(failure)
