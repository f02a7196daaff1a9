"""Dropped calls, restarts and save files, over real sockets on fake engines."""

import asyncio
import base64
import json
import random
import sqlite3
import zlib
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import pytest
import websockets
from hypothesis import given
from hypothesis import strategies as st

import antiphon
from agent.errors import NamedError
from sessions.persistence import export
from sessions.persistence.db.calls import hash_of
from sessions.persistence.db.database import FILE_NAME
from tests.support.fakes import fake_stack, speech
from tests.support.line import PLAIN, SELL_ALE, SHOP
from tests.support.servers import app_server, eventually, fake_process, free_port

WAITING_SHOP = SHOP | {"actions": {"sell": SHOP["actions"]["sell"] | {"needs_result": True}}}
FIXTURES = Path(__file__).parents[2] / "stored"


@pytest.fixture
async def server(tmp_path):
    async with app_server(await fake_stack(), data_dir=tmp_path) as server:
        server.llm = server.service.stack.llm
        server.llm.answer = lambda heard: SELL_ALE if heard == "ale" else {"reply": "Yes."}
        server.prompt = lambda: "\n".join(message.content for message in server.llm.prompts[-1])
        yield server


class Wire:
    """A client that does nothing by itself."""

    def __init__(self, socket):
        self.socket, self.events, self.audio = socket, [], b""

    async def send(self, type, **fields):
        await self.socket.send(json.dumps({"type": type, **fields}))

    async def until(self, type):
        while True:
            if isinstance(frame := await self.socket.recv(), bytes):
                self.audio += frame
                continue
            self.events.append(json.loads(frame))
            if self.events[-1]["type"] == type:
                return self.events[-1]

    def resume(self, seq=None):
        seq = self.events[-1]["seq"] if seq is None else seq
        return {"token": self.events[0]["resume_token"], "seq": seq}


@asynccontextmanager
async def wire(server, **start):
    async with websockets.connect(server.talk_url, max_queue=None) as socket:
        call = Wire(socket)
        await call.send("session.start", **start)
        call.ready = await call.until("session.ready")
        yield call


@pytest.mark.parametrize("half_open", [False, True])
async def test_a_call_cut_mid_reply_keeps_its_history_state_and_voice(server, half_open):
    start = {"agent": SHOP, "state": {"gold": 3}, "turn_detection": "manual"}
    async with wire(server, **start) as old:
        await old.socket.send(speech("thanks no more no thanks"))
        await old.send("turn.commit")
        await old.until("reply.done")
        await old.send("text", text="ale")
        before = await old.until("reply.started")
        action = await old.until("action")
        if not half_open:
            old.socket.transport.abort()
        async with wire(server, resume=old.resume(before["seq"])) as new:
            assert new.ready["resumed"] and new.ready["session_id"] == old.ready["session_id"]
            assert await new.until("action") == action
            done = await new.until("reply.done")
            assert (done["reply_id"], done["status"]) == (before["reply_id"], "interrupted")
            assert len(new.events) == 1 + new.ready["missed"] and not new.audio
            await new.send("text", text="hello")
            assert (await new.until("reply.started"))["voice"] == before["voice"] == "high"
        if half_open:
            assert (await old.until("error"))["code"] == "superseded"
    numbers = [before["seq"], *(event["seq"] for event in new.events)]
    assert numbers == sorted(set(numbers))
    assert all(part in server.prompt() for part in ("no more", "sell item ale", '"gold": 3'))


async def test_a_turn_that_had_no_reply_yet_is_answered_once_from_the_clients_state(server):
    async with wire(server, agent=SHOP, state={"gold": 3}) as old:
        server.llm.delay = 60
        await old.send("text", text="ale", ref=1)
        await old.until("transcript")
    server.llm.delay = 0
    async with wire(server, resume=old.resume(), state={"gold": 9}, audio_out=None) as new:
        await new.until("reply.done")
    kinds = [event["type"] for event in new.events]
    assert kinds == ["session.ready", "reply.started", "action", *["reply.text"] * 2, "reply.done"]
    assert new.events[1]["ref"] == 1 and new.events[2]["state_version"] == 1
    assert new.ready["state"] == {"gold": 9}


async def test_an_open_action_takes_its_result_after_a_resume_and_only_once(server):
    async with wire(server, agent=WAITING_SHOP, state={"gold": 3}, audio_out=None) as old:
        await old.send("text", text="ale")
        action = await old.until("action")
        await old.until("reply.done")
    async with wire(server, resume=old.resume()) as new:
        for gold in (2, 1):
            await new.send("action.result", id=action["id"], patch={"gold": gold})
        await new.until("reply.done")
    assert "sell succeeded" in server.prompt() and "gold is 2" in server.prompt()


async def test_an_ended_expired_or_unknown_call_begins_anew_and_leaves_nothing(tmp_path):
    async with app_server(await fake_stack(), data_dir=tmp_path, resume_window_s=0.3) as server:
        for ending in ("session.end", "ping"):
            async with wire(server, agent=PLAIN, audio_out=None) as old:
                await old.send("text", text="swordfish")
                await old.until("reply.done")
                await old.send(ending)
            await eventually(
                lambda: not any(b"swordfish" in f.read_bytes() for f in tmp_path.iterdir())
            )
            async with wire(server, resume=old.resume()) as new:
                assert not new.ready["resumed"]


async def test_no_action_is_sent_that_could_not_be_stored(server, tmp_path):
    async with wire(server, agent=SHOP) as call:
        server.llm.delay = 0.02
        await call.send("text", text="ale")
        await call.until("transcript")
        with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
            database.execute("DROP TABLE calls")
        assert (await call.until("error"))["code"] == "storage_failed"
        await call.socket.wait_closed()
    assert call.socket.close_code == 1013 and "action" not in [e["type"] for e in call.events]


