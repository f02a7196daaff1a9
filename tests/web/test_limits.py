"""Bad, greedy and idle clients, and a server that has run for long."""

import asyncio
import json
import random
from contextlib import suppress
from socket import SO_RCVBUF, SO_SNDBUF, SOL_SOCKET

import httpx
import msgpack
import psutil
import pytest
import websockets

import antiphon
from agent.runtime.tasks import now
from sessions.settings import Limits
from tests.sessions.persistence.test_resume import wire
from tests.support import malformed
from tests.support.fakes import fake_stack, hush, speech
from tests.support.line import PLAIN, SHOP
from tests.support.servers import app_server, eventually, fake_process
from tests.support.virtual_time import on_virtual_clock
from web.sockets.throttle import Throttle

UNTHROTTLED = {"max_messages_per_s": 1e6, "max_audio_speed": 1e6}
START = {
    "type": "session.start", "agent": SHOP, "state": {"a": 1}, "audio_in": {"rate": 8000},
    "audio_out": {"format": "mulaw"}, "language": "en", "voice": "low", "token": "t",
    "resume": {"token": "t", "seq": 1},
}  # fmt: skip
MESSAGES = [
    START,
    {"type": "audio", "data": "AA"},
    {"type": "text", "text": "hi", "ref": 1},
    {"type": "turn.commit", "ref": "a"},
    {"type": "state.set", "state": {"a": [1]}, "version": 1},
    {"type": "state.patch", "patch": {"a": {"b": None}}},
    {"type": "event", "text": "a", "mode": "say", "character": None, "expires_ms": 5},
    {"type": "character.select", "character": "x"},
    {"type": "action.result", "id": "x", "ok": True, "result": 1, "patch": {}},
    {"type": "playback", "reply_id": "x", "ms": 1},
    {"type": "voice.enroll", "name": "x", "consent": True},
    {"type": "session.import", "data": "antiphon1:1/1:AAAA;"},
]


async def pester(url, frames, closing, subprotocol=None):
    """Sends them all, then `closing`, and returns once that has been answered."""
    offered = [subprotocol] if subprotocol else None
    async with websockets.connect(url, subprotocols=offered, max_queue=None) as socket:
        for frame in [*frames, *closing]:
            await socket.send(frame)
        while "the end" not in str(await socket.recv()):
            pass


@pytest.mark.slow
async def test_ten_thousand_malformed_messages_disturb_nobody(tmp_path):
    chance = random.Random(0)
    with fake_process(tmp_path, **UNTHROTTLED) as server:
        async with antiphon.connect(server.url, agent=PLAIN, audio_out=None) as neighbour:
            for batch in range(40):
                pack, dialect = [(json.dumps, None), (msgpack.packb, "antiphon.msgpack")][batch % 2]
                frames = [
                    *malformed.frames(chance, [START], 10, pack),
                    pack(START),
                    *malformed.frames(chance, MESSAGES, 240, pack),
                ]
                closing = [pack({"type": "ping", "ref": "the end"})]
                reply, _ = await asyncio.gather(
                    neighbour.ask(f"number {batch}"),
                    pester(server.talk_url, frames, closing, dialect),
                )
                assert reply.text == f"You said number {batch}."
            assert not neighbour.ready["resumed"]


