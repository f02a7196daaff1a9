"""`/v1/realtime` through OpenAI's own SDK."""

import base64
import json
import random

import numpy as np
import openai
import pytest
import websockets
from openai.types.realtime import ClientSecretCreateResponse

from agent.audio.pcm import decode, encode
from agent.errors import NamedError
from tests.support import malformed
from tests.support.realtime import (
    EVENT,
    KEY,
    PUSH_TO_TALK,
    SELL,
    STORY,
    WEATHER,
    fake,
    heard,
    realtime,
)


async def test_a_spoken_conversation_with_a_function_call_and_a_barge_in(real_server, recording):
    def line(text):
        return np.pad(recording(text).at_rate(24_000), (4800, 48_000))

    async with realtime(real_server) as client:
        # In the tool's own words, since the tests' model is too small to write a call.
        voice = {"output": {"voice": "match"}}
        await client.update(tools=[WEATHER], tool_choice="required", audio=voice)
        await client.speak(line("Get the weather for Paris."), live=True)
        (call,) = (await client.until("response.done"))["response"]["output"]
        assert (call["name"], json.loads(call["arguments"])) == (
            "get_weather_for",
            {"city": "Paris"},
        )
        await client.update(tool_choice="none")
        output = {"type": "function_call_output", "call_id": call["call_id"], "output": "Sunny."}
        await client.send("conversation.item.create", item=output)
        assert (await client.respond())["output"][0]["content"][0]["transcript"]

        await client.add("Tell me a long story about the history of Rome.")
        await client.send("response.create")
        playing = await client.until("response.output_audio.delta")
        await client.speak(line("Stop, thank you.")[7200 - 2400 :])
        await client.until("input_audio_buffer.speech_started")
        cancelled = (await client.until("response.done"))["response"]
        assert cancelled["status_details"] == {"type": "cancelled", "reason": "turn_detected"}
        place = {"item_id": playing["item_id"], "content_index": 0}
        await client.send("conversation.item.truncate", **place, audio_end_ms=100)
        assert (await client.until("response.done"))["response"]["status"] == "completed"
    assert "stop" in heard(client)[-1].lower() and "conversation.item.truncated" in client.kinds()


@pytest.mark.parametrize(("name", "encoding"), [("pcmu", "mulaw"), ("pcma", "alaw")])
async def test_a_telephone_call_with_push_to_talk(real_server, recording, name, encoding):
    phone = {"format": {"type": f"audio/{name}"}}
    async with realtime(real_server) as client:
        await client.update(audio={"input": phone | {"turn_detection": None}, "output": phone})
        await client.speak(recording("Good evening to you.").at_rate(8000), encoding, 8000)
        await client.send("input_audio_buffer.commit")
        await client.respond()
    assert "good evening" in heard(client)[0].lower()
    deltas = [e["delta"] for e in client.events if e["type"] == "response.output_audio.delta"]
    sound = decode(b"".join(map(base64.b64decode, deltas)), encoding)
    assert np.abs(sound).max() > 0.1 and np.median(np.abs(sound)) < 0.1


async def test_a_turn_gives_its_events_in_order(server):
    async with realtime(server.url) as client:
        await client.speak(fake("hello", then_s=2.5))
        done = (await client.until("response.done"))["response"]
    assert [kind.replace("conversation.", "") for kind in client.kinds()] == [
        "session.created",
        "input_audio_buffer.speech_started",
        "input_audio_buffer.speech_stopped",
        "input_audio_buffer.committed",
        "item.added",
        "item.done",
        "item.input_audio_transcription.delta",
        "item.input_audio_transcription.completed",
        "response.created",
        "response.output_item.added",
        "response.content_part.added",
        "response.output_audio_transcript.delta",
        "response.output_audio.delta",
        "response.output_audio.done",
        "response.output_audio_transcript.done",
        "response.content_part.done",
        "response.output_item.done",
        "response.done",
    ]
    assert "hello" in done["output"][0]["content"][0]["transcript"]


async def test_a_commit_alone_starts_no_response(server):
    async with realtime(server.url) as client:
        session = await client.update(audio=PUSH_TO_TALK, output_modalities=["text"])
        assert session["audio"]["input"]["turn_detection"] is None
        await client.send("input_audio_buffer.commit", event_id="mine")
        error = (await client.until("error"))["error"]
        assert (error["code"], error["event_id"]) == ("input_audio_buffer_commit_empty", "mine")
        await client.speak(fake("one"))
        await client.send("input_audio_buffer.commit")
        await client.until("input_audio_buffer.committed")
        await client.speak(fake("stew"))
        await client.send("input_audio_buffer.clear")
        await client.until("input_audio_buffer.cleared")
        assert not server.llm.prompts
        response = await client.respond(metadata={"client_event_id": "7"})
    assert response["metadata"] == {"client_event_id": "7"} and len(server.said()) == 1
    assert response["output"][0]["content"][0]["type"] == "output_text"
    assert "stew" not in server.said()[0] and "response.output_audio.delta" not in client.kinds()


