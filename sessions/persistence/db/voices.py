"""Enrolled voices in the database. Each change is one transaction, so none is ever half there."""

from __future__ import annotations

import io
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import soundfile
import sqlalchemy as sa

from agent.audio.pcm import RATE, Samples
from agent.engines.base import Scale
from agent.errors import NamedError
from agent.voices.profile import VERSION
from agent.voices.recordings import Recording
from sessions.persistence.db import tables
from sessions.persistence.db.database import Database


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    seconds: float
    consented_at: float
    owner: str | None = None


@dataclass(frozen=True)
class Enrolled:
    revision: int
    people: list[tuple[Person, Samples | None]]  # a packed profile, once there is one
    scale: Scale | None


class VoiceStore:
    def __init__(self, database: Database, model: str) -> None:
        self._database = database
        self._model = model
        self._profiles = f"{model} {VERSION}"  # what their rows in `vectors` are filed under

    async def add(
        self,
        person: Person,
        recordings: Sequence[Recording],
        vector: Samples,
        limit: int,
        replaces: Collection[str] = (),
    ) -> None:
        def insert(connection: sa.Connection) -> None:
            _raise_revision(connection)
            connection.execute(tables.voices.delete().where(tables.voices.c.id.in_(replaces)))
            count = connection.scalar(sa.select(sa.func.count()).select_from(tables.voices))
            if (count or 0) >= limit:
                raise NamedError("too_many_voices", f"{limit} voices are enrolled. Delete some.")
            connection.execute(tables.voices.insert().values(asdict(person)))
            for position, each in enumerate(recordings):
                row = {"position": position, "flac": _flac(each.samples), "text": each.text}
                connection.execute(tables.recordings.insert().values(voice_id=person.id, **row))
            self._insert_vector(connection, person.id, vector)

        await self._database.run(insert, erases=bool(replaces))

    async def add_vector(self, voice_id: str, vector: Samples) -> None:
        def insert(connection: sa.Connection) -> None:
            _raise_revision(connection)
            # Another process may have deleted the voice, or got here first.
            lacking = self._with_vectors().where(tables.vectors.c.vector.is_(None))
            if connection.execute(lacking.where(tables.voices.c.id == voice_id)).first():
                self._insert_vector(connection, voice_id, vector)

        await self._database.run(insert)

    async def delete(self, voice_ids: Collection[str]) -> None:
        def delete(connection: sa.Connection) -> None:
            _raise_revision(connection)
            connection.execute(tables.voices.delete().where(tables.voices.c.id.in_(voice_ids)))

        await self._database.run(delete, erases=True)

    async def set_scale(self, scale: Scale) -> None:
        def replace(connection: sa.Connection) -> None:
            _raise_revision(connection)
            connection.execute(tables.scales.delete().where(tables.scales.c.model == self._model))
            centre = None if scale.centre is None else _packed(scale.centre)
            row: dict[str, Any] = {"same_person": scale.same_person, "new_person": scale.new_person}
            row |= {"model": self._model, "centre": centre}
            connection.execute(tables.scales.insert().values(row))

        await self._database.run(replace)

    async def recordings(self, voice_id: str) -> list[Recording]:
        table = tables.recordings
        query = table.select().where(table.c.voice_id == voice_id).order_by(table.c.position)
        return await self._database.run(
            lambda connection: [
                Recording(soundfile.read(io.BytesIO(row.flac), dtype="float32")[0], row.text)
                for row in connection.execute(query)
            ]
        )

    async def changed_since(self, revision: int | None) -> Enrolled | None:
        def read(connection: sa.Connection) -> Enrolled | None:
            latest = connection.execute(tables.revision.select()).scalar_one()
            if latest == revision:
                return None
            rows = connection.execute(self._with_vectors().order_by(tables.voices.c.consented_at))
            people = [(Person(*row[:5]), _unpacked(row.vector)) for row in rows]
            own = tables.scales.select().where(tables.scales.c.model == self._model)
            row = connection.execute(own).first()
            scale = Scale(row.same_person, row.new_person, _unpacked(row.centre)) if row else None
            return Enrolled(latest, people, scale)

        return await self._database.run(read)

    def _with_vectors(self) -> sa.Select[*tuple[Any, ...]]:
        voices, vectors = tables.voices, tables.vectors
        own = (vectors.c.voice_id == voices.c.id) & (vectors.c.model == self._profiles)
        return sa.select(voices, vectors.c.vector).select_from(voices.outerjoin(vectors, own))

    def _insert_vector(self, connection: sa.Connection, voice_id: str, vector: Samples) -> None:
        row = {"voice_id": voice_id, "model": self._profiles, "vector": _packed(vector)}
        connection.execute(tables.vectors.insert().values(row))


def _raise_revision(connection: sa.Connection) -> None:
    """First in a transaction, since its row lock also makes writers take turns."""
    connection.execute(tables.revision.update().values(number=tables.revision.c.number + 1))


def _flac(samples: Samples) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, format="FLAC", subtype="PCM_16")
    return file.getvalue()


def _packed(vector: Samples) -> bytes:
    return vector.astype("<f4").tobytes()


def _unpacked(data: bytes | None) -> Samples | None:
    return None if data is None else np.frombuffer(data, "<f4")
