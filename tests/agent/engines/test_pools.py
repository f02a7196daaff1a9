"""Several servers for one role."""

from contextlib import ExitStack

import pytest

from agent.audio.pcm import RATE, Sound, joined
from agent.engines.base import Hints, Message, Reference
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from tests.agent.engines.conftest import TONE, fish_options, started
from tests.support.mock_fish import MockFish
from tests.support.mock_http import KEY
from tests.support.mock_qwen import MockVllm, ScriptedQwen
from tests.support.servers import eventually, free_port


@pytest.fixture(autouse=True)
def _no_waiting_for_late_servers(monkeypatch):
    monkeypatch.setattr("agent.engines.pools.START_TOGETHER_S", 1)


async def test_calls_stay_with_one_fish_server_until_it_is_lost(references):
    with MockFish() as one, ExitStack() as running:
        other = running.enter_context(MockFish())
        options = fish_options(one, references, retries=0) | {"replicas": [other.url]}
        async with started("tts", options) as tts:
            await eventually(lambda: len(tts._started) == 2)

            async def served_by(call, voice="anna"):
                before = len(one.requests)
                await joined(tts.speak("Hello.", voice, Ticket(f"call {call}")))
                return one if len(one.requests) > before else other

            homes = [await served_by(call) for call in range(8)]
            assert set(homes) == {one, other}
            assert [await served_by(call) for call in range(8)] == homes
            clone, moved = tts.add_voice(Reference(Sound(TONE, RATE), "Hi.")), homes.index(other)
            await served_by(moved, clone)
            assert other.stored and not one.stored
            running.close()
            assert await served_by(moved, clone) is one and one.stored and await tts.is_up()
        assert not one.stored


async def test_recognition_needs_only_one_of_its_servers_and_says_when_there_is_none():
    with ExitStack() as running:
        vllm = running.enter_context(MockVllm(ScriptedQwen("Good evening.")))
        dead = f"http://127.0.0.1:{free_port()}"
        options = {"engine": "qwen3-asr", "url": dead, "replicas": [vllm.url], "api_key": KEY}
        async with started("asr", options | {"retries": 0}) as asr:
            assert (await asr.open(Hints()).final(TONE, Ticket("a"))).text == "Good evening."
            running.close()
            assert not await asr.is_up()
            with pytest.raises(NamedError, match="not answering"):
                await asr.open(Hints()).final(TONE, Ticket("a"))


async def test_a_chat_pool_answers_through_the_real_llama_server(llama_server):
    async with started("llm", llama_server) as launched:
        reached = launched.process.reached_by
        dead = f"http://127.0.0.1:{free_port()}"
        options = {"engine": "llama-server", "api_key": reached.api_key}
        async with started("llm", options | {"url": dead, "replicas": [reached.url]}) as llm:
            for call in "abcd":
                pieces = llm.generate([Message("user", "Hi")], {"const": 7}, Ticket(call))
                assert "".join([piece async for piece in pieces]).strip() == "7"
