"""Turn-taking on the real models, over a real socket."""

import asyncio
import json

import numpy as np
import pytest

import antiphon
from agent.audio.pcm import RATE, decode, encode
from tests.antiphon.test_conversation import BRIEF, QUESTION, run, speak_live, words
from tests.conftest import MALE


async def test_turn_boundaries_agree_at_every_rate(real_server, recording):
    async def heard_at(rate):
        start = {"agent": BRIEF, "audio_in": {"rate": rate}, "audio_out": None}
        async with antiphon.connect(real_server, **start) as call:
            samples = np.pad(recording(QUESTION).at_rate(rate), (rate, 2 * rate))
            await call.send_audio(encode(samples, "pcm16"))
            reply = await call.reply()
        assert words(reply.transcript) == words(QUESTION)
        return [event["ms"] for event in reply.events if event["type"].startswith("speech.")]

    edges = [await heard_at(rate) for rate in (8000, 16_000, 24_000, 44_100, 48_000)]
    assert np.ptp(edges, axis=0).max() <= 100


@pytest.mark.parametrize("gain", [1, 0.05])
async def test_one_word_is_a_turn_however_quiet(real_server, recording, gain):
    async with antiphon.connect(real_server, agent=BRIEF, audio_out=None) as call:
        await speak_live(call, gain * recording("No.", MALE).at_rate(RATE))
        assert words((await call.reply()).transcript) == ["no"]


async def test_knocks_hiss_and_music_get_no_reply(real_server):
    random, time = np.random.default_rng(0), np.arange(RATE) / RATE
    knock = random.normal(size=RATE) * np.exp(-30 * time)
    notes = [sum(np.sin(2 * np.pi * f * n * time) / n for n in range(1, 9)) for f in (110, 165)]
    sounds = np.concatenate([knock, random.normal(size=RATE) / 4, *(notes * np.exp(-3 * time))])
    async with antiphon.connect(real_server, agent=BRIEF, audio_out=None) as call:
        await call.send_audio(encode(np.pad(sounds / 3, 2 * RATE), "pcm16"))
        await call.send("text", text="Goodbye.", ref="end")
        while (event := await anext(call))["type"] != "reply.started":
            pass
    assert event["ref"] == "end"


async def test_the_agent_does_not_answer_its_echo(real_server):
    line = "The old bridge is closed today. We should take the village path."
    async with antiphon.connect(real_server, agent=BRIEF, audio_out={"rate": RATE}) as call:
        speaker = bytearray(RATE * 2 * 120 // 1000)

        async def room():
            while True:
                await asyncio.sleep(0.02)
                frame = decode(bytes(speaker[:640]).ljust(640, b"\0"), "pcm16")
                del speaker[:640]
                await call.send_audio(encode(frame * 10 ** (-15 / 20), "pcm16"))

        await call.send("event", mode="say", text=line)
        echoing, kinds = None, []
        async for event in call:
            kinds.append(event["type"])
            if event["type"] == "audio":
                speaker += event["data"]
                echoing = echoing or asyncio.create_task(room())
            elif event["type"] == "reply.done":
                break
        echoing.cancel()
    assert event["status"] == "completed"
    assert not {"speech.started", "voice.matched"} & set(kinds)


def test_the_load_command_reports_every_stage(real_server, tmp_path):
    files = ["--json", tmp_path / "load.json", "--plot", tmp_path / "load.png"]
    plan = ["--callers", 2, "--turns", 2, "--every", 0, "--ramp", 1, "--barge-in", 2]
    result = run("load", "--url", real_server, *plan, *files)
    assert result.returncode == 0 and "voice_to_voice" in result.stdout, result.stderr
    report = json.loads((tmp_path / "load.json").read_text())
    assert (report["turns"], report["missed"], report["errors"]) == (4, 0, {})
    assert {"voice_to_voice", "endpoint", "asr", "llm", "tts"} <= report["stages_ms"].keys()
    assert (tmp_path / "load.png").read_bytes().startswith(b"\x89PNG")
