"""OpenAI's voice names, each standing for a voice of the library."""

from __future__ import annotations

from agent.voices.library import VoiceLibrary

OPENAI_VOICES = (
    "alloy", "nova", "echo", "onyx", "ash", "coral", "shimmer",
    "ballad", "fable", "verse", "marin", "sage", "cedar",
)  # fmt: skip


def library_voice(library: VoiceLibrary, name: str) -> str:
    if name in OPENAI_VOICES and name not in library.voices:
        return library.first[OPENAI_VOICES.index(name) % len(library.first)]
    library.check(name)
    return name
