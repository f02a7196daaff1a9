"""`engine: openai` against stand-ins for hosted services."""

import json
import time

import pytest
from starlette.responses import JSONResponse
from starlette.routing import Route

from agent.characters.rules.moves import closed_object
from agent.engines import remote
from agent.engines.base import Hints, Message, PromptTooLong
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from tests.agent.engines.conftest import TONE, started
from tests.support import mock_services as services
from tests.support.fakes import fake_stack
from tests.support.line import SHOP, dial
from tests.support.mock_http import MockServer

OPTIONAL = closed_object({"a": {"enum": ["x"]}, "b": {"type": "integer", "default": 1}}, ["a"])


def options(server, **more):
    return {"engine": "openai", "url": server.url + server.base, "model": "any", **more}


async def answer(llm, schema=OPTIONAL):
    pieces = llm.generate([Message("user", "Hi")], schema, Ticket("a"))
    return json.loads("".join([piece async for piece in pieces]))


@pytest.mark.parametrize(
    "name",
    ["OpenAi", "OpenAiReasoning", "Gemini", "Anthropic", "Ollama", "Mistral", "Together", "Groq"],
)
async def test_the_server_starts_and_holds_a_turn(name):
    with getattr(services, name)() as server:
        async with started("llm", options(server)) as llm:
            fakes = await fake_stack()
            await (stack := Stack(fakes.vad, fakes.asr, llm, fakes.tts, fakes.embedder)).start()
            assert bool(llm.notice) == (name == "Anthropic")
            server.requests.clear()
            async with dial(SHOP | {"cannot": ""}, stack=stack, audio_out=None) as line:
                assert (await line.ask("Could you sing?"))["text"] == "Hello."
            formats = [each.get("response_format") for each in server.requests]
            assert llm.notice or all(each["json_schema"]["strict"] for each in formats)
            assert await answer(llm) == {"a": "x"}
            assert await answer(llm, {"type": "boolean"}) is True


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("This model's maximum context length is 8192 tokens.", "prompt_too_long"),
        ("prompt is too long: 200001 tokens > 200000 maximum", "prompt_too_long"),
        ("In context=(), 'oneOf' is not permitted.", "engine_failed"),
    ],
)
async def test_only_a_long_prompt_is_taken_for_one(message, code):
    with services.OpenAi() as server:
        async with started("llm", options(server)) as llm:
            server.refusals = [services.refusal(message)]
            with pytest.raises(NamedError) as failure:
                await answer(llm)
    assert failure.value.code == code


async def test_branches_that_open_with_one_key_are_decoded_strictly_in_one_request():
    branches = [closed_object({"do": {"const": name}}) for name in ("buy", "sell")]
    with services.OpenAi() as server:
        async with started("llm", options(server)) as llm:
            server.requests.clear()
            assert await answer(llm, {"anyOf": branches}) == {"do": "sell"}
    assert [each["response_format"]["json_schema"]["strict"] for each in server.requests] == [True]


async def test_ollama_is_never_sent_a_prompt_that_it_would_cut():
    with services.Ollama() as server:
        async with started("llm", options(server)) as llm:
            assert llm.context == 4096
            with pytest.raises(PromptTooLong):
                await anext(llm.generate([Message("user", "Ho. " * 4000)], OPTIONAL, Ticket("a")))


async def test_retry_after_is_waited_out_unless_it_is_longer_than_a_time_out():
    with services.OpenAi() as server:
        async with started("llm", options(server)) as llm:
            server.refusals = [services.refusal("Slow down.", 429, **{"Retry-After": "0.6"})]
            began = time.monotonic()
            assert await answer(llm) and time.monotonic() - began >= 0.6
            server.refusals = [services.refusal("Slow down.", 429, **{"Retry-After": "3600"})]
            with pytest.raises(NamedError, match="429"):
                await answer(llm)


async def test_an_idle_server_is_watched_without_a_request_that_would_wake_it(monkeypatch):
    monkeypatch.setattr(remote, "IDLE_AFTER_S", 0)
    with services.OpenAi() as server:
        async with started("llm", options(server)) as llm:
            server.failures = [503]
            assert await llm.remote.is_up("/models") and server.failures
            server.stop()
            assert not await llm.remote.is_up("/models")


class Echoing(MockServer):
    base = "/v1"

    def routes(self):
        async def transcribe(request):
            async with request.form() as form:
                return JSONResponse({"text": form.get("prompt", "")})

        return [Route("/v1/audio/transcriptions", transcribe, methods=["POST"])]


async def test_hotwords_that_are_read_back_on_noise_are_no_turn():
    with Echoing() as server:
        async with started("asr", options(server)) as asr:
            heard = await asr.transcribe(TONE, Hints("en", ("ale", "mead")), Ticket("a"))
    assert heard.text == ""
