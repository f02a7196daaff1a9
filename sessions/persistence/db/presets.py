"""Session settings that wait for a token's holder. They can be too long to go in the token."""

from __future__ import annotations

import time

import sqlalchemy as sa

from sessions.persistence.db.calls import hash_of
from sessions.persistence.db.database import Database
from sessions.persistence.db.tables import presets


async def put_preset(database: Database, token: str, settings: bytes, expires_at: float) -> None:
    def insert(connection: sa.Connection) -> None:
        connection.execute(presets.delete().where(presets.c.expires_at < time.time()))
        row = {"token_hash": hash_of(token), "expires_at": expires_at, "settings": settings}
        connection.execute(presets.insert(), row)

    await database.run(insert)


async def get_preset(database: Database, token: str) -> bytes | None:
    is_open = (presets.c.token_hash == hash_of(token)) & (presets.c.expires_at > time.time())
    query = presets.select().where(is_open)
    row = await database.run(lambda connection: connection.execute(query).first())
    return row.settings if row else None
