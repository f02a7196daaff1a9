"""`engine: openai` on real programs, and on a server that ignores schemas."""

import json

import numpy as np
import pytest
from starlette.responses import StreamingResponse
from starlette.routing import Route

import antiphon
from agent.audio.pcm import RATE, decode, encode
from agent.deciding.decider import Decider
from tests.agent.engines.conftest import started
from tests.support.fakes import fake_stack
from tests.support.line import PLAIN, SHOP, dial
from tests.support.mock_http import MockServer
from tests.support.servers import command_server


async def test_a_conversation_with_all_three_roles_on_other_servers(
    llama_server, real_server, recording, tmp_path
):
    async with started("llm", llama_server) as launched:
        chat = launched.process.reached_by
        speech = {"engine": "openai", "url": f"{real_server}/v1", "model": "any"}
        llm = speech | {"url": f"{chat.url}/v1", "api_key": chat.api_key.get_secret_value()}
        (tmp_path / "config.json").write_text(
            json.dumps({"llm": llm, "asr": speech, "tts": speech})
        )
        with command_server(tmp_path, "--config", tmp_path / "config.json") as url:
            async with antiphon.connect(
                url, agent=SHOP, turn_detection="manual", trace=True
            ) as call:
                order = await call.say(
                    encode(recording("Some stew, please.").at_rate(RATE), "pcm16")
                )
                assert (await call.ask("Is it hot?")).trace["steps"]["reader"]
                assert not call.ready["notices"]
    assert [action["args"] for action in order.actions] == [{"item": "stew"}], order.transcript
    assert order.status == "completed" and order.text
    assert np.abs(decode(order.audio, "pcm16")).max() > 0.1


class Careless(MockServer):
    answer = "Hello!"

    def routes(self):
        async def chat(request):
            choice = {"delta": {"content": self.answer}, "finish_reason": "stop"}
            event = f"data:{json.dumps({'choices': [choice]})}\n\n"
            return StreamingResponse(iter([event]), media_type="text/event-stream")

        return [Route("/v1/chat/completions", chat, methods=["POST"])]


def selling(item):
    answer = {"reply": "Here.", "kind": "now", "calls": f'sell(item="{item}")'}
    return f"<think>{{hm}}</think>Sure:\n```json\n{json.dumps(answer)}\n```"


@pytest.mark.parametrize(
    ("agent", "answer", "text", "sold"),
    [
        (PLAIN, "Just words.", "Just words.", []),
        (SHOP, selling("ale"), "Here.", [{"item": "ale"}]),
        (SHOP, selling("inn"), "Here.", []),
        (SHOP, "Sold!", "", []),
    ],
)
async def test_a_server_that_ignores_the_schema_sends_no_illegal_action(agent, answer, text, sold):
    with Careless() as server:
        options = {"engine": "openai", "url": f"{server.url}/v1", "model": "any"}
        async with started("llm", options) as llm:
            assert "does not follow" in llm.notice
            stack, server.answer = await fake_stack(), answer
            stack.llm, stack.decider = llm, Decider(llm, None)
            async with dial(agent, stack=stack, audio_out=None) as line:
                assert (await line.ask("The ale or the inn, then."))["text"] == text
                assert line.values("action", "args") == sold
