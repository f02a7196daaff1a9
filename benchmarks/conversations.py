"""Whole typed conversations: `python -m benchmarks.conversations benchmarks/games/*.yaml`.

A file has an `agent` and `turns`. A turn has its `text`, the `actions` that must follow as pairs of
name and arguments, and may have a `patch` of the state to send first.
"""

from __future__ import annotations

import asyncio
from collections import Counter
from pathlib import Path

import typer

import antiphon
from agent.characters.loader import read_document
from antiphon.client import DEFAULT_URL


async def play(url: str, file: Path) -> Counter[str]:
    game = read_document(file)
    counts: Counter[str] = Counter()
    start = {"agent": game["agent"], "turn_detection": "manual", "audio_out": None, "trace": True}
    async with antiphon.connect(url, **start) as call:
        for turn in game["turns"]:
            await call.send("state.patch", patch=turn.get("patch", {}))
            reply = await call.ask(turn["text"])
            for action in reply.actions:
                await call.send("action.result", id=action["id"])
            sent = [[action["name"], action["args"]] for action in reply.actions]
            expected = turn.get("actions", [])
            counts["turns"] += 1
            counts["right"] += sent == expected
            counts["with a wrong action"] += any(each not in expected for each in sent)
            counts["on the fast path"] += bool(reply.trace and reply.trace["steps"]["fast_path"])
            mark, ms = "ok" if sent == expected else "MISS", reply.timings["decide"]
            print(f"{mark:4} {ms:5} ms {turn['text']!r} {sent} {reply.text!r}", flush=True)
    return counts


def main(files: list[Path], url: str = DEFAULT_URL) -> None:
    for file in files:
        counts = asyncio.run(play(url, file))
        print(f"{file.stem}: {', '.join(f'{count} {name}' for name, count in counts.items())}")


if __name__ == "__main__":
    typer.run(main)
