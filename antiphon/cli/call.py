"""`antiphon call`: audio files in, a printed conversation out."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

from agent.audio.file_reader import read_sound_file, wav_bytes
from agent.audio.pcm import RATE, Sound, decode, encode
from agent.characters.state.values import as_text
from agent.errors import NamedError
from antiphon.client import Reply, connect

MAX_FILE_SECONDS = 59  # one turn, within the server's default limit


def read_turn(path: Path) -> bytes:
    """A file as one turn of 16 kHz PCM."""
    return encode(read_sound_file(path, RATE, MAX_FILE_SECONDS).samples, "pcm16")


def check_writable(out: Path) -> None:
    if out.is_dir() or not out.parent.is_dir():
        raise NamedError("cannot_write", f"Cannot write {out}. Name a file in an existing folder.")


async def speak_files(
    files: Sequence[Path], url: str, start: dict[str, Any], out: Path | None, *, as_json: bool
) -> None:
    turns = [read_turn(path) for path in files]
    if out:
        check_writable(out)
    if out and out.exists() and any(map(out.samefile, files)):
        raise NamedError("cannot_write", f"--out would overwrite the recording {out}.")
    heard = b""
    async with connect(url, turn_detection="manual", **start) as call:
        for notice in call.ready["notices"]:
            typer.echo(notice, err=True)
        if as_json:
            typer.echo(json.dumps(call.ready))
        for turn in turns:
            reply = await call.say(turn)
            typer.echo("\n".join(map(json.dumps, reply.events) if as_json else _lines(reply)))
            if out:  # after every turn, so that a later failure loses nothing
                heard += reply.audio
                rate = call.ready["audio_out"]["rate"]
                out.write_bytes(wav_bytes(Sound(decode(heard, "pcm16"), rate)))


def _lines(reply: Reply) -> list[str]:
    if not reply.transcript:
        return ["you:    (no speech heard)"]
    timings = ", ".join(f"{stage} {ms} ms" for stage, ms in reply.timings.items() if ms)
    return [
        f"you:    {reply.transcript}",
        *(f"undo:   {action['name']} {as_text(action['args'])}" for action in reply.undone),
        *(f"action: {action['name']} {as_text(action['args'])}" for action in reply.actions),
        f"agent:  {reply.text}",
        f"        [{reply.voice}; {timings}]",
    ]
