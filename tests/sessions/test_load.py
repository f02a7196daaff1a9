"""Admission by load, on the virtual clock."""

import asyncio

import pytest

from agent.errors import NamedError
from agent.runtime.tasks import now
from sessions.load import Activity, LoadGate
from tests.support.virtual_time import on_virtual_clock


class Server:
    def __init__(self, turn_s, max_load=0.5):
        self.calls, self.spent_s = [], 0
        self.gate = LoadGate(max_load, lambda: self.spent_s, lambda: self.calls)
        self.spent_s += turn_s
        self.gate.note_turn()

    async def call(self, talks_after_s=None):
        try:
            await self.gate.wait_for_room()
        except NamedError as error:
            return error.code
        self.calls.append(activity := Activity())
        if talks_after_s is not None:
            await asyncio.sleep(talks_after_s)
            activity.talked_at = now()
        return "admitted"


@pytest.mark.parametrize(("turn_s", "places"), [(30, 2), (2.5, 3), (0.5, 15), (0, 40)])
@on_virtual_clock
async def test_a_rush_of_talkers_gets_as_many_places_as_the_measured_turns_allow(turn_s, places):
    server, began = Server(turn_s), now()
    answers = await asyncio.gather(*(server.call(1) for _ in range(40)))
    assert answers == ["admitted"] * places + ["server_full"] * (40 - places)
    assert now() - began < 1.2


@on_virtual_clock
async def test_silent_calls_hold_no_place():
    server, began = Server(30), now()
    assert {await server.call() for _ in range(100)} == {"admitted"}
    assert now() - began < 3.2 and server.gate.load == 0


@on_virtual_clock
async def test_a_place_is_free_again_once_its_caller_has_stopped_talking():
    server = Server(30)
    assert [await server.call(0) for _ in range(3)][-1] == "server_full"
    assert server.gate.load == 1
    await asyncio.sleep(46)
    assert await server.call(0) == "admitted"


@on_virtual_clock
async def test_without_a_limit_every_call_is_admitted():
    server = Server(30, max_load=0)
    assert {await server.call(0) for _ in range(20)} == {"admitted"}
