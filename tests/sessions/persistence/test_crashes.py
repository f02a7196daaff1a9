"""A server that is killed, loses a socket in mid-order, or fills its disk."""

import asyncio
import random
from collections import Counter

import httpx
import pytest

import antiphon
from agent.errors import NamedError
from sessions.persistence.db.database import Database
from sessions.persistence.db.tables import presets
from tests.sessions.actions.test_several_actions import inn
from tests.sessions.persistence.test_resume import wire
from tests.support.fakes import fake_stack
from tests.support.servers import app_server, eventually, fake_process, free_port

CALLS = 3
STOCK = [{"name": "ale", "price": 3}, {"name": "stew", "price": 4}]


@pytest.mark.slow
async def test_kills_lose_no_turn_or_memory_and_double_no_action(tmp_path, pytestconfig):
    settings = {"port": free_port(), "turns": {"next_action_ms": 50, "answer_wait_ms": 50}}
    url, is_over, opened = f"http://127.0.0.1:{settings['port']}", False, []
    agent = inn(examples=["An ale."]) | {"memory": True, "state": {"gold": 9, "stock": STOCK}}

    async def play(player):
        told, sent = [], []
        start = {"agent": agent, "player": player, "audio_out": None, "reconnect_s": 100}
        async with antiphon.connect(url, **start) as call:
            opened.append(player)
            while not is_over:
                told.append(f"I have {len(told)} dogs.")
                await call.ask(told[-1])
                await call.send("text", text="Three ales, please.", ref=len(told))
                replies = set()
                while len(sent) < 3 * len(told) or replies:
                    event = await anext(call)
                    assert event["type"] != "error" and event.get("resumed", True), event
                    if event["type"] == "action":
                        sent.append(event["id"])
                        replies.add(event["reply_id"])
                    elif event["type"] == "reply.done":
                        replies.discard(event["reply_id"])
                await asyncio.sleep(0.05)
        kept = httpx.get(f"{url}/v1/players/{player}/memories").json()["data"]
        assert [each["text"] for each in kept if each["kind"] == "told"] == told
        assert {each["id"] for each in kept} >= set(sent[-200:])
        assert set(Counter(sent).values()) == {1} and len(sent) == 3 * len(told)
        return len(told)

    moments, calls = random.Random(0), None
    for _ in range(pytestconfig.getoption("--kills")):
        with fake_process(tmp_path, **settings) as server:
            calls = calls or asyncio.gather(*(play(f"p{number}") for number in range(CALLS)))
            await eventually(lambda: len(opened) == CALLS)
            await asyncio.sleep(moments.uniform(0.5, 1.2))
            server.kill()
    with fake_process(tmp_path, **settings):
        is_over = True
        assert min(await calls) > 1


@pytest.mark.parametrize(("gold", "sold"), [(99, ["ale", "stew"]), (3, ["ale"])])
async def test_the_rest_of_an_order_follows_a_resume_if_the_state_still_allows(gold, sold):
    agent = inn(examples=["An ale."]) | {"state": {"gold": 99, "stock": STOCK}}
    async with app_server(await fake_stack(), turns={"next_action_ms": 300}) as server:
        async with wire(server, agent=agent, audio_out=None) as old:
            await old.send("text", text="Two ales and a stew, please.")
            await old.until("action")
        state = agent["state"] | {"gold": gold}
        async with wire(server, resume=old.resume(), state=state) as new:
            await new.until("reply.started")
            said = (await new.until("reply.done"))["text"]
    assert [each["args"]["item"] for each in new.events if each["type"] == "action"] == sold
    assert ("No stew" in said) == ("stew" not in sold)


async def test_a_full_database_is_down_until_it_takes_a_write_again(tmp_path):
    database = Database(None, tmp_path)

    async def limit(pages):
        await database.run(lambda c: c.exec_driver_sql(f"PRAGMA max_page_count={pages}").all())

    await limit(1)
    row = {"token_hash": "a", "expires_at": 1, "settings": bytes(100_000)}
    with pytest.raises(NamedError):
        await database.run(lambda connection: connection.execute(presets.insert(), row))
    assert not await database.is_up()
    await limit(100_000)
    assert await database.is_up()
    database.close()
