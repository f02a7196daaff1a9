"""What matching, adapting and naming cost: `python -m benchmarks.voice_costs`."""

from __future__ import annotations

import asyncio
import time
from contextlib import aclosing

import numpy as np

from agent.audio.acoustics import BANDS_HZ, PITCHES_HZ, Traits
from agent.audio.adaptation import Adaptation
from agent.engines.base import Voice
from agent.engines.settings import EngineSettings
from agent.engines.speaker.resemblyzer import HIDDEN, Resemblyzer
from agent.engines.tts.piper.synthesizer import Piper
from agent.runtime.scheduler import Ticket
from agent.voices.library import VoiceLibrary
from agent.voices.measures import Measures
from agent.voices.profile import COPIES, Profile
from sessions.persistence.db.voices import Enrolled, Person
from sessions.speakers.directory import Directory

ENROLLED, LIBRARY, ROUNDS = 10_000, 1000, 40
CLAUSE = "That sounds like a good idea."


def lookup() -> None:
    vectors = np.random.default_rng(0).random((ENROLLED, HIDDEN), np.float32)
    profiles = (
        Profile(np.tile(each, (COPIES, 1)), np.zeros(len(PITCHES_HZ), "f4")) for each in vectors
    )
    people = [(Person(str(n), str(n), 0, 0), each.packed()) for n, each in enumerate(profiles)]
    directory, times = Directory(Enrolled(0, people, None), Resemblyzer.scale), []
    for vector in vectors[:ROUNDS]:
        began = time.perf_counter()
        directory.identify(vector)
        times.append(1000 * (time.perf_counter() - began))
    print(f"Lookup among {ENROLLED}: median {np.median(times):.1f} ms, worst {max(times):.1f} ms")


def match() -> None:
    """The first one builds the table."""
    random, times = np.random.default_rng(0), []
    measures = [
        Measures(
            random.random(HIDDEN, np.float32),
            Traits(random.random(len(PITCHES_HZ)) * 9, np.zeros(len(BANDS_HZ)), 99, 99),
        )
        for _ in range(LIBRARY)
    ]
    library = VoiceLibrary({Voice(str(n), "en"): m for n, m in enumerate(measures)}, centred=False)
    for heard in measures[:ROUNDS]:
        began = time.perf_counter()
        library.nearest(heard, "en", None)
        times.append(1000 * (time.perf_counter() - began))
    print(f"Match among {LIBRARY}: median {np.median(times):.1f} ms, worst {max(times):.1f} ms")


async def first_sound() -> None:
    settings = EngineSettings()
    piper = Piper(settings.tts, settings.cache_dir)
    await piper.start()
    higher = Adaptation(1.2, 1.05, 1, (0,) * len(BANDS_HZ))
    voice, times = piper.voices[0].id, {"plain": [], "adapted": []}
    for _ in range(ROUNDS):
        plain = piper.speak(CLAUSE, voice, Ticket("benchmark"))
        adapted = piper.speak_adapted(CLAUSE, voice, Ticket("benchmark"), higher)
        for kind, sounds in (("plain", plain), ("adapted", adapted)):
            began = time.perf_counter()
            async with aclosing(sounds):
                await anext(sounds)
            times[kind].append(1000 * (time.perf_counter() - began))
    await piper.close()
    print("First sound:", *(f"{kind} {np.median(each):.0f} ms" for kind, each in times.items()))


if __name__ == "__main__":
    lookup()
    match()
    asyncio.run(first_sound())
