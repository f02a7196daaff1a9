"""The wire, over a real socket, on fake engines."""

import asyncio
import json

import httpx
import msgpack
import pytest
import websockets
from hypothesis import given
from hypothesis import strategies as st

import antiphon
from agent.errors import NamedError
from sessions.protocol.commands import BY_TYPE
from sessions.protocol.events import Error
from tests.support.fakes import fake_stack, speech
from tests.support.line import PLAIN
from tests.support.servers import app_server, eventually
from web.sockets.dialects import Json, Msgpack, parse_command, ref_of

START = json.dumps({"type": "session.start", "agent": PLAIN, "turn_detection": "manual"})


@pytest.fixture
async def server():
    settings = {"allowed_origins": "https://game.example/", "max_sessions": 3}
    async with app_server(await fake_stack(), **settings) as server:
        yield server


async def exchange(socket, frame):
    await socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))
    return json.loads(await socket.recv())


async def test_a_json_call_takes_audio_in_odd_pieces(server):
    async with websockets.connect(server.talk_url) as socket:
        events, audio = [await exchange(socket, START)], b""
        data = speech("hello")
        for start in range(0, len(data), 333):
            await socket.send(data[start : start + 333])
        await socket.send('{"type": "turn.commit"}')
        while events[-1]["type"] != "reply.done":
            frame = await socket.recv()
            if isinstance(frame, bytes):
                audio += frame
            else:
                events.append(json.loads(frame))
        await socket.send('{"type": "session.end"}')
        await socket.wait_closed()
    assert events[0]["audio_out"] == {"rate": 24_000, "format": "pcm16"}
    assert events[-1]["text"] == "You said hello." and len(audio) == 15 * 2400
    numbers = [event["seq"] for event in events]
    assert numbers == sorted(set(numbers)) and socket.close_code == 1000


@pytest.mark.parametrize(
    ("frame", "code", "cause"),
    [
        ("{nope", "bad_json", "line 1"),
        ("[" * 100_000, "bad_json", "recursion"),
        ('{"type": "text", "text": "\\ud800"}', "bad_json", "JSON"),
        ("[1]", "bad_message", "object"),
        ({"type": ["text"]}, "bad_message", "type"),
        ({"type": "dance" * 9000}, "unknown_type", "dance"),
        ({"type": "text", "text": " "}, "bad_message", "text"),
        ({"type": "text", "text": "a" * 2001}, "bad_message", "2000"),
        ({"type": "state.set", "state": [1]}, "bad_message", "state"),
        ('{"type": "state.set", "state": {"a": 1e999}}', "bad_message", "state"),
        ({"type": "state.set", "state": json.loads('{"a":' * 40 + "1" + "}" * 40)}, None, "deep"),
        ({"type": "audio", "data": "text"}, "bad_message", "data"),
        ({"type": "turn.commit"}, "empty_turn", "audio"),
        (START, "already_started", "session"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_bad_message_is_named_and_the_call_goes_on(server, frame, code, cause):
    async with websockets.connect(server.talk_url, max_size=16_384) as socket:
        await exchange(socket, START)
        error = await exchange(socket, frame)
        assert (error["code"], error["fatal"]) == (code or "bad_message", False)
        assert cause in error["message"]
        assert (await exchange(socket, {"type": "ping", "ref": 1}))["type"] == "pong"


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"audio_in": {"rate": 5}}, "bad_message", "audio_in.rate"),
        ({"audio_out": {"format": "mp3"}}, "bad_message", "mulaw"),
        ({"language": "Elvish-ish"}, "bad_message", "not a language"),
        ({"language": "fr"}, "unsupported", "fr"),
        ({"agent": "../etc"}, "unknown_agent", "tavern"),
        ({"agent": {}}, "invalid_agent", "instructions"),
        (
            {"agent": PLAIN | {"actions": {"a": {"parameters": {"required": 3}}}}},
            "invalid_agent",
            "actions.a.parameters",
        ),
        ({"voice": "nobody"}, "unknown_voice", "high"),
    ],
)
async def test_a_bad_start_can_be_corrected(server, fields, code, cause):
    async with websockets.connect(server.talk_url) as socket:
        assert (await exchange(socket, b"\0\0"))["code"] == "not_started"
        error = await exchange(socket, {"type": "session.start", "ref": "r", **fields})
        assert (error["code"], error["ref"]) == (code, "r") and cause in error["message"]
        assert (await exchange(socket, START))["type"] == "session.ready"


