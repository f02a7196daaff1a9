"""The people who have enrolled their voices: adding, forgetting, and following other processes."""

from __future__ import annotations

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress

from agent.audio.pcm import Samples
from agent.engines.base import Reference
from agent.errors import NamedError, named
from agent.runtime.scheduler import Priority, Ticket
from agent.stack import Stack
from agent.voices.enrolment import MAX_KEPT_S, check_enough
from agent.voices.profile import cohort_of, profile_of
from agent.voices.recordings import Recording, Sifted, best_of, reference_from, sift, vector_of
from sessions.persistence.db.database import Database
from sessions.persistence.db.voices import Enrolled, Person, VoiceStore
from sessions.speakers.directory import Directory

log = logging.getLogger(__name__)

POLL_S = 1  # for what other processes have changed
EMBED_BEFORE_READY_S = 10


class People:
    def __init__(self, stack: Stack, database: Database, max_voices: int) -> None:
        self.directory = Directory(Enrolled(-1, [], None), stack.embedder.scale)
        self.watchers: set[Callable[[], None]] = set()  # told of every change
        self._stack = stack
        self._store = VoiceStore(database, stack.embedder.model)
        self._max_voices = max_voices
        self._reading, self._enrolling = asyncio.Lock(), asyncio.Lock()
        self._cohort: Samples | None = None  # made once somebody has enrolled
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

    async def enrol(
        self, name: str, recordings: Sequence[Recording], ticket: Ticket, owner: str | None = None
    ) -> Person:
        """It is stored by the time that this returns. Someone who enrols again keeps their id."""
        clips = await self._sifted(recordings, ticket)
        check_enough([clip.whole for clip in clips], clips)
        heard = await vector_of(clips, self._stack.embedder, ticket)
        async with self._enrolling:
            await self.refresh()
            earlier = [each.id for each in self.directory.same_as(heard, name, owner)]
            if earlier:
                kept = [each for id_ in earlier for each in await self._store.recordings(id_)]
                # What a call has heard may have been stored by an earlier press.
                by_words = {(each.text, len(each.samples)): each for each in [*kept, *recordings]}
                recordings = best_of(by_words.values(), MAX_KEPT_S)
                clips = await self._sifted(recordings, ticket)
                owner = owner or self.directory.people[earlier[0]].owner
            seconds = round(sum(each.seconds for each in recordings), 1)
            voice_id = earlier[0] if earlier else f"voice_{uuid.uuid4().hex}"
            person = Person(voice_id, name, seconds, time.time(), owner)
            profile = await profile_of(clips, self._stack.embedder, ticket)
            await self._store.add(person, recordings, profile.packed(), self._max_voices, earlier)
        await self.refresh()
        return person

    async def owned_by(self, owner: str | None) -> list[Person]:
        await self.refresh()
        return [each for each in self.directory.people.values() if owner and each.owner == owner]

    async def forget(self, *voice_ids: str) -> None:
        await self.refresh()
        for unknown in set(voice_ids) - self.directory.people.keys():
            raise NamedError("unknown_voice", f"No enrolled voice has the id {unknown[:64]!r}.")
        if voice_ids:
            await self._store.delete(voice_ids)
            await self.refresh()

    async def reference(self, person: Person) -> Reference | None:
        return reference_from(await self._store.recordings(person.id))

    async def refresh(self) -> None:
        async with self._reading:
            if enrolled := await self._store.changed_since(self.directory.revision):
                default = self._stack.embedder.scale
                if enrolled.people and default and default.cohort and self._cohort is None:
                    self._cohort = await cohort_of(
                        self._stack, Ticket("cohort", Priority.BACKGROUND)
                    )
                self.directory = await asyncio.to_thread(Directory, enrolled, default, self._cohort)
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
                    profile = await profile_of(clips, self._stack.embedder, ticket)
                    await self._store.add_vector(person.id, profile.packed())
            except Exception as error:
                named(error, "speaker embedder")
                await asyncio.sleep(POLL_S)

    async def _sifted(self, recordings: Sequence[Recording], ticket: Ticket) -> list[Sifted]:
        return [await sift(each.samples, self._stack.vad, ticket) for each in recordings]
