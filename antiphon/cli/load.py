"""`antiphon load`: many scripted callers at once."""

from __future__ import annotations

import asyncio
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from agent.audio.file_reader import AUDIO_SUFFIXES, read_sound, read_sound_file
from agent.audio.pcm import RATE, Samples, encode
from agent.engines.base import VAD_FRAME
from agent.engines.settings import EngineSettings
from agent.engines.vad.silero import Silero, SileroOptions
from agent.errors import NamedError
from antiphon.cli.call import MAX_FILE_SECONDS
from antiphon.cli.load_caller import Clip, ScriptedCaller, Turn
from antiphon.cli.routes import Routes
from antiphon.client import connect
from antiphon.connection import CallError

SENTENCES = (
    "Good evening, how has your day been?",
    "Can you tell me something about this place?",
    "I would like a bowl of stew, please.",
    "What is the weather like outside?",
    "I have been travelling since early this morning.",
)
MAX_CLIPS = 500
LEAD_SAMPLES = 3 * RATE // 10


@dataclass(frozen=True)
class Plan:
    callers: int
    turns: int
    every_s: float
    ramp_s: float
    barge_in_every: int  # 0 for never


async def clips_for(audio: Sequence[Path], routes: Routes) -> list[Clip]:
    """The files and folders named, or else sentences in the server's own voices."""
    files = [
        file
        for path in audio
        for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
        if file == path or file.suffix.lower() in AUDIO_SUFFIXES
    ][:MAX_CLIPS]
    sounds = [read_sound_file(file, RATE, MAX_FILE_SECONDS) for file in files]
    for text in () if audio else SENTENCES:
        request = {"input": text, "response_format": "wav"}
        answer = await routes.request("POST", "/v1/audio/speech", json=request)
        sounds.append(read_sound(io.BytesIO(answer.content), RATE, MAX_FILE_SECONDS))
    detector = Silero(SileroOptions(), EngineSettings().cache_dir)
    detector.load()
    clips = [clip for sound in sounds if (clip := _trimmed(sound.samples, detector))]
    await detector.close()
    if not clips:
        raise NamedError("bad_audio", "No speech was found. Name audio files, or a folder of them.")
    return clips


def _trimmed(samples: Samples, detector: Silero) -> Clip | None:
    samples = np.pad(samples, (LEAD_SAMPLES, -(len(samples) + LEAD_SAMPLES) % VAD_FRAME))
    voiced = np.flatnonzero(list(map(detector.open(), samples.reshape(-1, VAD_FRAME))))
    if not len(voiced):
        return None
    onset, end = voiced[0] * VAD_FRAME, (voiced[-1] + 1) * VAD_FRAME
    start = max(0, onset - LEAD_SAMPLES)
    return Clip(encode(samples[start:end], "pcm16"), float(onset - start) / RATE)


async def run_load(
    url: str, start: dict[str, Any], clips: Sequence[Clip], plan: Plan
) -> tuple[list[Turn], Counter[str]]:
    """Every turn taken, and how often each error came."""
    turns: list[Turn] = []
    errors: Counter[str] = Counter()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=Console(stderr=True))
    bar = progress.add_task("Turns", total=plan.callers * plan.turns)

    def on_turn(turn: Turn) -> None:
        turns.append(turn)
        times = [each.ms["voice_to_voice"] for each in turns if each.outcome == "answered"]
        median = f"median {np.median(times):.0f} ms, " if times else ""
        progress.update(bar, advance=1, description=f"Turns ({median}{errors.total()} errors)")

    async def one_caller(number: int) -> None:
        await asyncio.sleep(plan.ramp_s * number / plan.callers)
        every = plan.barge_in_every
        script = (
            (clips[(number * plan.turns + n) % len(clips)], bool(every) and n % every == every - 1)
            for n in range(plan.turns)
        )
        try:
            async with connect(url, **start) as call:
                caller = ScriptedCaller(call, number, lambda code: errors.update([code]))
                await caller.run(script, plan.every_s, on_turn)
        except* CallError as failures:
            errors.update([getattr(failures.exceptions[0], "code", "connection_closed")])

    async with connect(url, **start):  # so that a wrong address or agent is told at once
        pass
    with progress:
        await asyncio.gather(*map(one_caller, range(plan.callers)))
    return turns, errors
