"""Noise, single words and pauses, in real time: `python -m benchmarks.turn_taking FOLDER`.

It needs only audio frames of a server, so `--url` may name another that speaks the JSON dialect.
"""

from __future__ import annotations

import asyncio
import math
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer

from antiphon.client import DEFAULT_URL
from benchmarks.caller import calling
from benchmarks.corpus import clips
from benchmarks.pauses import with_pause

AGENT = {"instructions": "Answer in one short sentence."}
LEAD_S, WAIT_S = 0.5, 4
PAUSE_MS = 800
NEW_REPLY_AFTER_S = 1.5  # of no audio


async def reply_times(url: str, row: dict[str, Any]) -> list[float]:
    """When in the clip each reply began, in seconds."""
    async with calling(url, {"agent": AGENT}) as caller:
        began = await caller.play(bytes(int(LEAD_S * 32_000)))
        await caller.play(row["pcm"])
        await caller.keep_quiet(row.get("wait_s", WAIT_S))
    pairs = pairwise([-math.inf, *caller.sounds])
    return [at - began for last, at in pairs if at - last >= NEW_REPLY_AFTER_S]


async def each_clip(url: str, rows: list[dict[str, Any]], at_once: int) -> list[list[float]]:
    room = asyncio.Semaphore(at_once)

    async def one(row: dict[str, Any]) -> list[float]:
        async with room:
            return await reply_times(url, row)

    return await asyncio.gather(*map(one, rows))


def paused_clips(folder: Path) -> list[dict[str, Any]]:
    """Orders and read sentences, each up to just after a pause that was put inside it."""
    rows = []
    for row in clips(folder, "orders")[:20] + clips(folder, "read")[::6]:
        before, after = with_pause(row)
        pcm = before + bytes(PAUSE_MS * 32) + after[:16_000]
        rows.append({"pcm": pcm, "speech": (0, len(pcm) / 32_000), "wait_s": 0})
    return rows


def main(
    folder: Path,
    url: str = DEFAULT_URL,
    sets: str = "noise,words,hesitations,pauses",
    at_once: int = typer.Option(1, min=1, help=f"Calls. A reply later than {WAIT_S} s is missed."),
) -> None:
    for name in sets.split(","):
        rows = paused_clips(folder) if name == "pauses" else clips(folder, name)
        replies = asyncio.run(each_clip(url, rows, at_once))
        if name in ("hesitations", "pauses"):
            early = [
                sum(at < row["speech"][1] for at in times)
                for row, times in zip(rows, replies, strict=True)
            ]
            print(f"{name}: {sum(early)} cut-offs in {len(rows)} clips {early}")
        else:
            print(f"{name}: {sum(map(bool, replies))} of {len(rows)} clips got a reply")


if __name__ == "__main__":
    typer.run(main)