@pytest.mark.slow
async def test_many_calls_and_an_hour_of_silence_leave_the_server_level(tmp_path):
    async def short_calls(count):
        async def ten(number):
            for _ in range(count // 10):
                start = {"agent": PLAIN, "audio_out": None, "turn_detection": "manual"}
                async with wire(server, **start) as call:
                    await call.socket.send(speech("one ale please no"))
                    await call.send("turn.commit")
                    await call.until("reply.done")
                    await call.send("session.end" if number % 2 else "ping")

        await asyncio.gather(*map(ten, range(10)))

    async def level():
        def figure(name):
            lines = httpx.get(f"{server.url}/metrics").text.splitlines()
            return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))

        await eventually(lambda: figure("antiphon_sessions") == 0)
        process = psutil.Process(server.pid)
        return process.memory_info().rss >> 20, figure("antiphon_tasks"), process.num_threads()

    with fake_process(tmp_path, max_sessions=30, **UNTHROTTLED) as server:
        await short_calls(200)
        megabytes, tasks, threads = await level()
        await short_calls(300)
        async with antiphon.connect(server.url, agent=PLAIN, audio_out=None) as call:
            for _ in range(3600):
                await call.send_audio(hush(1000))
            assert (await call.ask("hello")).text == "You said hello."
            assert psutil.Process(server.pid).memory_info().rss >> 20 < megabytes + 30
        after = await level()
    print("megabytes, tasks, threads:", (megabytes, tasks, threads), "then", after)
    assert after[0] < megabytes + 30 and after[1] <= tasks + 12 and after[2] <= threads + 2


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"type": "text", "text": "x" * 11}, "at most 10 characters"),
        ({"type": "state.set", "state": {"a": "x" * 100}}, "the limit is 100"),
        ({"type": "state.patch", "patch": {"a": [[[1]]]}}, "more than 3 deep"),
        ({"type": "session.start", "audio_in": {"rate": 48_000}}, "at most 24000"),
    ],
)
async def test_limits_are_configurable(message, cause):
    limits = {
        "max_text_chars": 10,
        "max_state_bytes": 100,
        "max_nesting": 3,
        "max_sample_rate": 24_000,
    }
    async with (
        app_server(await fake_stack(), **limits) as server,
        wire(server, agent=PLAIN) as call,
    ):
        await call.send(**message)
        assert cause in (await call.until("error"))["message"]


async def test_an_idle_call_is_closed():
    async with app_server(await fake_stack(), idle_timeout_s=0.1) as server, wire(server) as call:
        assert (await call.until("error"))["code"] == "idle_timeout"


@pytest.mark.slow
async def test_a_client_that_stops_reading_is_dropped_and_can_resume():
    async with app_server(await fake_stack(), **UNTHROTTLED) as server:
        connections = server.server_state.connections
        async with wire(server, agent=PLAIN) as deaf:
            # Left to itself, the kernel may take many megabytes on the client's behalf.
            for transport in (deaf.socket.transport, *(c.transport for c in connections)):
                for buffer in (SO_RCVBUF, SO_SNDBUF):
                    transport.get_extra_info("socket").setsockopt(SOL_SOCKET, buffer, 65_536)
            deaf.socket.transport.pause_reading()
            with suppress(websockets.ConnectionClosed):
                while len(server.service.registry):
                    await deaf.send("x" * 60)
                    await asyncio.sleep(0)
            await eventually(lambda: not connections)
            deaf.socket.transport.abort()
        async with wire(server, resume=deaf.resume()) as again:
            assert again.ready["resumed"]


async def test_ready_follows_the_engines():
    stack = await fake_stack()
    answers = []
    stack.tts.is_up = lambda: asyncio.sleep(0, answers[-1] if answers else True)
    async with app_server(stack) as server, httpx.AsyncClient(base_url=server.url) as http:
        for is_up in (False, True):
            answers.append(is_up)
            await eventually(lambda is_up=is_up: bool(server.service.down) != is_up)
            answer = await http.get("/ready")
            assert (answer.status_code, answer.json().get("down")) == (
                (200, None) if is_up else (503, ["tts"])
            )


@on_virtual_clock
async def test_a_flood_is_slowed_and_a_real_microphone_is_not():
    throttle, began = Throttle(Limits()), now()
    for _ in range(500):
        await asyncio.sleep(0.02)
        throttle.charge_audio(0.02)
        await throttle.pass_message(640)
    assert now() - began == pytest.approx(10)
    for _ in range(6500):
        await throttle.pass_message(20)
    assert now() - began == pytest.approx(20, abs=0.1)


async def test_a_client_that_is_dropped_for_not_reading_is_logged_and_counted(caplog):
    caplog.set_level("INFO")
    async with app_server(await fake_stack()) as server:
        for drop in (
            lambda call: call.session.outbox.overflowed.set(),
            lambda _: next(iter(server.server_state.connections)).keepalive_timeout(),
        ):
            async with wire(server, agent=PLAIN):
                drop(*server.service.registry.calls.values())
                await eventually(lambda: not server.server_state.connections)
        counted = b'errors_total{code="slow_client"} 2.0'  # only once the call has been stored
        await eventually(lambda: counted in server.service.metrics.render())
    assert [getattr(each, "code", None) for each in caplog.records].count("slow_client") == 2
