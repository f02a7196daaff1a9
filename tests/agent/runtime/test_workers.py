import asyncio
import threading

import pytest

from agent.runtime.scheduler import Priority, Scheduler, Ticket
from agent.runtime.workers import Worker


@pytest.fixture
def worker():
    worker = Worker("test model", cores=1, scheduler=Scheduler(lambda: 1))
    yield worker
    worker.close()


async def order_served(worker, tickets, meanwhile=lambda jobs: None):
    busy, release, order = threading.Event(), threading.Event(), []
    blocker = asyncio.create_task(worker.run(Ticket(""), lambda: (busy.set(), release.wait())))
    await asyncio.to_thread(busy.wait)
    jobs = [
        asyncio.create_task(worker.run(ticket, lambda index=index: order.append(index)))
        for index, ticket in enumerate(tickets)
    ]
    await asyncio.sleep(0)
    meanwhile(jobs)
    await asyncio.sleep(0)
    release.set()
    await asyncio.wait([blocker, *jobs])
    return order


async def test_committed_work_goes_before_drafts_and_partials(worker):
    partial, draft = Ticket("c", Priority.BACKGROUND), Ticket("c", Priority.DRAFT)
    tickets = [partial, draft, Ticket("a"), Ticket("a"), Ticket("b")]
    assert await order_served(worker, tickets) == [2, 3, 4, 1, 0]


async def test_waiting_work_can_be_promoted_or_cancelled(worker):
    tickets = [Ticket(owner, Priority.DRAFT) for owner in "abc"]

    def meanwhile(jobs):
        tickets[2].priority = Priority.COMMITTED
        jobs[0].cancel()

    assert await order_served(worker, tickets, meanwhile) == [2, 1]


async def test_closing_a_stream_stops_its_thread_at_the_next_step(worker):
    made, closed = [], threading.Event()

    def tokens():
        for token in range(100):
            made.append(threading.current_thread().name)
            yield token
            closed.wait()

    stream = worker.stream(Ticket("a"), tokens)
    await anext(stream)
    await stream.aclose()
    closed.set()
    await worker.run(Ticket("a"), int)
    assert len(made) <= 2 and set(made) == {"test model"}


async def test_a_failure_reaches_the_caller_and_the_worker_goes_on(worker):
    with pytest.raises(ZeroDivisionError):
        await worker.run(Ticket("a"), lambda: 1 / 0)
    assert await worker.run(Ticket("a"), lambda: 2) == 2


async def test_another_job_runs_between_two_items_of_a_stream(worker):
    order = []
    async for _ in worker.stream(Ticket("a"), lambda: map(order.append, "ab")):
        await worker.run(Ticket("b"), lambda: order.append("other"))
    assert order == ["a", "other", "b", "other"]
