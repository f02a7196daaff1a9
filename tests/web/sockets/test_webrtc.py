"""`/v1/realtime/calls`, with aiortc as the client and OpenAI's SDK for the requests."""

import asyncio
import json
import re
import socket
from contextlib import asynccontextmanager

import httpx
import numpy as np
import openai
import pytest

from agent.audio.pcm import encode
from agent.engines.base import Transcript
from benchmarks.peer import PeerCaller
from tests.support.fakes import FakeUtterance, fake_stack
from tests.support.line import SELL_ALE
from tests.support.realtime import EVENT, KEY, SELL, STORY
from tests.support.servers import app_server, eventually
from web.settings import Settings
from web.sockets.realtime import peer

PATH = "/v1/realtime/calls"


@pytest.fixture
async def server(monkeypatch):
    async def hear(*_):  # the fake hears levels, which Opus does not keep
        return Transcript("stop, one ale please", "en")

    monkeypatch.setattr(FakeUtterance, "final", hear)
    monkeypatch.setattr(FakeUtterance, "partial", hear)
    stack = await fake_stack()
    async with (
        app_server(stack, api_key=KEY, max_sessions=2) as server,
        httpx.AsyncClient(base_url=server.url, headers=bearer(KEY)) as server.http,
        openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key=KEY) as server.sdk,
    ):
        server.llm = stack.llm
        yield server


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def tone(seconds):
    return encode(np.float32(0.3 * np.sin(np.arange(int(24_000 * seconds)) / 12)), "pcm16")


@pytest.fixture
async def offer():
    caller = PeerCaller()
    yield await caller.offer()
    await caller.peer.close()


@asynccontextmanager
async def calling(server, **session):
    caller = PeerCaller()
    more = {"session": {"type": "realtime", **session}} if session else {}
    made = await server.sdk.realtime.calls.create(sdp=await caller.offer(), **more)
    assert made.response.status_code == 201
    caller.id, caller.answer = made.response.headers["location"].split("/")[-1], made.text
    await caller.accept(made.text)
    try:
        yield caller
    finally:
        await caller.peer.close()
    for event in caller.events:
        EVENT.validate_python(event)


async def test_a_spoken_turn_calls_a_function_and_is_answered_on_the_track(server):
    async with calling(server, tools=[SELL]) as caller:
        server.llm.answer = SELL_ALE
        await caller.play(tone(0.8))
        call = await caller.until("response.function_call_arguments.done")
        await caller.until("response.done")
        server.llm.answer = {"kind": "nothing", "reply": "Here it is."}
        item = {"type": "function_call_output", "call_id": call["call_id"], "output": "poured"}
        caller.send("conversation.item.create", item=item)
        caller.send("response.create")
        stopped = await caller.until("output_audio_buffer.stopped")
        kinds = [each["type"] for each in caller.events]
        assert kinds[-2:] == ["response.done", "output_audio_buffer.stopped"]
        assert (await caller.until("output_audio_buffer.started"))["response_id"] == stopped[
            "response_id"
        ]
        assert call["arguments"] == '{"item": "ale"}' and "response.output_audio.delta" not in kinds
        assert len(caller.sounds) > 15
    assert set(re.findall(r"a=candidate:\S+ \d+ udp \d+ (\S+)", caller.answer)) == {"127.0.0.1"}
    await eventually(lambda: not server.service.peers and not len(server.service.registry))


@pytest.mark.parametrize("how", ["speech", "clear"])
async def test_an_interruption_stops_the_sound_and_cuts_the_history_to_what_was_played(server, how):
    async with calling(server) as caller:
        server.llm.answer = {"reply": STORY}
        caller.send("response.create")
        await caller.until("output_audio_buffer.started")
        server.llm.answer = {"reply": "Yes?"}
        await asyncio.sleep(1)
        if how == "speech":
            await caller.play(tone(0.8))
        else:
            caller.send("output_audio_buffer.clear")
        await caller.until("output_audio_buffer.cleared")
        cut = await caller.until("conversation.item.truncated")
        (said,) = (await caller.until("response.done"))["response"]["output"][0]["content"]
        assert said["transcript"].startswith("Once there") and "sea" not in said["transcript"]
        assert abs(cut["audio_end_ms"] - 50 * len(said["transcript"])) < 500
        if how == "clear":
            caller.send("response.create")
        await caller.until("response.done", 2)
        history = [each.content for each in server.llm.prompts[-1]]
        assert json.dumps({"reply": said["transcript"]}) in history


