"""Small helpers over asyncio."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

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
