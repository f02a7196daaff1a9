"""Last word to first sound in the tavern, by kind of turn: `python -m benchmarks.turn_kinds`.

One of the server's voices speaks the turns, which are model-written.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict

import numpy as np
import soxr

from antiphon.cli.routes import Routes
from antiphon.client import DEFAULT_URL
from benchmarks.caller import AUDIBLE
from benchmarks.side_by_side import call

MISSED_AFTER_S = 30  # the slow kinds are timed, not counted as missed
CALLS = (
    (
        ("a plain order", "I'll have an ale."),
        ("a follow-up", "Make that a mead."),
        ("a lore question", "Who is the Baron?"),
        ("a change of speaker", "Tobin, how are you tonight?"),
        ("the same speaker", "Tobin, are your boots dry yet?"),
        ("a change of speaker", "Mira, how are you tonight?"),
        ("the same speaker", "Mira, are you tired?"),
    ),
    (
        ("a plain order", "Open the door, please."),
        ("a follow-up", "Now shut it again."),
        ("a lore question", "What happened to the bell?"),
        ("a change of speaker", "Tobin, do you like the rain?"),
        ("the same speaker", "Tobin, are you hungry?"),
        ("a lore question", "What is your ferry called?"),
        ("a plain order", "I want to buy some bread."),
        ("a follow-up", "Another one, please."),
    ),
)


async def spoken(text: str) -> bytes:
    asked = {"input": text, "response_format": "pcm"}
    sound = await Routes(DEFAULT_URL).request("POST", "/v1/audio/speech", json=asked)
    samples = soxr.resample(np.frombuffer(sound.content, "<i2"), 24_000, 16_000)
    return bytes(samples[: np.flatnonzero(samples > AUDIBLE)[-1]].tobytes())


async def main() -> None:
    waits = defaultdict(list)
    for turns in CALLS:
        sounds = [await spoken(text) for _, text in turns]
        timed = await call(DEFAULT_URL, {}, sounds, MISSED_AFTER_S)
        for (kind, _), ms in zip(turns, timed, strict=True):
            waits[kind].append(ms)
    for kind, each in waits.items():
        print(f"{kind}: median {np.median(each):.0f} ms, of {np.round(each).tolist()}")


if __name__ == "__main__":
    asyncio.run(main())