async def test_broken_msgpack_is_named(server):
    async with websockets.connect(server.talk_url, subprotocols=["antiphon.msgpack"]) as socket:
        for frame in (b"\xc1", b"\x81\x01\x01", b"\xdd\xff\xff\xff\xff", b"\x91" * 9999, "{}"):
            await socket.send(frame)
            assert msgpack.unpackb(await socket.recv())["code"] == "bad_msgpack"


async def test_an_oversized_message_closes_with_1009(server):
    async with websockets.connect(server.talk_url) as socket:
        with pytest.raises(websockets.ConnectionClosed):
            await exchange(socket, bytes(2**20 + 1))
    assert socket.close_code == 1009


@pytest.mark.parametrize(
    "origin", ["https://evil.example", "null", "http://127.0.0.1:1", "https://game.example.evil"]
)
async def test_a_foreign_page_is_refused(server, origin):
    async with websockets.connect(server.talk_url, origin=origin) as socket:
        error = json.loads(await socket.recv())
        await socket.wait_closed()
    assert (error["code"], error["fatal"], socket.close_code) == ("origin_not_allowed", True, 1008)


async def test_own_and_listed_origins_are_allowed(server):
    for origin in (server.url, "https://game.example"):
        async with websockets.connect(server.talk_url, origin=origin) as socket:
            assert (await exchange(socket, START))["type"] == "session.ready"
    async with httpx.AsyncClient(base_url=server.url) as http:
        for origin, allowed in (("https://game.example", True), ("https://evil.example", False)):
            response = await http.get("/static/antiphon.js", headers={"Origin": origin})
            assert ("access-control-allow-origin" in response.headers) == allowed


async def test_a_full_server_refuses_with_1013(server):
    connect = lambda: antiphon.connect(server.url)  # noqa: E731
    async with connect(), connect(), connect(), websockets.connect(server.talk_url) as socket:
        assert (await exchange(socket, START))["code"] == "server_full"
        await socket.wait_closed()
        assert socket.close_code == 1013


async def test_a_loading_server_is_alive_but_not_ready():
    async with app_server(None) as server, httpx.AsyncClient(base_url=server.url) as http:
        assert (await http.get("/health")).status_code == 200
        assert (await http.get("/ready")).status_code == 503
        with pytest.raises(antiphon.CallError, match="still loading"):
            async with antiphon.connect(server.url):
                pass
        with pytest.raises(websockets.InvalidStatus, match="503"):
            await websockets.connect(server.talk_url)


async def test_a_socket_that_never_starts_is_closed():
    async with (
        app_server(await fake_stack(), start_timeout_s=0.05) as server,
        websockets.connect(server.talk_url) as socket,
    ):
        assert json.loads(await socket.recv())["code"] == "start_timeout"


async def test_a_caller_who_vanishes_mid_reply_is_not_noticed_by_another(server):
    model = server.service.stack.llm
    model.delay = 0.02
    async with antiphon.connect(server.url, agent=PLAIN, audio_out=None) as neighbour:
        socket = await websockets.connect(server.talk_url)
        await exchange(socket, START)
        await socket.send(json.dumps({"type": "text", "text": "Secret words. " * 25}))
        while not isinstance(await socket.recv(), bytes):
            pass
        socket.transport.abort()
        await eventually(lambda: len(server.service.registry) == 1)
        await asyncio.sleep(0.01)
        assert model.running == 0
        assert (await neighbour.ask("mine")).text == "You said mine."


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats()
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
names = st.sampled_from(sorted({name for kind in BY_TYPE.values() for name in kind.model_fields}))
messages = st.builds(
    lambda kind, fields: msgpack.packb({"type": kind} | fields),
    st.sampled_from(sorted(BY_TYPE)),
    st.dictionaries(names, values, max_size=4),
)


@given(st.sampled_from([Json(), Msgpack()]), messages | st.binary() | st.text())
def test_any_frame_is_a_command_or_an_error_that_can_be_sent(dialect, frame):
    fields = {}
    try:
        fields = dialect.decode(frame)
        assert parse_command(fields).type == fields["type"]
    except NamedError as error:
        assert len(dialect.encode(1, Error.of(error, ref_of(fields)))) < 4000
