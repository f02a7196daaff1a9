"""Spoken orders with every slot right: `python -m benchmarks.orders FOLDER START.json`.

A manifest row's `label` holds the arguments expected of the agent's one action.
"""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

import numpy as np
import typer

import antiphon
from agent.audio.pcm import RATE, decode, encode
from antiphon.cli.evaluate import start_fields
from antiphon.client import DEFAULT_URL
from benchmarks.corpus import clips, stream


def with_noise(row: dict[str, Any], noise: dict[str, Any], snr_db: float) -> bytes:
    """The ratio is of the voiced span's power to the noise's over the whole clip."""
    speech = decode(row["pcm"], "pcm16")
    background = np.resize(decode(noise["pcm"], "pcm16"), len(speech))
    start, end = (int(edge * RATE) for edge in row.get("speech", (0, len(speech) / RATE)))
    gain = np.sqrt(np.mean(speech[start:end] ** 2) / np.mean(background**2) / 10 ** (snr_db / 10))
    return encode(speech + gain * background, "pcm16")


async def order(url: str, start: dict[str, Any], pcm: bytes, live: bool) -> list[antiphon.Event]:
    detection = "auto" if live else "manual"
    async with antiphon.connect(url, turn_detection=detection, audio_out=None, **start) as call:
        return await stream(call, pcm) if live else (await call.say(pcm)).events


def main(
    folder: Path,
    start: str,
    url: str = DEFAULT_URL,
    snr_db: float | None = typer.Option(None, help="Mix in the `noise` clips, in turn."),
    live: bool = typer.Option(False, help="Real time with turn detection, or push-to-talk."),
) -> None:
    rows, noises, fields = clips(folder, "orders"), clips(folder, "noise"), start_fields(start)
    right = invented = 0
    for index, row in enumerate(rows):
        pcm = row["pcm"] if snr_db is None else with_noise(row, noises[index % len(noises)], snr_db)
        events = asyncio.run(order(url, fields, pcm, live))
        given = [event["args"] for event in events if event["type"] == "action"]
        right += given == [row["label"]]
        invented += any(args.keys() - row["label"].keys() for args in given)
        if given != [row["label"]]:
            heard = [event["text"] for event in events if event.get("final")]
            print(f"{row['file']}: {heard}\n  expected {row['label']}\n  got      {given}")
    print(
        f"{right} of {len(rows)} right ({right / len(rows):.1%}); {invented} with an invented slot"
    )


if __name__ == "__main__":
    typer.run(main)
