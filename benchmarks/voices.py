"""Naming callers and sounding like them, through the socket: `python -m benchmarks.voices FOLDER`.

It enrols every second speaker of the `speakers` set, and deletes them afterwards.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from itertools import combinations, cycle
from pathlib import Path
from typing import Any

import jiwer
import librosa
import numpy as np
import parselmouth
import typer

import antiphon
from agent.audio.file_reader import wav_bytes, wav_data_uri
from agent.audio.pcm import RATE, Samples, Sound, decode, encode
from antiphon.cli.routes import Routes
from antiphon.client import DEFAULT_URL
from benchmarks.corpus import clips
from benchmarks.orders import with_noise
from benchmarks.wer import normalise

Rows = list[dict[str, Any]]

START = {"agent": {"instructions": "Say yes."}, "language": "en", "turn_detection": "manual"}
# Piper's pitch depends on the text, so these are as short and as varied as replies are.
LINES = (
    "Your table is ready by the window, and the soup will follow in a moment.",
    "Nobody has crossed the river since the bridge fell down last winter.",
    "Please keep the receipt in case you want to bring anything back.",
    "Certainly! Shall I wrap it for you?",
    "I am afraid that we are closed on Sundays.",
    "The next train leaves in a quarter of an hour.",
    "What a wonderful idea. Tell me more about it.",
)


async def after_turn(call: antiphon.Call, audio: bytes) -> dict[str, Any]:
    """The `voice.matched` of one turn, whose reply is cut short."""
    matched: dict[str, Any] = {}
    await call.send_audio(audio)
    await call.send("turn.commit")
    async for event in call:
        matched = event if event["type"] == "voice.matched" else matched
        if event.get("final"):
            await call.send("reply.cancel")
        if event["type"] == "reply.done" or (event.get("final") and not event["text"]):
            break
    return matched


async def naming(url: str, speakers: dict[str, Rows], noises: Rows) -> None:
    routes, enrolled, ids = Routes(url), list(speakers)[::2], []
    try:
        for name in enrolled:
            files = [("audio", wav_bytes(sound_of(row))) for row in speakers[name][:2]]
            fields = {"name": name, "consent": "true"}
            ids.append(await routes.request("POST", "/v1/voices", data=fields, files=files))
        tests = [row for n, rows in speakers.items() for row in rows[2 * (n in enrolled) :]]
        for condition in ("clean", "noise at 12 dB", "8 kHz mu-law"):
            known, strangers = [], []
            for index, row in enumerate(tests):
                audio, audio_in = row["pcm"], {}
                if "noise" in condition:
                    audio = with_noise(row, noises[index % len(noises)], 12)
                elif "mu-law" in condition:
                    audio_in = {"rate": 8000, "format": "mulaw"}
                    audio = encode(sound_of(row).at_rate(8000), "mulaw")
                async with antiphon.connect(
                    url, audio_in=audio_in, audio_out=None, **START
                ) as call:
                    caller = (await after_turn(call, audio)).get("caller")
                if row["speaker"] in enrolled:
                    known.append(caller == row["speaker"])
                else:
                    strangers.append(caller is not None)
            print(
                f"{condition}: {sum(known)} of {len(known)} named rightly; "
                f"{sum(strangers)} of {len(strangers)} strangers' clips named"
            )
    finally:
        for answer in ids:
            await routes.request("DELETE", f"/v1/voices/{answer.json()['id']}")


async def likeness(url: str, speakers: dict[str, Rows], turns: int, rounds: int) -> None:
    routes, figures = Routes(url), defaultdict(list)
    room = asyncio.Semaphore(3)  # a few at once, since replies play in real time

    async def line_after(said: Rows, voice: str, line: str) -> tuple[str, Samples]:
        start = START | {"voice": voice, "audio_out": {"rate": RATE}}
        async with room, antiphon.connect(url, **start) as call:
            for row in said:
                voice = (await after_turn(call, row["pcm"])).get("voice", voice)
            await call.send("event", mode="say", text=line)
            return voice, decode((await call.reply()).audio, "pcm16")

    # Each round begins with another of the speaker's clips.
    calls = [rows[first:] + rows[:first] for rows in speakers.values() for first in range(rounds)]
    cases = list(zip(calls, cycle(LINES)))
    adapted = await asyncio.gather(*(line_after(rows[:turns], "match", t) for rows, t in cases))
    used = list({(voice, line) for (_, line), (voice, _) in zip(cases, adapted, strict=True)})
    plain = dict(zip(used, await asyncio.gather(*(line_after([], *u) for u in used)), strict=True))
    for (rows, line), (voice, samples) in zip(cases, adapted, strict=True):
        others = [sound_of(row) for row in rows[turns:]]
        theirs = np.concatenate([sound.samples for sound in others])
        their_pitch = pitch_of(theirs)
        for kind, reply in (("plain", plain[voice, line][1]), ("adapted", samples)):
            inputs = [wav_data_uri(sound) for sound in (Sound(reply, RATE), *others)]
            answer = await routes.request("POST", "/v1/embeddings", json={"input": inputs})
            ours, *vectors = np.array([each["embedding"] for each in answer.json()["data"]])
            request = {"files": {"file": wav_bytes(Sound(reply, RATE))}, "data": {"language": "en"}}
            heard = (await routes.request("POST", "/v1/audio/transcriptions", **request)).json()
            figures[kind].append(
                (
                    np.mean(np.array(vectors) @ ours),
                    abs(12 * np.log2(pitch_of(reply) / their_pitch)) <= 2,
                    np.std(envelope_of(reply) - envelope_of(theirs)),
                    jiwer.wer(normalise(line), normalise(heard["text"])),
                )
            )
    for kind, each in figures.items():
        cosine, near, distance, wer = np.mean(each, axis=0)
        print(
            f"{kind}: cosine {cosine:.3f}, pitch within 2 semitones {near:.0%}, "
            f"envelope distance {distance:.1f} dB, WER {wer:.1%}"
        )


async def bounds(url: str, speakers: dict[str, Rows]) -> None:
    """What the cosine is for real people. A speaker's sex is guessed from their pitch."""
    routes, vectors, is_high = Routes(url), {}, {}
    for name, rows in speakers.items():
        request = {"input": [wav_data_uri(sound_of(row)) for row in rows]}
        answer = (await routes.request("POST", "/v1/embeddings", json=request)).json()
        vectors[name] = np.array([each["embedding"] for each in answer["data"]])
        is_high[name] = np.median([pitch_of(sound_of(row).samples) for row in rows]) > 160
    alike = [(a, b) for a, b in combinations(speakers, 2) if is_high[a] == is_high[b]]
    floor = np.mean([(vectors[a] @ vectors[b].T).mean() for a, b in alike])
    ceiling = np.mean([a @ b for own in vectors.values() for a, b in combinations(own, 2)])
    print(f"Cosine: another speaker of the same sex {floor:.3f}, the same speaker {ceiling:.3f}")
    random = np.random.default_rng(0)
    for size in (1, 3, 6, 12, len(speakers) - 1):  # with other speakers for a library
        cosines = []
        for name in list(speakers) * 20:
            others = random.choice([each for each in speakers if each != name], size, replace=False)
            heard, *rest = vectors[name]
            nearest = max(others, key=lambda other: vectors[other].mean(axis=0) @ heard)
            cosines.append((vectors[nearest] @ np.transpose(rest)).mean())
        print(f"The nearest of {size} other speakers: {np.mean(cosines):.3f}")