async def test_cancel_truncate_insert_and_delete_change_what_the_model_reads(server):
    async with realtime(server.url) as client:
        await client.send("response.cancel")
        assert (await client.until("error"))["error"]["code"] == "response_cancel_not_active"
        server.llm.answer = {"reply": STORY}
        gone = await client.add("Forget this.")
        await client.add("Tell.")
        story = (await client.respond())["output"][0]["id"]
        for ms in (10**9, 1200):
            place = {"item_id": story, "content_index": 0}
            await client.send("conversation.item.truncate", **place, audio_end_ms=ms)
            await client.until("conversation.item.truncated")
        await client.send("conversation.item.delete", item_id=gone)
        await client.add("First.", previous_item_id="root")
        await client.add("More.")
        for _ in range(2):
            await client.send("response.create")
        assert "already_has_active" in (await client.until("error"))["error"]["code"]
        await client.until("response.output_audio.delta")
        await client.send("response.cancel")
        cancelled = (await client.until("response.done"))["response"]
    assert cancelled["status_details"]["reason"] == "client_cancelled"
    assert server.said() == ["First.\nTell.", '{"reply": "Once there was a miller."}', "More."]


async def test_a_cough_over_a_response_is_never_told(server):
    async with realtime(server.url) as client:
        server.llm.answer = {"reply": "Once there was a miller."}
        await client.send("response.create")
        await client.until("response.output_audio.delta")
        await client.speak(fake("cough", then_s=2))
        assert (await client.until("response.done"))["response"]["status"] == "completed"
    assert "input_audio_buffer.speech_started" not in client.kinds()


@pytest.mark.parametrize(
    ("session", "named"),
    [
        ({"prompt": {"id": "pmpt_1"}}, "session.prompt"),
        ({"tools": [{"type": "mcp", "server_label": "x"}]}, "'mcp'"),
        ({"audio": {"output": {"voice": "nobody"}}}, "nobody"),
        ({"audio": {"input": {"format": {"type": "audio/pcm", "rate": 16_000}}}}, "format.rate"),
        ({"tools": [SELL | {"parameters": {"type": "array"}}]}, "tools.sell.parameters"),
        ({"input_audio_format": "g711_ulaw"}, "session.input_audio_format"),
    ],
)
async def test_an_unsupported_option_is_named_and_changes_nothing(server, session, named):
    async with realtime(server.url) as client:
        await client.send("session.update", session=session | {"instructions": "New."})
        assert named in (await client.until("error"))["error"]["message"]
        assert await client.update() == client.session


async def test_a_client_secret_carries_its_session_into_a_browser(server):
    session = {"type": "realtime", "instructions": "x" * 12_000, "tools": [SELL]}
    async with openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key=KEY) as sdk:
        raw = await sdk.realtime.client_secrets.with_raw_response.create(session=session)
    secret = ClientSecretCreateResponse.model_validate_json(raw.text)
    offered = ["realtime", f"openai-insecure-api-key.{secret.value}"]
    url = server.talk_url.replace("talk", "realtime")
    async with websockets.connect(url, subprotocols=offered) as socket:
        created = json.loads(await socket.recv())
    assert socket.subprotocol == "realtime" and secret.value.startswith("ek_")
    assert created["session"]["instructions"] == session["instructions"]


async def test_live_state_and_voice_events_come_only_when_asked_for(server):
    tool = SELL | {"parameters": {"properties": {"item": {"enum_from": "$.stock[*]"}}}}
    async with realtime(server.url) as client:
        await client.send("antiphon.state.set", state={})
        await client.until("error")
    async with realtime(server.url, extra_query={"extensions": "1"}) as client:
        await client.update(tools=[tool], audio={"output": {"voice": "match"}})
        await client.send("antiphon.state.set", state={"stock": ["cider"]})
        server.llm.answer = {"reply": "Yes."}
        await client.speak(fake("hello", then_s=2.5))
        await client.until("response.done")
    assert "cider" in str(server.llm.readings[-1])
    assert {"antiphon.voice.matched", "antiphon.reply.timing"} <= set(client.kinds())


