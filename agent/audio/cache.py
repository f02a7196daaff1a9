"""The sound of authored lines that were spoken lately."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Hashable
from contextlib import aclosing, suppress

from cachetools import LRUCache

from agent.audio.pcm import Sound

MAX_SECONDS = 300  # about 26 MB at Piper's rate


class AudioCache:
    def __init__(self) -> None:
        self._lines: LRUCache[Hashable, list[Sound]] = LRUCache(
            MAX_SECONDS, lambda line: sum(sound.seconds for sound in line)
        )

    async def speak(
        self, key: Hashable, synthesize: Callable[[], AsyncGenerator[Sound]]
    ) -> AsyncGenerator[Sound]:
        if key in self._lines:
            for sound in self._lines[key]:
                yield sound
            return
        made = []
        async with aclosing(synthesize()) as sounds:
            async for sound in sounds:
                made.append(sound)
                yield sound
        with suppress(ValueError):  # it is longer than the cache
            self._lines[key] = made
