"""The people who have enrolled their voices, and the search among them."""

from __future__ import annotations

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from agent.audio.pcm import Samples
from agent.engines.base import Reference, Scale
from agent.errors import NamedError, named
from agent.replies.stack import Stack
from agent.runtime.scheduler import Priority, Ticket
from agent.voices.enrolment import check_enough
from agent.voices.recordings import Recording, Sifted, reference_from, sift, vector_of
from sessions.persistence.db.database import Database
from sessions.persistence.db.voices import Enrolled, Person, VoiceStore

log = logging.getLogger(__name__)

POLL_S = 1  # for what other processes have changed
EMBED_BEFORE_READY_S = 10


class Directory:
    """The enrolled at one moment."""

    def __init__(self, enrolled: Enrolled, default_scale: Scale | None) -> None:
        self.revision = enrolled.revision
        self.scale = enrolled.scale or default_scale
        self.people = {person.id: person for person, _ in enrolled.people}
        self.unembedded = [person for person, vector in enrolled.people if vector is None]
        self._embedded = [person for person, vector in enrolled.people if vector is not None]
        vectors = [vector for _, vector in enrolled.people if vector is not None]
        self._vectors = self.scale.unit(np.stack(vectors)) if self.scale and vectors else None

    def identify(self, vector: Samples) -> Person | None:
        if self.scale is None or self._vectors is None:
            return None
        cosines = self._vectors @ self.scale.unit(vector)
        best = int(cosines.argmax())
        return self._embedded[best] if cosines[best] >= self.scale.same_person else None


class People:
    def __init__(self, stack: Stack, database: Database, max_voices: int) -> None:
        self.directory = Directory(Enrolled(-1, [], None), stack.embedder.scale)
        self.watchers: set[Callable[[], None]] = set()  # told of every change
        self._stack = stack
        self._store = VoiceStore(database, stack.embedder.model)
        self._max_voices = max_voices
        self._reading = asyncio.Lock()
        self._embedding: asyncio.Task[None] | None = None
        self._polling: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self.refresh()
        if self._embedding:
            await asyncio.wait([self._embedding], timeout=EMBED_BEFORE_READY_S)
            await self.refresh()
        self._polling = asyncio.create_task(self._poll())

    def close(self) -> None:
        for task in filter(None, [self._polling, self._embedding]):
            task.cancel()

    async def enrol(self, name: str, recordings: Sequence[Recording], ticket: Ticket) -> Person:
        """It is stored by the time that this returns."""
        clips = await self._sifted(recordings, ticket)
        check_enough([clip.whole for clip in clips], clips)
        seconds = round(sum(each.seconds for each in recordings), 1)
        person = Person(f"voice_{uuid.uuid4().hex}", name, seconds, time.time())
        vector = await vector_of(clips, self._stack.embedder, ticket)
        await self._store.add(person, recordings, vector, self._max_voices)
        await self.refresh()
        return person

    async def forget(self, voice_id: str) -> None:
        await self.refresh()
        if voice_id not in self.directory.people:
            raise NamedError("unknown_voice", f"No enrolled voice has the id {voice_id[:64]!r}.")
        await self._store.delete(voice_id)
        await self.refresh()

    async def reference(self, person: Person) -> Reference | None:
        return reference_from(await self._store.recordings(person.id))

    async def refresh(self) -> None:
        async with self._reading:
            if enrolled := await self._store.changed_since(self.directory.revision):
                default = self._stack.embedder.scale
                self.directory = await asyncio.to_thread(Directory, enrolled, default)
                for watcher in list(self.watchers):
                    watcher()
        if self.directory.unembedded and (self._embedding is None or self._embedding.done()):
            self._embedding = asyncio.create_task(self._embed_again(self.directory.unembedded))

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_S)
            with suppress(NamedError):  # it is logged, and the last directory still serves
                await self.refresh()

    async def _embed_again(self, people: Sequence[Person]) -> None:
        log.info("Embedding %d enrolled voices with %s", len(people), self._stack.embedder.model)
        ticket = Ticket("enrolments", Priority.BACKGROUND)
        for person in people:
            try:
                if recordings := await self._store.recordings(person.id):
                    clips = await self._sifted(recordings, ticket)
                    vector = await vector_of(clips, self._stack.embedder, ticket)
                    await self._store.add_vector(person.id, vector)
            except Exception as error:
                named(error, "speaker embedder")
                await asyncio.sleep(POLL_S)

    async def _sifted(self, recordings: Sequence[Recording], ticket: Ticket) -> list[Sifted]:
        return [await sift(each.samples, self._stack.vad, ticket) for each in recordings]
