"""Calls in the database, so that any process can take one over."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from sessions.persistence.db.database import Database
from sessions.persistence.db.tables import calls


@dataclass(frozen=True)
class Lease:
    """The right to write one call. It ends when the call is resumed elsewhere."""

    token_hash: str
    epoch: int = 0

    @property
    def row(self) -> sa.ColumnElement[bool]:
        return (calls.c.token_hash == self.token_hash) & (calls.c.epoch == self.epoch)


def hash_of(token: str) -> str:
    """Whoever reads the database must not be able to resume its calls."""
    return hashlib.sha256(token.encode()).hexdigest()


class CallStore:
    def __init__(self, database: Database, window_s: float) -> None:
        self._database = database
        self._window_s = window_s

    async def create(self, lease: Lease, session_id: str, snapshot: bytes) -> None:
        row = {"session_id": session_id, "expires_at": self._expiry, "snapshot": snapshot}
        row |= vars(lease)
        await self._database.run(lambda connection: connection.execute(calls.insert(), row))

    async def read(self, token_hash: str) -> bytes | None:
        query = sa.select(calls.c.snapshot).where(self._is_open(token_hash))
        row = await self._database.run(lambda connection: connection.execute(query).first())
        return row.snapshot if row else None

    async def take_over(self, token_hash: str) -> tuple[Lease, bytes] | None:
        change = calls.update().where(self._is_open(token_hash))
        change = change.values(epoch=calls.c.epoch + 1, expires_at=self._expiry)
        query = change.returning(calls.c.epoch, calls.c.snapshot)
        row = await self._database.run(lambda connection: connection.execute(query).first())
        return (Lease(token_hash, row.epoch), row.snapshot) if row else None

    async def write(self, lease: Lease, snapshot: bytes) -> bool:
        """Returns whether the lease still holds."""
        change = calls.update().where(lease.row).values(snapshot=snapshot, expires_at=self._expiry)
        return await self._database.run(
            lambda connection: bool(connection.execute(change).rowcount)
        )

    async def delete(self, lease: Lease) -> None:
        change = calls.delete().where(lease.row)
        await self._database.run(lambda connection: connection.execute(change), erases=True)

    async def renew(self, leases: Collection[Lease]) -> set[Lease]:
        """Keeps these calls open and deletes the expired. Returns the leases that still hold."""
        ours = calls.c.token_hash.in_([lease.token_hash for lease in leases])
        renewal = calls.update().where(ours).values(expires_at=self._expiry)

        def renew(connection: sa.Connection) -> tuple[set[Lease], int]:
            rows = connection.execute(renewal.returning(calls.c.token_hash, calls.c.epoch)).all()
            expired = connection.execute(calls.delete().where(calls.c.expires_at < time.time()))
            return {Lease(row.token_hash, row.epoch) for row in rows}, expired.rowcount

        held, expired = await self._database.run(renew)
        if expired:
            await self._database.run(lambda connection: None, erases=True)
        return held

    @property
    def _expiry(self) -> float:
        return time.time() + self._window_s

    @staticmethod
    def _is_open(token_hash: str) -> sa.ColumnElement[bool]:
        return (calls.c.token_hash == token_hash) & (calls.c.expires_at >= time.time())