async def test_only_the_key_or_its_own_token_hangs_a_call_up(server, offer):
    tokens = [(await server.sdk.realtime.client_secrets.create()).value for _ in range(2)]
    made = await server.http.post(PATH, content=offer, headers=bearer(tokens[0]))
    hang_up = f"{made.headers['location']}/hangup"
    answers = [await server.http.post(hang_up, headers=bearer(t)) for t in (*tokens[::-1], KEY)]
    assert [each.status_code for each in answers] == [404, 200, 404]
    async with calling(server) as caller:
        await server.sdk.realtime.calls.hangup(caller.id)
        await eventually(lambda: caller.peer.connectionState == "closed")
    assert not len(server.service.registry)


async def test_keys_grants_origins_and_admission_hold(server, offer):
    plain = (await server.http.post("/v1/tokens")).json()["token"]
    headers = [bearer("wrong"), bearer(plain), {"Origin": "https://elsewhere.test"}, {}, {}, {}]
    answers = [await server.http.post(PATH, content=offer, headers=each) for each in headers]
    assert [each.status_code for each in answers] == [401, 403, 403, 201, 201, 429]


async def test_an_offer_that_never_connects_frees_its_place_and_is_sent_nothing(
    server, offer, monkeypatch
):
    monkeypatch.setattr(peer, "CONNECT_TIMEOUT_S", 0.5)
    with socket.socket(type=socket.SOCK_DGRAM) as named:
        named.bind(("127.0.0.1", 0))
        named.setblocking(False)
        offer = re.sub(r"127.0.0.1 \d+ typ", f"127.0.0.1 {named.getsockname()[1]} typ", offer)
        assert (await server.http.post(PATH, content=offer)).status_code == 201
        assert len(server.service.registry) == 1
        await eventually(lambda: not server.service.peers and not len(server.service.registry))
        with pytest.raises(BlockingIOError):
            named.recv(1)


@pytest.mark.parametrize(
    ("spoil", "status"),
    [
        (lambda offer: {"content": ""}, 400),
        (lambda offer: {"content": b"\xff\xfe"}, 400),
        (lambda offer: {"content": re.sub("a=ice-pwd.*\n", "", offer)}, 400),
        (lambda offer: {"content": offer.replace("m=audio ", "m=audio x")}, 400),
        (lambda offer: {"content": offer.replace("opus", "other")}, 400),
        (lambda offer: {"content": offer + "a=x\r\n" * 20_000}, 413),
        (lambda offer: {"content": offer * 2000}, 413),
        (lambda offer: {"files": {"sdp": (None, offer), "session": (None, "{")}}, 400),
        (lambda offer: {"files": {"sdp": offer, "session": '{"prompt": {}}'}}, 400),
    ],
)
async def test_a_bad_offer_is_refused_and_takes_no_place(server, offer, spoil, status):
    answer = await server.http.post(PATH, **spoil(offer))
    assert answer.status_code == status and answer.json()["error"]["message"]
    assert not server.service.peers and not len(server.service.registry)


async def test_the_public_address_is_offered_beside_the_servers_own(offer, monkeypatch):
    monkeypatch.setattr(peer, "is_loopback", lambda host: False)  # it still listens only there
    own = peer.Peer(Settings(webrtc={"public_address": "203.0.113.7"}))
    await own.take(offer)
    answer = await own.answer()
    await own.close()
    (port,) = set(re.findall(r"127.0.0.1 (\d+) typ host", answer))
    assert f"203.0.113.7 {port} typ srflx" in answer
