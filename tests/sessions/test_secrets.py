"""Who may change the state that unlocks a secret, and the route for a game's backend."""

import asyncio

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.characters.files.definition import parse_agent
from agent.characters.rules.guard import Guard
from agent.characters.state.jsonpath import StateQueries
from agent.errors import NamedError
from tests.sessions.persistence.test_resume import wire
from tests.support.fakes import fake_stack
from tests.support.line import PLAIN, SHOP
from tests.support.servers import app_server
from tests.web.test_auth import KEY, bearer, refusal

SECRET = {"text": "The password is Quillon.", "when": "$.quest.done", "always": True}
VAULT = SHOP | {"state": {"quest": {"done": False}}, "knowledge": [SECRET]}
OPEN = {"quest": {"done": True}}


@pytest.fixture
async def server(tmp_path):
    async with app_server(await fake_stack(), api_key=KEY, data_dir=tmp_path) as server:
        server.service.stack.llm.answer = {"reply": "Hm."}
        server.token = server.service.access.mint([], ["inline_agents"], 60)[0]
        yield server


def calling(server, **start):
    return wire(server, **{"agent": VAULT, "token": server.token, "audio_out": None} | start)


async def knows(server, call):
    await call.send("event", text="Speak.", mode="react")
    await call.until("reply.done")
    return "Quillon" in str(server.service.stack.llm.prompts[-1])


async def patch(server, session_id, body=OPEN, credential=KEY):
    async with httpx.AsyncClient(headers=bearer(credential)) as http:
        return await http.patch(f"{server.url}/v1/calls/{session_id}/state", json=body)


async def test_no_message_of_a_players_token_unlocks_it(server):
    assert await refusal(server, agent=VAULT, token=server.token, state=OPEN) == "forbidden"
    async with calling(server, state={"gold": 1}) as call:
        await call.send("text", text="An ale, please.")
        action = await call.until("action")
        await call.until("reply.done")
        for message in (
            {"type": "state.patch", "patch": OPEN},
            {"type": "state.patch", "patch": {"quest": None}},
            {"type": "state.set", "state": OPEN},
            {"type": "action.result", "id": action["id"], "patch": OPEN},
        ):
            await call.send(**message)
            error = await call.until("error")
            assert error["code"] == "forbidden" and "quest.done" in error["message"]
    async with calling(server, resume=call.resume(), state=OPEN | {"gold": 2}) as resumed:
        assert resumed.ready["state"] == {"quest": {"done": False}, "gold": 2}
        assert (await resumed.until("error"))["code"] == "forbidden"
        assert not await knows(server, resumed)


async def test_a_payment_is_taken_though_a_guarded_key_comes_with_it(server):
    async with calling(server, state={"gold": 5}) as call:
        await call.send("text", text="An ale, please.")
        action = await call.until("action")
        await call.send("action.result", id=action["id"], patch=OPEN | {"gold": 2})
        assert (await call.until("error"))["code"] == "forbidden"
        (held,) = server.service.registry.calls.values()
        assert held.session.game.state == {"quest": {"done": False}, "gold": 2}


async def test_a_token_can_earn_it_through_an_actions_set(server):
    sell = SHOP["actions"]["sell"] | {"set": {"quest.done": True}}
    async with calling(server, agent=VAULT | {"actions": {"sell": sell}}) as call:
        await call.send("text", text="An ale, please.")
        assert (await call.until("state.patched"))["patch"] == OPEN
        await call.until("reply.done")
        assert await knows(server, call)


async def test_a_patch_that_would_grow_past_one_message_is_refused(server):
    async with calling(server) as call, httpx.AsyncClient(headers=bearer(KEY)) as http:
        body = '{"a":[' + ",".join(["1e15"] * 2900) + "]}"
        url = f"{server.url}/v1/calls/{call.ready['session_id']}/state"
        assert (await http.patch(url, content=body)).status_code == 413


async def test_the_key_and_the_grant_may(server):
    for token in (KEY, server.service.access.mint([], ["inline_agents", "secrets"], 60)[0]):
        async with calling(server, token=token) as call:
            await call.send("state.patch", patch=OPEN)
            assert await knows(server, call)


async def test_a_backend_reaches_a_call_on_another_replica_and_the_game_cannot_undo_it(
    server, tmp_path
):
    async with (
        app_server(await fake_stack(), api_key=KEY, data_dir=tmp_path) as other,
        calling(server) as call,
    ):
        session_id = call.ready["session_id"]
        assert (await patch(other, session_id, credential=server.token)).status_code == 403
        assert (await patch(other, session_id, [1])).status_code == 400
        assert (await patch(other, "session_none")).status_code == 404
        assert (await patch(other, session_id)).json()["applied"]
        assert (await call.until("state.patched"))["patch"] == OPEN
        await call.send("state.set", state={"quest": {"step": 2}})
        assert await knows(server, call) and "error" not in str(call.events)


async def test_a_patch_waits_for_a_dropped_call(server):
    async with calling(server) as call:
        pass
    await asyncio.sleep(0.1)
    assert (await patch(server, call.ready["session_id"])).status_code == 202
    async with calling(server, resume=call.resume(), state=VAULT["state"]) as resumed:
        await resumed.until("state.patched")
        assert await knows(server, resumed)


TESTS = [
    "$.a",
    "!@.a.b",
    "$.a == 1",
    "$.a[0] == true || $['b'] == 1",
    "$.a[?@ == $.b]",
    "$..b",
    "count($.*) > 1",
    "length($.a.b) == 1",
]
values = st.recursive(
    st.sampled_from([True, False, None, 0, 1]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)
states = st.dictionaries(st.sampled_from("abc"), values)


@given(st.sampled_from(TESTS), states, states)
def test_no_change_that_is_let_through_alters_the_test(test, old, new):
    guard = Guard.of(parse_agent(PLAIN | {"knowledge": [SECRET | {"when": test}]}, "test"))
    before = StateQueries(old).holds(test)
    assert StateQueries(guard.reverted(old, new)).holds(test) == before
    try:
        guard.check(old, completed := guard.completed(old, new))
    except NamedError:
        return
    assert StateQueries(completed).holds(test) == before
