import asyncio
import threading

import pytest

from agent.runtime.cores import Claim, Cores
from agent.runtime.workers import Priority, Ticket, Worker


@pytest.fixture
def worker():
    worker = Worker("test model")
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


async def test_committed_work_goes_first_and_owners_take_turns(worker):
    partial, draft = Ticket("c", Priority.BACKGROUND), Ticket("c", Priority.DRAFT)
    tickets = [partial, draft, Ticket("a"), Ticket("a"), Ticket("b")]
    assert await order_served(worker, tickets) == [2, 4, 3, 1, 0]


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


def test_the_cores_go_to_the_step_that_is_due_first_and_to_idle_work_last():
    cores, order = Cores(2), []

    def step(name, claim):
        cores.take(claim)
        order.append(name)
        cores.give_back(claim)

    holder = Claim(2, lambda: (False, 5, 0))
    cores.take(holder)
    ranks = {"idle": (True, 0, 0), "late": (False, 9, 0), "soon": (False, 1, 0)}
    asked = {name: threading.Event() for name in ranks}
    claims = {name: Claim(2, lambda name=name: asked[name].set() or ranks[name]) for name in ranks}
    threads = [threading.Thread(target=step, args=each) for each in claims.items()]
    for thread, waiting in zip(threads, asked.values(), strict=True):
        thread.start()
        waiting.wait()
    cores.give_way(holder)
    assert order == ["soon"]
    cores.give_back(holder)
    for thread in threads:
        thread.join()
    assert order == ["soon", "late", "idle"]


async def test_idle_work_that_waits_for_cores_does_not_hold_its_worker_from_urgent_work(
    monkeypatch,
):
    monkeypatch.setattr("agent.runtime.workers.CORES", cores := Cores(1))
    worker, order, asked = Worker("test model", cores=1), [], threading.Event()
    cores.take(holder := Claim(1, lambda: (False, 0, 0)))
    take = cores.take
    monkeypatch.setattr(cores, "take", lambda claim: (asked.set(), take(claim)))
    idle = asyncio.create_task(
        worker.run(Ticket("a", Priority.BACKGROUND), lambda: order.append("idle"))
    )
    await asyncio.to_thread(asked.wait)
    urgent = asyncio.create_task(worker.run(Ticket("b"), lambda: order.append("urgent")))
    await asyncio.sleep(0)
    cores.give_back(holder)
    await asyncio.wait([idle, urgent])
    worker.close()
    assert order == ["urgent", "idle"]
