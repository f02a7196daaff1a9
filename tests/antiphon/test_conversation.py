"""The CPU profile's real models, through the real command, over a real socket."""

import asyncio
import json
import re
import subprocess
from pathlib import Path

import httpx
import jsonschema
import numpy as np
import pytest
import soundfile

import antiphon
from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import RATE, encode
from agent.characters.files.loader import read_document
from tests.conftest import FEMALE, MALE
from tests.support.servers import COMMAND, TEST_CHAT_MODEL, clean_environment, command_server

BRIEF = {"instructions": "Answer in one short sentence.", "language": "en"}
QUESTION = "Could you please tell me what the capital of France is?"


def words(text):
    return re.findall(r"\w+", text.lower())


async def speak_live(call, samples, rate=RATE, encoding="pcm16"):
    """In real time, with the silence that ends a turn."""
    samples = np.pad(samples, (rate // 2, rate))
    for start in range(0, len(samples), rate // 50):
        await call.send_audio(encode(samples[start : start + rate // 50], encoding))
        await asyncio.sleep(0.02)


@pytest.mark.parametrize(
    ("voice", "rate", "encoding"), [(FEMALE, 48_000, "float32"), (MALE, 16_000, "pcm16")]
)
async def test_a_spoken_question_gets_an_audible_answer_in_the_callers_voice(
    real_server, recording, voice, rate, encoding
):
    audio_in = {"rate": rate, "format": encoding}
    async with antiphon.connect(real_server, agent=BRIEF, audio_in=audio_in) as call:
        await speak_live(call, recording(QUESTION, voice).at_rate(rate), rate, encoding)
        reply = await call.reply()
    assert words(reply.transcript) == words(QUESTION)
    assert any(e["type"] == "transcript" and not e["final"] for e in reply.events)
    assert reply.status == "completed" and reply.voice == voice
    assert np.abs(np.frombuffer(reply.audio, "<i2")).max() > 5000
    assert {"endpoint", "asr", "llm", "tts", "first_audio"} <= reply.timings.keys()


async def test_telephone_audio_is_understood_and_its_language_detected(real_server, recording):
    phone = {"rate": 8000, "format": "mulaw"}
    start = {"audio_in": phone, "audio_out": None, "turn_detection": "manual"}
    async with antiphon.connect(real_server, agent={"instructions": "Be brief."}, **start) as call:
        reply = await call.say(encode(recording(QUESTION).at_rate(8000), "mulaw"))
    assert words(reply.transcript) == words(QUESTION)
    assert [e["language"] for e in reply.events if e.get("final")] == ["en"]


async def test_a_turn_longer_than_whispers_window_is_heard_to_its_end(real_server, recording):
    story = {
        "garden": "Early in the morning we walked through the garden and picked some apples.",
        "kitchen": "My brother was already busy in the kitchen, baking bread for the journey.",
        "mountain": "Nobody had climbed that mountain since the great storm of last winter.",
        "library": "According to an old map in the library, there should be a shorter way.",
        "market": "First they had to buy ropes and lanterns at the market near the bridge.",
        "station": "By noon the train had left the station without a single passenger.",
        "island": "Far away across the water, a small island could be seen in the mist.",
        "forest": "When night fell at last, everyone was asleep at the edge of the forest.",
    }
    topics, story = list(story), story.values()
    audio = np.concatenate([np.pad(recording(line).at_rate(RATE), 6000) for line in story])
    assert len(audio) > 31 * RATE
    start = {"agent": BRIEF, "audio_out": None, "turn_detection": "manual"}
    async with antiphon.connect(real_server, **start) as call:
        reply = await call.say(encode(audio, "pcm16"))
    assert [word for word in words(reply.transcript) if word in topics] == topics


async def test_speaking_over_a_reply_stops_it(real_server, recording):
    async with antiphon.connect(real_server, agent={"instructions": "Tell long stories."}) as call:
        await call.send("text", text="Describe the history of Rome in detail.")
        while (await anext(call))["type"] != "audio":
            pass
        await call.send_audio(encode(recording("Stop, thank you.").at_rate(RATE), "pcm16"))
        assert (await call.reply()).status == "interrupted"
        assert "stop" in words((await call.reply()).transcript)


async def test_four_callers_at_once_get_their_own_answers(real_server, recording):
    async def caller(animal):
        start = {"agent": BRIEF, "turn_detection": "manual", "audio_out": None}
        async with antiphon.connect(real_server, **start) as call:
            sound = recording(f"Please describe the {animal} for me.")
            return await call.say(encode(sound.at_rate(RATE), "pcm16"))

    animals = {"elephant", "dolphin", "penguin", "butterfly"}
    for animal, reply in zip(animals, await asyncio.gather(*map(caller, animals)), strict=True):
        assert animals & set(words(reply.transcript)) == {animal}
        assert reply.text and animals & set(words(reply.text)) <= {animal}


async def test_a_spoken_order_becomes_a_valid_action(real_server, recording):
    async with antiphon.connect(real_server, turn_detection="manual", audio_out=None) as call:
        reply = await call.say(encode(recording("I'll have some bread.").at_rate(RATE), "pcm16"))
    assert [(a["name"], a["args"]) for a in reply.actions] == [("sell", {"item": "bread"})]


async def test_the_models_in_use_are_named(real_server):
    async with antiphon.connect(real_server) as call:
        engines, notices = call.ready["engines"], call.ready["notices"]
    assert engines["asr"] == "openai/whisper-base"
    assert engines["llm"] == TEST_CHAT_MODEL
    assert not notices
    assert httpx.get(f"{real_server}/ready").json()["engines"] == engines


async def test_a_second_start_works_offline_and_with_webrtcvad(real_server, recording, tmp_path):
    settings = {"ANTIPHON_VAD__ENGINE": "webrtc", "ANTIPHON_TTS__VOICES": json.dumps([MALE])}
    with command_server(tmp_path, HF_HUB_OFFLINE="1", **settings) as url:
        async with antiphon.connect(url, agent=BRIEF, audio_out=None) as call:
            await speak_live(call, recording(QUESTION).at_rate(RATE))
            assert words((await call.reply()).transcript) == words(QUESTION)
            assert call.ready["engines"]["vad"] == "webrtcvad"


def run(*arguments):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=clean_environment())


def test_the_call_command_speaks_a_stereo_mp3(real_server, recording, tmp_path):
    samples = recording("Good evening to you.").at_rate(44_100)
    soundfile.write(tmp_path / "in.mp3", np.stack([samples, samples], axis=1), 44_100)
    result = run("call", tmp_path / "in.mp3", "--url", real_server, "--out", tmp_path / "out.wav")
    assert "good evening" in result.stdout.lower() and "agent: " in result.stdout
    assert soundfile.info(tmp_path / "out.wav").duration > 0.3


def test_eval_runs_the_example_agent(real_server):
    files = [Path(__file__).parents[2] / "examples" / n for n in ("home.yaml", "home.cases.yaml")]
    # The tests' model is too small for the cases that need the reader.
    result = run("eval", *files, "--url", real_server, "--require", "25")
    assert result.returncode == 0 and " of 20 right" in result.stdout
    assert "case 8:" not in result.stdout


def test_eval_loads_its_own_models_speaks_cases_and_prints_each_miss(recording, tmp_path):
    (tmp_path / "door.wav").write_bytes(wav_bytes(recording("Please open the door.")))
    cases = "- {audio: door.wav, action: open_door}\n- {text: Good day., action: open_door}"
    (tmp_path / "cases.yaml").write_text(cases)
    result = run("eval", "tavern", tmp_path / "cases.yaml")
    assert result.returncode == 1 and result.stdout.startswith("case 2: Good day.")
    assert "got:      no action" in result.stdout and "1 of 2 right: 50.0%" in result.stdout


def test_a_new_agent_fits_its_schema_and_eval_explains_a_miss_of_speech(real_server, tmp_path):
    assert run("new", "guard", "--folder", tmp_path).returncode == 0
    assert "exists already" in run("new", "guard", "--folder", tmp_path).stderr
    agent, cases = tmp_path / "guard.yaml", tmp_path / "guard.cases.yaml"
    jsonschema.validate(read_document(agent), json.loads(run("schema").stdout))
    orders = [case for case in read_document(cases) if "says" not in case]
    cases.write_text(json.dumps([*orders, {"text": "Who rules the town?", "says": "zebra"}]))
    report = run("eval", agent, cases, "--url", real_server).stdout
    assert f"{len(orders)} of {len(orders) + 1} right" in report
    assert "'zebra' was not said" in report and "Baroness Ketter" in report


async def test_words_and_visemes_follow_the_audio(real_server):
    line = "Bob paid 25 gold for the map of the moon."
    async with antiphon.connect(real_server, agent=BRIEF) as call:
        await call.send("event", mode="say", text=line)
        reply = await call.reply()
    timings = [event for event in reply.events if event["type"] == "reply.timing"]
    said = [word for timing in timings for word in timing["words"]]
    shapes = [shape for timing in timings for shape in timing["visemes"]]
    assert not any(timing["estimated"] for timing in timings)
    assert [word["text"] for word in said] == line.split()
    assert shapes[-1]["end_ms"] == pytest.approx(len(reply.audio) / 48, abs=5)
    for word in (word for word in said if word["text"] in ("Bob", "paid", "map", "moon.")):
        during = [
            s for s in shapes if s["end_ms"] > word["start_ms"] and s["start_ms"] < word["end_ms"]
        ]
        assert "PP" in [shape["viseme"] for shape in during]
    loudness = np.abs(np.frombuffer(reply.audio, "<i2").astype(float))

    def mean_during(*names):
        spans = [
            loudness[s["start_ms"] * 24 : s["end_ms"] * 24] for s in shapes if s["viseme"] in names
        ]
        return np.concatenate(spans).mean()

    assert mean_during("aa", "oh", "E") > 3 * mean_during("sil")


def test_the_commands_fail_with_one_clear_line(real_server, tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    soundfile.write(tmp_path / "quiet.wav", np.zeros(RATE), RATE)
    for arguments, cause in [
        (["call", tmp_path / "notes.wav"], "notes.wav: This is not audio"),
        (["call", tmp_path / "none.wav"], "No such file"),
        (["call", tmp_path / "quiet.wav", "--url", real_server, "--agent", "x"], "no agent 'x'"),
        (["serve", "--port", real_server.rpartition(":")[2]], "already in use"),
    ]:
        result = run(*arguments)
        assert result.returncode == 1 and cause in result.stderr
        assert len(result.stderr.splitlines()) == 1
