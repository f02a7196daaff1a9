"""A backend's changes of state, on their way to whichever process holds the call."""

from __future__ import annotations

import json
import time
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from agent.characters.state.values import as_text
from agent.errors import NamedError
from sessions.persistence.db.database import Database
from sessions.persistence.db.tables import calls
from sessions.persistence.db.tables import state_patches as patches

MAX_WAITING = 100  # for one call


class PatchStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, session_id: str, patch: dict[str, Any], kept_s: float) -> int:
        """Returns its number."""
        row = {"session_id": session_id, "expires_at": time.time() + kept_s}
        insert = patches.insert().values(**row, patch=as_text(patch).encode())
        count = sa.select(sa.func.count()).where(patches.c.session_id == session_id)

        def add(connection: sa.Connection) -> int:
            connection.execute(patches.delete().where(patches.c.expires_at < time.time()))
            if connection.execute(count).scalar_one() >= MAX_WAITING:
                message = f"{MAX_WAITING} patches are already waiting for this call."
                raise NamedError("queue_full", message)
            return int(connection.execute(insert.returning(patches.c.number)).scalar_one())

        return await self._database.run(add)

    async def waiting(self, session_ids: Collection[str]) -> list[tuple[int, str, dict[str, Any]]]:
        """The number, the call and the patch of each, oldest first."""
        query = patches.select().where(patches.c.session_id.in_(session_ids)).order_by("number")
        rows = await self._database.run(lambda connection: connection.execute(query).all())
        return [(row.number, row.session_id, json.loads(row.patch)) for row in rows]

    async def remove(self, number: int) -> None:
        change = patches.delete().where(patches.c.number == number)
        await self._database.run(lambda connection: connection.execute(change))

    async def stored_state(self, session_id: str) -> dict[str, Any] | None:
        """None if no such call is stored."""
        is_open = (calls.c.session_id == session_id) & (calls.c.expires_at >= time.time())
        query = sa.select(calls.c.snapshot).where(is_open)
        snapshot = await self._database.run(lambda connection: connection.scalar(query))
        return dict(json.loads(snapshot)["state"]) if snapshot else None
