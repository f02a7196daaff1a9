"""Adds voices to the library after the start: a model's other speakers, and other languages."""

from __future__ import annotations

import asyncio
import logging
import math
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from agent.engines.base import SpeakerEmbedder, Synthesizer
from agent.errors import NamedError
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import now, speculate
from agent.text.languages import language_name
from agent.voices.library import VoiceLibrary
from agent.voices.measures import MeasureCache, Measures

log = logging.getLogger(__name__)

WAIT_S = 10  # of a call's start, for a download that then goes on without it
RETRY_S = 600
MAX_LANGUAGES = 16  # that are fetched
IDLE = Ticket("voices", Priority.BACKGROUND, due=math.inf)


class Growth:
    def __init__(
        self, library: VoiceLibrary, tts: Synthesizer, embedder: SpeakerEmbedder, cache_dir: Path
    ) -> None:
        self.notices: list[str] = []
        self._library, self._tts, self._embedder = library, tts, embedder
        self._cache = MeasureCache(cache_dir, embedder.model)
        self._fetches: dict[str | None, tuple[float, asyncio.Task[None]]] = {}
        self._measuring: list[asyncio.Task[None]] = []
        self._fetch(None)

    def close(self) -> None:
        for task in (*(task for _, task in self._fetches.values()), *self._measuring):
            task.cancel()

    def speaks(self, language: str) -> bool:
        return self._tts.is_multilingual or self._library.has(language)

    def notice_for(self, language: str) -> str:
        return (
            f"There is no {language_name(language)} voice, so one of another language reads it. "
            "The server's tts.voices can name one."
        )

    async def provide(self, languages: Iterable[str], voices: Iterable[str] = ()) -> list[str]:
        """Waits a while for these to join the library. Returns a notice for each that has not."""
        wanted = [each for each in dict.fromkeys(languages) if not self.speaks(each)]
        fetches = [task for language in wanted if (task := self._fetch(language))]
        if any(voice not in self._library.voices for voice in voices):
            fetches.append(self._fetches[None][1])
        if fetches:
            await asyncio.wait(fetches, timeout=WAIT_S)
        return [self.notice_for(each) for each in wanted if not self.speaks(each)]

    def _fetch(self, language: str | None) -> asyncio.Task[None] | None:
        began, task = self._fetches.get(language, (-math.inf, None))
        fetched = sum(not t.done() or self.speaks(k) for k, (_, t) in self._fetches.items() if k)
        if now() > began + RETRY_S and (task is None or task.done()) and fetched < MAX_LANGUAGES:
            self._fetches[language] = (now(), task := speculate(self._add(language)))
        return task

    async def _add(self, language: str | None) -> None:
        """All that is kept on disk and the first voice are ready when this returns."""
        library, added = self._library, []
        async for voice in self._tts.more_voices(language):
            if isinstance(voice, str):
                log.warning("%s", voice)
                self.notices += [voice] * (language is None)
            else:
                library.add(voice)
                added += [voice.id] * (voice.id not in library.measures)
        kept = await asyncio.to_thread(self._cache.read) if added else {}
        keys = {voice: self._cache.key(voice, self._tts.version_of(voice)) for voice in added}
        for voice, key in keys.items():
            library.add(library.voices[voice], kept.get(key))
        if missing := [pair for pair in keys.items() if pair[1] not in kept]:
            await self._measure(missing[:1])
            self._measuring.append(speculate(self._measure(missing[1:])))

    async def _measure(self, keys: list[tuple[str, str]]) -> None:
        """At the lowest priority, so hundreds take minutes of idle time."""
        try:
            for voice, key in keys:
                sample = await self._tts.sample(voice)
                measures = await Measures.of(voice, sample, self._tts, self._embedder, IDLE)
                self._library.add(self._library.voices[voice], measures)
                await asyncio.to_thread(self._cache.add, key, measures)
        except (NamedError, OSError, sqlite3.Error) as error:
            log.warning("Some voices were not measured, and so are not matched: %s", error)
