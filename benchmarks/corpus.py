"""A speech folder: `manifest.jsonl` with one row a clip (`file`, `set`, `text`), and the clips."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path
from typing import Any

import antiphon
from antiphon.cli.call import read_turn

FRAME_BYTES, FRAME_S = 640, 0.02
LEAD_BYTES = 9600
CLOSING_SILENCE = bytes(64_000)


def clips(folder: Path, name: str, corpus: str = "") -> list[dict[str, Any]]:
    """The rows of one set, each with its 16 kHz PCM under `pcm`."""
    rows = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        row | {"pcm": read_turn(folder / row["file"])}
        for row in rows
        if row["set"] == name and row.get("corpus", "").startswith(corpus)
    ]


def spoken(row: dict[str, Any]) -> bytes:
    """From just before its first word to the end of its last, by the row's `speech`."""
    start, end = (2 * int(16_000 * edge) for edge in row["speech"])
    return bytes(row["pcm"][max(0, start - LEAD_BYTES) : end])


async def stream(call: antiphon.Call, pcm: bytes) -> list[antiphon.Event]:
    """Speak a clip in real time, and return the events of all the turns heard in it."""
    pcm += CLOSING_SILENCE
    for start in range(0, len(pcm), FRAME_BYTES):
        await call.send_audio(pcm[start : start + FRAME_BYTES])
        await asyncio.sleep(FRAME_S)
    # Turns are answered in order, so a typed one marks the end.
    await call.send("text", text="Goodbye.", ref="end")
    events = []
    async for event in call:
        if event.get("ref") == "end":
            return [each for each in events if each.get("turn_id", "") != event.get("turn_id")]
        events.append(event)
    return events
