"""The clips that a cloning engine imitates: a user's folder, or Piper reading a passage."""

from __future__ import annotations

import asyncio
from pathlib import Path

from pydantic import Field

from agent.audio.file_reader import AUDIO_SUFFIXES, read_sound_file
from agent.characters.files.loader import read_text
from agent.engines.base import Reference, Voice
from agent.engines.options import EngineOptions
from agent.engines.tts.piper.options import PiperOptions
from agent.errors import NamedError
from agent.text.languages import Language

REFERENCE_RATE = 24_000
MIN_SECONDS, MAX_SECONDS = 3, 30
MAX_VOICES = 64
PASSAGE = (
    "Good morning, and thank you for calling. The bridge by the old mill is closed today, so we "
    "should take the path through the village and judge the weather from there. If you are "
    "hungry, there is usually fresh bread at the shop beside the church, and plenty of time."
)


class ReferenceOptions(EngineOptions):
    references: Path | None = None  # a folder of clips; otherwise rendered from `render_from`
    language: Language = "en"  # of the folder's clips
    render_from: PiperOptions = Field(default_factory=lambda: PiperOptions.model_validate({}))


async def load_references(options: ReferenceOptions, cache_dir: Path) -> dict[Voice, Reference]:
    if options.references:
        folder = options.references.expanduser()
        return await asyncio.to_thread(_read_folder, folder, options.language)
    return await _rendered(options.render_from, cache_dir)


def _read_folder(folder: Path, language: str) -> dict[Voice, Reference]:
    clips = [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in AUDIO_SUFFIXES]
    if not 1 <= len(clips) <= MAX_VOICES:
        raise NamedError(
            "model_unavailable",
            f"{folder} needs 1 to {MAX_VOICES} voices, each a NAME.wav with its words in NAME.txt.",
        )
    return {Voice(clip.stem, language): _read_reference(clip) for clip in clips}


def _read_reference(clip: Path) -> Reference:
    sound = read_sound_file(clip, REFERENCE_RATE, MAX_SECONDS)
    if sound.seconds < MIN_SECONDS:
        raise NamedError("bad_audio", f"{clip} is under {MIN_SECONDS} s. Use 10 to 30 s of speech.")
    words = clip.with_suffix(".lab" if clip.with_suffix(".lab").exists() else ".txt")
    try:
        if not (text := " ".join(read_text(words).split())):
            raise ValueError("it is empty")
    except ValueError as error:
        raise NamedError(
            "model_unavailable", f"{words} must hold the exact words of {clip.name}: {error}."
        ) from None
    return Reference(sound, text)


async def _rendered(options: PiperOptions, cache_dir: Path) -> dict[Voice, Reference]:
    """The same bytes on every start, which is what Fish caches a clip by."""
    from agent.engines.tts.piper.synthesizer import Piper

    piper = Piper(options, cache_dir)
    try:
        await piper.start()
        return {v: Reference(await piper.recording(PASSAGE, v.id), PASSAGE) for v in piper.voices}
    finally:
        await piper.close()
