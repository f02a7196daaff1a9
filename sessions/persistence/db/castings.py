"""Characters' voices in the database, so that each keeps its own whoever joins the cast."""

from __future__ import annotations

import time
from collections.abc import Collection

import sqlalchemy as sa
from pydantic import TypeAdapter

from agent.voices.casting import Part
from sessions.persistence.db.database import Database, insert_for
from sessions.persistence.db.tables import castings

MAX_KEPT = 100_000  # those unused for longest go first
_PART = TypeAdapter(Part)


class CastingStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, keys: Collection[str]) -> dict[str, Part]:
        used = castings.update().where(castings.c.key.in_(keys)).values(at=time.time())
        query = used.returning(castings.c.key, castings.c.part)
        rows = await self._database.run(lambda connection: connection.execute(query).all())
        return {row.key: _PART.validate_json(row.part) for row in rows}

    async def add(self, key: str, part: Part) -> Part:
        """Returns the one that stands: another replica may have been first."""
        row = {"key": key, "at": time.time(), "part": _PART.dump_json(part)}
        beyond = sa.select(castings.c.key).order_by(castings.c.at.desc()).offset(MAX_KEPT)

        def add(connection: sa.Connection) -> None:
            connection.execute(insert_for(connection, castings).on_conflict_do_nothing(), row)
            connection.execute(castings.delete().where(castings.c.key.in_(beyond)))

        await self._database.run(add)
        return (await self.read([key]))[key]
