"""Word error rate through the socket: `python -m benchmarks.wer FOLDER`."""

from __future__ import annotations

import asyncio
import re
from pathlib import Path

import jiwer
import typer
from rich.progress import track

import antiphon
from antiphon.client import DEFAULT_URL
from benchmarks.corpus import clips, stream

AGENT = {"instructions": "Answer in one word."}


def normalise(text: str) -> str:
    return " ".join(re.sub(r"[^\w' ]", " ", text.lower()).split())


async def transcribe(url: str, pcm: bytes, language: str | None, *, live: bool) -> str:
    """Every final transcript of a clip: the server may hear several turns in it."""
    detection = "auto" if live else "manual"
    async with antiphon.connect(
        url, agent=AGENT, language=language, turn_detection=detection, audio_out=None
    ) as call:
        if not live:
            return (await call.say(pcm)).transcript
        events = await stream(call, pcm)
    return " ".join({e["turn_id"]: e["text"] for e in events if e.get("final")}.values())


def main(
    folder: Path,
    url: str = DEFAULT_URL,
    set_name: str = "read",
    corpus: str = "librispeech",
    language: str | None = None,
    live: bool = typer.Option(True, help="Real time with turn detection, or push-to-talk."),
) -> None:
    rows = clips(folder, set_name, corpus)
    heard = [asyncio.run(transcribe(url, row["pcm"], language, live=live)) for row in track(rows)]
    rate = jiwer.wer([normalise(row["text"]) for row in rows], list(map(normalise, heard)))
    print(f"{len(rows)} clips, {heard.count('')} unheard, WER {rate:.1%}")


if __name__ == "__main__":
    typer.run(main)
