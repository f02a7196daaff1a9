"""Noise, single words and hesitations, in real time: `python -m benchmarks.turn_taking FOLDER`.

It needs only audio frames of a server, so `--url` may name another that speaks the JSON dialect.
"""

from __future__ import annotations

import asyncio
import json
import time
from pathlib import Path
from typing import Any

import typer
import websockets

from antiphon.client import DEFAULT_URL
from benchmarks.corpus import FRAME_BYTES, FRAME_S, clips

AGENT = {"instructions": "Answer in one short sentence."}
LEAD_S, WAIT_S = 0.5, 4
NEW_REPLY_AFTER_S = 1.5  # of no audio


async def reply_times(url: str, row: dict[str, Any]) -> list[float]:
    """When in the clip each reply began, in seconds."""
    pcm = bytes(int(LEAD_S * 32_000)) + row["pcm"] + bytes(WAIT_S * 32_000)
    starts: list[float] = []
    async with websockets.connect(url) as socket:
        await socket.send(json.dumps({"type": "session.start", "agent": AGENT, "language": "en"}))
        await socket.recv()
        began = time.monotonic()

        async def listen() -> None:
            last = -NEW_REPLY_AFTER_S
            async for message in socket:
                if isinstance(message, bytes):
                    at = time.monotonic() - began
                    if at - last >= NEW_REPLY_AFTER_S:
                        starts.append(at - LEAD_S)
                    last = at

        listening = asyncio.create_task(listen())
        for number, start in enumerate(range(0, len(pcm), FRAME_BYTES), 1):
            await asyncio.sleep(began + number * FRAME_S - time.monotonic())
            await socket.send(pcm[start : start + FRAME_BYTES])
        listening.cancel()
    return starts


async def each_clip(url: str, rows: list[dict[str, Any]], at_once: int) -> list[list[float]]:
    room = asyncio.Semaphore(at_once)

    async def one(row: dict[str, Any]) -> list[float]:
        async with room:
            return await reply_times(url, row)

    return await asyncio.gather(*map(one, rows))


def main(
    folder: Path,
    url: str = DEFAULT_URL,
    sets: str = "noise,words,hesitations",
    at_once: int = typer.Option(3, min=1, help=f"Calls. A reply later than {WAIT_S} s is missed."),
) -> None:
    for name in sets.split(","):
        rows = clips(folder, name)
        replies = asyncio.run(each_clip(url, rows, 1 if name == "hesitations" else at_once))
        if name == "hesitations":
            early = [
                sum(at < row["speech"][1] for at in times)
                for row, times in zip(rows, replies, strict=True)
            ]
            print(f"{name}: {sum(early)} cut-offs in {len(rows)} clips {early}")
        else:
            print(f"{name}: {sum(map(bool, replies))} of {len(rows)} clips got a reply")


if __name__ == "__main__":
    typer.run(main)
