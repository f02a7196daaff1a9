"""The caller's own voice on the real models, through the real command."""

import asyncio
import io

import av
import httpx
import numpy as np
import pytest

import antiphon
from agent.audio.acoustics import measure
from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import RATE, Sound, decode, encode
from tests.antiphon.test_conversation import BRIEF, QUESTION, run, words
from tests.conftest import FEMALE, MALE

PASSAGE = "The old bridge is closed today, so we should take the path through the village."
START = {"agent": BRIEF, "turn_detection": "manual"}


def as_file(sound, container, codec):
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, 48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.stack([sound.at_rate(48_000)] * 2), "fltp", "stereo")
        frame.sample_rate = 48_000
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def enrol(url, audio, **fields):
    fields = {"name": "Zoë", "consent": "true"} | fields
    return httpx.post(f"{url}/v1/voices", data=fields, files={"audio": audio}, timeout=60)


async def caller_named(url, sound):
    async with antiphon.connect(url, audio_out=None, **START) as call:
        reply = await call.say(encode(sound.at_rate(RATE), "pcm16"))
    return next(event["caller"] for event in reply.events if event["type"] == "voice.matched")


@pytest.mark.parametrize(("container", "codec"), [("webm", "libopus"), ("mp4", "aac")])
async def test_an_enrolled_caller_is_named_until_deleted(real_server, recording, container, codec):
    voice = enrol(real_server, as_file(recording(PASSAGE), container, codec)).json()["id"]
    assert await caller_named(real_server, recording(QUESTION)) == "Zoë"
    assert await caller_named(real_server, recording(QUESTION, MALE)) is None
    assert httpx.delete(f"{real_server}/v1/voices/{voice}").status_code == 200
    assert httpx.delete(f"{real_server}/v1/voices/{voice}").status_code == 404
    assert await caller_named(real_server, recording(QUESTION)) is None


def test_unfit_audio_is_refused_with_its_reason(real_server, recording):
    good = recording(PASSAGE)
    for sound, fields, code in [
        (recording("Hello."), {}, "audio_too_short"),
        (Sound(good.samples * 0, good.rate), {}, "audio_silent"),
        (Sound(good.samples * 12, good.rate), {}, "audio_clipped"),
        (good, {"consent": "false"}, "consent_required"),
        (good, {"name": "two\nlines"}, "bad_message"),
    ]:
        answer = enrol(real_server, wav_bytes(sound), **fields)
        assert (answer.status_code, answer.json()["error"]["code"]) == (400, code)
    listed = httpx.get(f"{real_server}/v1/voices").json()["data"]
    assert {voice["kind"] for voice in listed} == {"library"}


async def test_the_reply_follows_the_callers_pitch_and_stays_clear(real_server, recording):
    plain, line = recording(PASSAGE, MALE), f"{QUESTION} {PASSAGE}"

    async def pitch_for(semitones):
        caller = Sound(plain.samples, round(plain.rate * 2 ** (semitones / 12))).at_rate(RATE)
        async with antiphon.connect(real_server, audio_out={"rate": RATE}, **START) as call:
            await call.say(encode(caller, "pcm16"))
            await call.send("event", mode="say", text=line)
            answer = (await call.reply()).audio
            heard = (await call.say(answer)).transcript
        assert len(set(words(line)) - set(words(heard))) <= 5
        return measure(decode(answer, "pcm16")).pitch_hz

    low, high = await asyncio.gather(pitch_for(-3), pitch_for(5))
    assert 3 < 12 * np.log2(high / low) < 11


def test_the_voices_command(real_server, recording, tmp_path):
    for voice, rate in ((FEMALE, 22_050), (MALE, 22_050), (MALE, 27_000)):
        (folder := tmp_path / "clips" / f"{voice}{rate}").mkdir(parents=True)
        for number, text in enumerate((PASSAGE, QUESTION)):
            clip = Sound(recording(text, voice).samples, rate)
            (folder / f"{number}.wav").write_bytes(wav_bytes(clip))
    server = ["--url", real_server]
    voice = run("voices", "enroll", "Bert", *folder.iterdir(), "--consent", *server).stdout.strip()
    assert "Bert" in run("voices", "list", *server).stdout
    assert run("voices", "delete", voice, *server).returncode == 0
    assert "No enrolled voice" in run("voices", "delete", voice, *server).stderr
    report = run("voices", "calibrate", tmp_path / "clips", "--data-dir", tmp_path / "data").stdout
    assert "6 clips of 3 speakers: equal error rate" in report
