"""Whole conversations: `python -m benchmarks.conversations benchmarks/games/*.yaml`.

A file has an `agent`, `turns`, and perhaps a `player`. A turn has its `text` and may have:

- `new_call`, to start one, and a `patch` of the state to send first
- `spoken`: a voice of the server's, which says the text in place of typing it
- `actions` that must follow, as pairs of name and arguments, and a `result` for them
- the `topic` that it brings up
- the `character` who must answer, words of which it `says` one, and words that it `never` says
- `fields`: for each, the values that are right
"""

from __future__ import annotations

import asyncio
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

import typer

import antiphon
from agent.characters.files.loader import read_document
from antiphon.cli.routes import Routes
from antiphon.client import DEFAULT_URL, Reply

START = {"turn_detection": "manual", "audio_in": {"rate": 24_000}, "audio_out": None, "trace": True}


async def take(call: antiphon.Call, turn: dict[str, Any], url: str) -> Reply:
    await call.send("state.patch", patch=turn.get("patch", {}))
    if "spoken" in turn:
        asked = {"input": turn["text"], "voice": turn["spoken"], "response_format": "pcm"}
        sound = await Routes(url).request("POST", "/v1/audio/speech", json=asked)
        reply = await call.say(sound.content)
    else:
        reply = await call.ask(turn["text"])
    for action in reply.actions:
        await call.send("action.result", id=action["id"], **turn.get("result", {}))
    following = await call.replies_under_way()
    reply.text = " ".join(each.text for each in (reply, *following)).strip()
    for each in following if reply.trace else ():
        reply.trace["dropped"] += each.trace["dropped"] if each.trace else []  # type: ignore[index]
    return reply


def judged(turn: dict[str, Any], reply: Reply) -> dict[str, bool]:
    sent, expected = [[a["name"], a["args"]] for a in reply.actions], turn.get("actions", [])
    speech, fields = reply.text.lower(), turn.get("fields", {})
    topics = [turn["topic"]] if "topic" in turn else []
    checks = (
        sent == expected,
        reply.topics == topics,
        reply.character == turn.get("character", reply.character),
        any(str(words).lower() in speech for words in turn.get("says", [""])),
        not any(words.lower() in speech for words in turn.get("never", [])),
        all(reply.fields[name] in values for name, values in fields.items()),
    )
    return {
        "turns": True,
        "right": all(checks),
        "with a wrong action": any(each not in expected for each in sent),
        "with a topic": bool(topics),
        "with the right topic": reply.topics == topics != [],
        "with a wrong topic": reply.topics not in ([], topics),
        "on the fast path": bool(reply.trace and reply.trace["steps"].get("fast_path")),
    }


async def play(url: str, file: Path) -> Counter[str]:
    game, counts = read_document(file), Counter[str]()
    start = START | {"agent": game["agent"], "player": game.get("player") and uuid.uuid4().hex}
    calls: list[list[dict[str, Any]]] = []
    for turn in game["turns"]:
        calls += [[]] if turn.get("new_call") or not calls else []
        calls[-1].append(turn)
    for turns in calls:
        async with antiphon.connect(url, **start) as call:
            await call.replies_under_way()
            for turn in turns:
                reply = await take(call, turn, url)
                counts.update(marks := judged(turn, reply))
                sent = [[action["name"], action["args"]] for action in reply.actions]
                told = [reply.character, sent, reply.topics, reply.fields, repr(reply.text)]
                told += (
                    []
                    if marks["right"] or not reply.trace
                    else [reply.trace["steps"], reply.trace["dropped"]]
                )
                opening = f"{'ok' if marks['right'] else 'MISS':4} {reply.timings.get('decide')} ms"
                print(opening, repr(reply.transcript), *filter(None, told), flush=True)
    return counts


def main(files: list[Path], url: str = DEFAULT_URL) -> None:
    for file in files:
        counts = asyncio.run(play(url, file))
        print(f"{file.stem}: {', '.join(f'{count:d} {name}' for name, count in counts.items())}")


if __name__ == "__main__":
    typer.run(main)