def sound_of(row: dict[str, Any]) -> Sound:
    return Sound(decode(row["pcm"], "pcm16"), RATE)


def pitch_of(samples: Samples) -> float:
    """By Praat, which shares nothing with the server's own measure."""
    pitch = parselmouth.Sound(samples, RATE).to_pitch(pitch_floor=60, pitch_ceiling=450)
    frequencies = pitch.selected_array["frequency"]
    return float(np.median(frequencies[frequencies > 0]))


def envelope_of(samples: Samples) -> Samples:
    """The mean level in each mel band, over the louder half of the frames."""
    mel = librosa.feature.melspectrogram(y=samples, sr=RATE, n_fft=512, n_mels=40, fmax=7200)
    loud = mel.sum(axis=0) > np.median(mel.sum(axis=0))
    return librosa.power_to_db(mel[:, loud]).mean(axis=1)


def main(
    folder: Path,
    url: str = DEFAULT_URL,
    parts: str = "naming,likeness",
    turns: int = 1,
    rounds: int = 5,
) -> None:
    speakers = defaultdict(list)
    for row in clips(folder, "speakers"):
        speakers[row["speaker"]].append(row)
    if "naming" in parts:
        asyncio.run(naming(url, speakers, clips(folder, "noise")))
    if "likeness" in parts:
        asyncio.run(bounds(url, speakers))
        asyncio.run(likeness(url, speakers, turns, rounds))


if __name__ == "__main__":
    typer.run(main)
