"""Whether audio is fit to enrol a voice from, and what of it is kept."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from agent.audio.pcm import RATE, Samples
from agent.engines.base import Hints
from agent.engines.engine_set import EngineSet
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.voices.recordings import Recording, Sifted, best_of, is_clipped, pieces_of, sift

MIN_SPEECH_S = 2
MAX_KEPT_S = 60


def _on_one_line(name: str) -> str:
    if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in name):
        raise ValueError("it must be one line, without control characters")
    return name


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=80),
    AfterValidator(_on_one_line),
]


def check_enough(clips: Sequence[Samples], sifted: Sequence[Sifted]) -> None:
    """`sifted` is the same audio, however it was cut."""
    seconds = sum(len(each.speech) for each in sifted) / RATE
    if clips and not seconds:
        raise NamedError("audio_silent", "The audio is silent, or holds no speech. Record again.")
    if seconds < MIN_SPEECH_S:
        raise NamedError(
            "audio_too_short",
            f"The speech is too short: {seconds:.1f} s, and a voice needs {MIN_SPEECH_S} s. "
            "Ten seconds or more are best.",
        )
    if any(map(is_clipped, clips)):
        raise NamedError(
            "audio_clipped", "The audio is clipped. Lower the microphone's gain and record again."
        )


async def recordings_of(
    files: Sequence[Samples], engines: EngineSet, ticket: Ticket
) -> list[Recording]:
    """The best of what was uploaded, with its words."""
    sifted = [await sift(piece, engines.vad, ticket) for file in files for piece in pieces_of(file)]
    check_enough(files, sifted)
    pieces = [Recording(each.whole, "") for each in sifted if len(each.speech)]
    kept = []
    for piece in best_of(pieces, MAX_KEPT_S):
        if text := (await engines.asr.open(Hints()).final(piece.samples, ticket)).text:
            kept.append(Recording(piece.samples, text))
    if not kept:
        raise NamedError("audio_silent", "No speech was found in the audio. Record again.")
    return kept
