"""The sound of authored lines that were spoken lately."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import AsyncGenerator, Callable, Hashable
from contextlib import aclosing

from agent.audio.pcm import Sound

MAX_SECONDS = 300  # about 26 MB at Piper's rate


class AudioCache:
    def __init__(self) -> None:
        self._lines: OrderedDict[Hashable, list[Sound]] = OrderedDict()

    async def speak(
        self, key: Hashable, synthesize: Callable[[], AsyncGenerator[Sound]]
    ) -> AsyncGenerator[Sound]:
        if key in self._lines:
            self._lines.move_to_end(key)
            for sound in self._lines[key]:
                yield sound
            return
        made = []
        async with aclosing(synthesize()) as sounds:
            async for sound in sounds:
                made.append(sound)
                yield sound
        self._lines[key] = made
        while sum(sound.seconds for line in self._lines.values() for sound in line) > MAX_SECONDS:
            self._lines.popitem(last=False)
