"""Loudspeakers in simulated rooms, with each defence: `python -m benchmarks.echo FOLDER`.

Piper speaks three replies into a room. A recorded caller talks over the last one.
"""

from __future__ import annotations

import asyncio
import itertools
from pathlib import Path
from typing import Any

import jiwer
import numpy as np
import typer
from scipy.signal import fftconvolve

from agent.audio.canceller import Canceller
from agent.audio.pcm import RATE, InputFormat, OutputFormat, Samples, decode, encode
from agent.engines.base import Hints
from agent.engines.settings import EngineSettings
from agent.runtime.scheduler import STARTUP
from agent.runtime.tasks import now
from benchmarks.corpus import clips, spoken
from benchmarks.wer import normalise
from sessions.listening.microphone import FRAME_MS, Microphone
from tests.support.fakes import InlineWorker
from tests.support.virtual_time import on_virtual_clock

DELAYS_S, REVERBS_S, ECHOES_DB = (0.06, 0.2, 0.4), (0.15, 0.5), (-15, -3, 9)
REPLIES, REPLY_S, GAP_S, CALLER_AT_S = 3, 5, 1, 13
LEAD = RATE // 4
ONSET_FRAMES = 4  # as `barge_in_ms`
DEFENCES = {
    "Nothing": (False, False, False),
    "The guard": (True, False, False),
    "The canceller": (False, True, False),
    "Both": (True, True, False),
    "Both, and noise suppression": (True, True, True),
}


def echo_of(played: Samples, delay_s: float, reverb_s: float, decibels: float) -> Samples:
    """A small loudspeaker also bends its peaks."""
    length = int(reverb_s * RATE)
    room = np.random.default_rng(0).normal(size=length) * 10 ** (-3 * np.arange(length) / length)
    room[0] = np.linalg.norm(room)
    echo = fftconvolve(np.tanh(2 * played) / 2, room / np.linalg.norm(room)) * 10 ** (decibels / 20)
    return np.pad(echo, (int(delay_s * RATE), 0))[: len(played)].astype(np.float32)


@on_virtual_clock
async def listen(
    vad: Any, played: Samples, heard: Samples, defences: tuple[bool, ...], out: list[Any]
) -> None:
    guards, cancels, suppresses = defences
    canceller = Canceller(echo=True, noise=suppresses) if cancels else None
    microphone = Microphone(vad, InputFormat(), "", None, OutputFormat(rate=RATE), canceller)
    if not guards:
        microphone.echo.own_share = lambda *_: 1
    sent = 0
    for start in range(0, len(heard), 320):
        reply_start = start - start % ((REPLY_S + GAP_S) * RATE)
        sent = max(sent, reply_start)
        while sent < min(start + LEAD, reply_start + REPLY_S * RATE):
            microphone.loudspeaker.add(encode(played[sent : sent + 640], "pcm16"), now())
            sent += 640
        await asyncio.sleep(0.02)
        out += [each async for each in microphone.hear(encode(heard[start : start + 320], "pcm16"))]


def main(folder: Path) -> None:
    vad, asr, tts = engines = [EngineSettings().build(role) for role in ("vad", "asr", "tts")]
    for engine in engines:
        asyncio.run(engine.start())
    vad.worker = InlineWorker()
    rows = [row for row in clips(folder, "read", "librispeech") if len(spoken(row)) < 160_000]
    for decibels, (name, defences) in itertools.product(ECHOES_DB, DEFENCES.items()):
        rooms = 2 * list(itertools.product(DELAYS_S, REVERBS_S, [decibels]))
        interrupted, missed, said, texts = 0, 0, [], []
        for room, row, voice in zip(rooms, itertools.cycle(rows), itertools.cycle(tts.voices)):
            speech = asyncio.run(tts.sample(voice.id)).at_rate(RATE)[: REPLIES * REPLY_S * RATE]
            played = np.pad(
                np.resize(speech, (REPLIES, REPLY_S * RATE)), ((0, 0), (0, GAP_S * RATE))
            ).ravel()
            caller, at = decode(spoken(row), "pcm16"), CALLER_AT_S * RATE
            heard = echo_of(played, *room) + np.random.default_rng(1).normal(0, 1e-3, len(played))
            heard[at : at + len(caller)] += caller * speech.std() / caller.std()
            listen(vad, played, heard, defences, frames := [])
            runs = np.convolve([each.voiced for each in frames], np.ones(ONSET_FRAMES), "valid")
            onsets_s = np.flatnonzero(runs == ONSET_FRAMES) * FRAME_MS / 1000
            interrupted += len(set(onsets_s[onsets_s < 2 * (REPLY_S + GAP_S)] // (REPLY_S + GAP_S)))
            missed += not any((onsets_s > CALLER_AT_S) & (onsets_s < CALLER_AT_S + 1.3))
            audio = np.concatenate([each.samples for each in frames])[at : at + len(caller) + 1024]
            texts.append(asyncio.run(asr.open(Hints("en")).final(audio, STARTUP)).text)
            said.append(row["text"])
        rate = jiwer.wer(list(map(normalise, said)), list(map(normalise, texts)))
        print(
            f"{name}, echo at {decibels} dB: {interrupted} of {2 * len(rooms)} replies interrupted "
            f"themselves; {missed} of {len(rooms)} callers unnoticed after 1 s; WER {rate:.0%}"
        )


if __name__ == "__main__":
    typer.run(main)