@pytest.mark.slow
async def test_sigterm_finishes_the_reply_and_the_client_resumes_after_the_restart(tmp_path):
    port = free_port()
    with fake_process(tmp_path, port=port) as first:
        async with (
            wire(first, agent=PLAIN) as plain,
            antiphon.connect(first.url, agent=PLAIN) as call,
        ):
            await call.send("state.patch", patch={"gold": 7})
            await plain.send("text", text="a long enough sentence")
            await plain.until("reply.text")
            first.terminate()
            assert (await plain.until("reply.done"))["status"] == "completed"
            await plain.socket.wait_closed()
            assert plain.socket.close_code == 1012 and await asyncio.to_thread(first.wait) == 0
            asking = asyncio.create_task(call.ask("hello"))
            with fake_process(tmp_path, port=port):
                assert (await asking).text == "You said hello."
                assert call.ready["resumed"] and call.ready["state"] == {"gold": 7}


async def test_the_client_loses_and_repeats_nothing_however_it_is_cut(server):
    chance, actions = random.Random(0), []
    async with antiphon.connect(server.url, agent=SHOP, audio_out=None) as call:
        for _ in range(25):
            cut = asyncio.get_running_loop().call_later
            cut(chance.uniform(0, 0.012), call._link._socket.transport.abort)
            actions += (await call.ask("ale")).actions
            await call.send("action.result", id=actions[-1]["id"])
        await call.ask("hello")
    assert len(actions) == len({action["id"] for action in actions}) == 25
    lines = server.prompt().splitlines()
    assert lines.count('(Earlier they said: "ale")') == 25
    assert lines.count("(You did this: sell item ale)") == 25


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.slow
async def test_a_long_conversation_goes_through_a_save_file(server, joined):
    said = [random.Random(n).randbytes(900).hex() for n in range(30)]
    async with wire(server, agent=SHOP, audio_out=None) as call:
        for text in said:
            await call.send("text", text=text)
            await call.until("reply.done")
        await call.send("session.export")
        parts = [await call.until("session.exported")]
        parts += [await call.until("session.exported") for _ in range(parts[0]["parts"] - 1)]
    assert len(parts) > 2 and max(len(json.dumps(part)) for part in parts) < 16_384
    data = [part["data"] for part in parts]
    async with wire(server, agent=SHOP, audio_out=None) as call:
        await call.send("session.import", data=data[1])
        assert (await call.until("error"))["code"] == "bad_import"
        for each in ["".join(data)] if joined else data:
            await call.send("session.import", data=each)
        await call.until("session.imported")
        await call.send("text", text="hello")
        await call.until("reply.done")
    assert all(text in server.prompt() for text in said)


def packed(data):
    text = base64.urlsafe_b64encode(zlib.compress(data)).decode()
    return f"antiphon1:1/1:{text};"


@given(st.text() | st.binary().map(packed) | st.from_regex(export._PART, fullmatch=True))
def test_any_import_is_waited_on_or_refused(data):
    with suppress(NamedError):
        assert export.Importer().feed(data) is None


def test_an_import_that_inflates_without_end_is_refused():
    with pytest.raises(NamedError, match="too large"):
        export.Importer().feed(packed(b" " * 8_000_000))


async def test_what_format_1_stored_still_opens(server, tmp_path):
    snapshot = (FIXTURES / "call-1.json").read_bytes()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.execute("INSERT INTO calls VALUES (?, 0, 1e12, ?, '')", (hash_of("old"), snapshot))
    async with wire(server, resume={"token": "old", "seq": 0}) as resumed:
        assert (await resumed.until("action"))["args"] == {"item": "ale"}
        await resumed.send("text", text="hello")
        await resumed.until("reply.started")
    assert "One ale, coming up." in server.prompt()
    async with wire(server, agent=SHOP) as call:
        await call.send("session.import", data=(FIXTURES / "export-1.txt").read_text())
        await call.send("text", text="hello")
        await call.until("reply.started")
    assert "One ale, coming up." in server.prompt()


async def test_waiting_events_are_spoken_after_a_resume_or_said_to_have_expired(server):
    async with wire(server, agent=PLAIN) as old:
        await old.send("event", text="A long line, and it is cut by the drop.", mode="say")
        await old.until("reply.started")
        await old.send("event", text="Too late.", mode="say", ref="brief", expires_ms=500)
        await old.send("event", text="Last orders!", mode="say", ref="kept")
        await old.send("ping")
        await old.until("pong")
    await asyncio.sleep(0.6)
    async with asyncio.timeout(20), wire(server, resume=old.resume(), audio_out=None) as new:
        assert (await new.until("error"))["ref"] == "brief"
        assert (await new.until("reply.started"))["ref"] == "kept"
        assert (await new.until("reply.done"))["text"] == "Last orders!"


@pytest.mark.parametrize(
    "broken",
    [
        "sessions.listening.transcriber.Transcriber.announce",
        "sessions.replying.playback.Playback.begin_clause",
        "sessions.listening.turn_detector.TurnDetector.tick",
    ],
)
@pytest.mark.slow
async def test_a_task_or_timer_that_fails_ends_its_call_and_says_so(server, monkeypatch, broken):
    monkeypatch.setattr(broken, lambda *_: 1 / 0)
    async with asyncio.timeout(20), wire(server, agent=SHOP) as call:
        await call.socket.send(speech("hello"))
        error = await call.until("error")
        await call.socket.wait_closed()
    assert (error["code"], error["fatal"], call.socket.close_code) == ("internal_error", True, 1011)
