"""Players' memories in the database. Each player's changes happen in order, in the background."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from agent.conversation.history import Memory
from agent.errors import NamedError
from agent.runtime.tasks import speculate
from sessions.persistence.db.database import Database, insert_for
from sessions.persistence.db.tables import memories

MAX_TOLD, MAX_OTHERS = 500, 200  # for each character; deeds never push out what was told
MAX_FOR_PLAYER = 5000
MAX_PENDING = 1000

_OLDEST_FIRST = (memories.c.at, memories.c.id)


class MemoryStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._last: dict[str, asyncio.Task[None]] = {}
        self._pending: Counter[str] = Counter()

    def check_room(self, player: str) -> None:
        if self._pending[player] >= MAX_PENDING:
            message = f"{MAX_PENDING} memories are waiting to be written. Send fewer events."
            raise NamedError("queue_full", message)

    def later(self, player: str, change: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        """It outlives its call, and whatever reads this player's memories waits for it."""
        before = self._last.get(player)

        async def run() -> None:
            try:
                if before:
                    await asyncio.wait([before])
                await change()
            finally:
                self._pending[player] -= 1
                if not self._pending[player]:
                    del self._pending[player], self._last[player]

        self._pending[player] += 1
        self._last[player] = task = speculate(run())
        return task

    async def settled(self, player: str) -> None:
        if last := self._last.get(player):
            await asyncio.wait([last])

    async def read(self, player: str, agent: str) -> dict[str, list[Memory]]:
        """By character, oldest first."""
        kept: dict[str, list[Memory]] = {}
        for row in await self._rows(player, memories.c.agent == agent):
            memory = Memory(row["id"], row["kind"], row["text"], row["at"], row["name"])
            kept.setdefault(row["character"], []).append(memory)
        return kept

    async def listed(self, player: str) -> list[dict[str, Any]]:
        return await self._rows(player, sa.true())

    async def change(
        self,
        player: str,
        agent: str,
        character: str,
        added: Sequence[Memory] = (),
        removed: Collection[str] = (),
    ) -> None:
        """Only from `later`."""
        own = _of(player) & (memories.c.agent == agent) & (memories.c.character == character)
        is_told = memories.c.kind == "told"

        def change(connection: sa.Connection) -> None:
            connection.execute(memories.delete().where(own & memories.c.id.in_(removed)))
            _insert(connection, player, agent, {character: added})
            _trim(connection, own & is_told, MAX_TOLD)
            _trim(connection, own & ~is_told, MAX_OTHERS)
            _trim(connection, _of(player), MAX_FOR_PLAYER)

        if added or removed:
            await self._database.run(change)

    async def set_name(self, player: str, agent: str, memory: Memory) -> None:
        """Never an insert, which would bring back what has been erased meanwhile."""
        await self.settled(player)
        own = _of(player) & (memories.c.agent == agent) & (memories.c.id == memory.id)
        change = memories.update().where(own).values(name=memory.name)
        await self._database.run(lambda connection: connection.execute(change))

    async def replace(self, player: str, agent: str, kept: Mapping[str, Sequence[Memory]]) -> None:
        def replace(connection: sa.Connection) -> None:
            connection.execute(memories.delete().where(_of(player) & (memories.c.agent == agent)))
            _insert(connection, player, agent, kept)
            _trim(connection, _of(player), MAX_FOR_PLAYER)

        await self.settled(player)
        await self._database.run(replace, erases=True)

    async def erase(self, player: str) -> int:
        await self.settled(player)
        change = memories.delete().where(_of(player))
        return await self._database.run(lambda c: c.execute(change).rowcount, erases=True)

    async def _rows(self, player: str, where: sa.ColumnElement[bool]) -> list[dict[str, Any]]:
        await self.settled(player)
        query = memories.select().where(_of(player) & where).order_by(*_OLDEST_FIRST)
        return await self._database.run(lambda c: list(map(dict, c.execute(query).mappings())))


def _of(player: str) -> sa.ColumnElement[bool]:
    return memories.c.player == player


def _insert(
    connection: sa.Connection, player: str, agent: str, kept: Mapping[str, Sequence[Memory]]
) -> None:
    rows = {
        (character, memory.id): vars(memory)
        | {"player": player, "agent": agent, "character": character}
        | {"text": memory.text.replace("\0", " ")}  # PostgreSQL refuses it
        for character, own in kept.items()
        for memory in own
    }
    insert = insert_for(connection, memories)
    newer = {key: insert.excluded[key] for key in ("text", "at", "name")}
    if rows:
        upsert = insert.on_conflict_do_update(index_elements=memories.primary_key, set_=newer)
        connection.execute(upsert, list(rows.values()))


def _trim(connection: sa.Connection, where: sa.ColumnElement[bool], limit: int) -> None:
    """The oldest go first, but the newest that gives the player's name stays."""
    key = sa.tuple_(*memories.primary_key)
    named_at = sa.select(sa.func.max(memories.c.at)).where(where & (memories.c.name != ""))
    is_the_name = memories.c.at == sa.func.coalesce(named_at.correlate(None).scalar_subquery(), -1)
    order = (is_the_name.desc(), memories.c.at.desc())
    beyond = sa.select(*memories.primary_key).where(where).order_by(*order).offset(limit)
    if keys := connection.execute(beyond).all():
        connection.execute(memories.delete().where(key.in_(keys)))