async def test_malformed_events_get_valid_answers(server, caplog):
    message = {
        "type": "message",
        "role": "user",
        "id": "a",
        "content": [{"type": "input_text", "text": "hi"}],
    }
    audio = {
        "input": {"turn_detection": {"type": "semantic_vad", "eagerness": "low"}},
        "output": {"voice": "ash"},
    }
    examples = [
        {
            "type": "session.update",
            "session": {"tools": [SELL], "tool_choice": "auto", "audio": audio},
        },
        {"type": "session.update", "session": {"audio": PUSH_TO_TALK}},
        {"type": "input_audio_buffer.append", "audio": "AAAA" * 400},
        {"type": "input_audio_buffer.commit", "event_id": "x"},
        {"type": "conversation.item.create", "item": message, "previous_item_id": "root"},
        {
            "type": "conversation.item.create",
            "item": {"type": "function_call", "name": "sell", "arguments": "{}", "call_id": "c"},
        },
        {
            "type": "conversation.item.create",
            "item": {"type": "function_call_output", "call_id": "c", "output": ""},
        },
        {"type": "conversation.item.delete", "item_id": "a", "event_id": "x"},
        {"type": "conversation.item.truncate", "item_id": "a", "audio_end_ms": 1},
        {
            "type": "response.create",
            "response": {"metadata": {"a": "b"}, "tools": []},
            "event_id": "x",
        },
        {"type": "response.cancel", "event_id": "x"},
    ]
    url, key = server.talk_url.replace("talk", "realtime"), {"Authorization": f"Bearer {KEY}"}
    async with websockets.connect(url, additional_headers=key, max_queue=None) as socket:
        for frame in malformed.frames(random.Random(0), examples, 2000):
            await socket.send(frame)
        await socket.send('{"type": "input_audio_buffer.clear"}')
        while EVENT.validate_json(await socket.recv()).type != "input_audio_buffer.cleared":
            pass
    assert "Traceback" not in caplog.text


async def test_only_an_append_may_be_longer_than_other_messages(server):
    async with realtime(server.url) as client:
        await client.update(audio=PUSH_TO_TALK)
        audio = base64.b64encode(encode(np.pad(fake("hello"), (40 * 24_000, 0)), "pcm16")).decode()
        assert len(audio) > 2 << 20
        await client.send("input_audio_buffer.append", audio=audio)
        await client.send("input_audio_buffer.commit")
        await client.until("conversation.item.input_audio_transcription.completed")
        assert "hello" in heard(client)[0]
        await client.send("input_audio_buffer.append", audio="AAAA", more=[0] * (1 << 20))
        assert (await client.until("error"))["error"]["code"] == "message_too_large"
        with pytest.raises(websockets.ConnectionClosed) as closed:
            await client.connection.recv_bytes()
    assert closed.value.rcvd.code == 1009


async def test_what_only_tunes_or_observes_is_accepted_and_ignored(server):
    hearing = {"noise_reduction": {"type": "near_field"}, "transcription": {"language": ""}}
    tool = WEATHER | {"strict": True, "description": "Long. " * 400}
    tool["parameters"] = WEATHER["parameters"] | {"x_order": 1, "propertyNames": {"maxLength": 9}}
    async with realtime(server.url) as client:
        shown = await client.update(
            tracing="auto",
            truncation={"type": "retention_ratio", "retention_ratio": 0.8},
            max_output_tokens=50,
            include=["item.input_audio_transcription.logprobs"],
            audio={"input": hearing, "output": {"speed": 1.2}},
            instructions="Be kind. " * 3000,
            tools=[tool],
        )
    assert shown["tools"][0]["name"] == WEATHER["name"] and "tracing" not in shown


async def test_a_failed_reply_is_told_only_in_its_response(server):
    async with realtime(server.url) as client:
        server.llm.failure = NamedError("engine_unreachable", "It is down.")
        await client.add("Hello")
        response = await client.respond()
        await client.update()
    assert response["status"] == "failed" and "error" not in client.kinds()
    assert response["status_details"]["error"]["code"] == "engine_unreachable"


async def test_a_cancel_that_crosses_a_barge_in_is_no_error(server):
    async with realtime(server.url) as client:
        server.llm.answer = {"reply": STORY}
        await client.add("Tell a story.")
        await client.send("response.create")
        await client.until("response.output_audio.delta")
        await client.speak(fake("stop please", then_s=0.2))
        response = (await client.until("response.done"))["response"]
        await client.send("response.cancel")
        await client.send("response.cancel", response_id=response["id"])
        await client.update()
    assert response["status"] == "cancelled" and "error" not in client.kinds()


@pytest.mark.parametrize("threshold", [0, 1])
@pytest.mark.slow
async def test_keywords_languages_and_any_threshold_reach_the_engines(server, threshold):
    transcription = {"keywords": ["Ysmerelle"], "languages": ["de"]}
    detection = {"type": "server_vad", "threshold": threshold}
    async with realtime(server.url) as client:
        heard = {"transcription": transcription, "turn_detection": detection}
        await client.update(audio={"input": heard})
        await client.speak(fake("hello", then_s=2.5))
        await client.until("conversation.item.input_audio_transcription.completed")
    hints = server.service.stack.asr.hints[-1]
    assert hints.language == "de" and "Ysmerelle" in hints.hotwords
