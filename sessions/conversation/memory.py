"""What one call's characters remember of its player."""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from agent.characters.files.library import LoadedAgent
from agent.characters.state.values import as_text
from agent.conversation.context import Context
from agent.conversation.history import CallerTurn, CharacterTurn, Entry, GameEvent, Memory
from agent.conversation.records import Record
from agent.errors import NamedError
from agent.recall import memories
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import now, speculate
from agent.stack import Stack
from sessions.conversation.characters import Character
from sessions.persistence.db.memories import MemoryStore
from sessions.persistence.snapshot import SavedMemories, SavedMemory

NAMES_AT_START = 4  # left unread by a crash
NAME_DUE_S = 120  # after what is read ahead for the next turn
NAME_TIMEOUT_S = 3  # at the end of a call


class PlayerMemory:
    def __init__(self, store: MemoryStore, stack: Stack, player: str, loaded: LoadedAgent) -> None:
        self.names: dict[str, str | None] = {}  # the player's, by character, when the call began
        self._store, self._stack, self._player = store, stack, player
        self._agent = _key_of(loaded)
        self._owner = _hash([player, self._agent])
        self._writes: list[asyncio.Task[None]] = []
        self._unread: dict[str, Memory] = {}  # by id. They may have the player's name
        self._reading: asyncio.Task[None] | None = None

    async def open(self) -> None:
        kept = await self._read()
        if unread := {each.id: each for own in kept.values() for each in own if each.name == ""}:
            newest = sorted(unread.values(), key=lambda each: each.at)[-NAMES_AT_START:]
            self._unread |= {each.id: each for each in newest}
            await self._read_names(Ticket(self._owner, Priority.DRAFT))
            kept = await self._read()
        self.names = {name: memories.name_in(own) for name, own in kept.items()}

    def reader(self, character: Character) -> Callable[[], Awaitable[list[Memory]]] | None:
        """Every turn reads them anew, since another replica may have erased them."""

        async def read() -> list[Memory]:
            return (await self._read()).get(character.name or "", [])

        return read if character.rules.character.memory else None

    def keep_turn(
        self, character: Character, context: Context, replaced: tuple[Entry, ...], *, acts: bool
    ) -> None:
        """`replaced` is the history of its first part, if that was answered too soon."""
        entry = context.trigger.entry
        if isinstance(entry, GameEvent):
            self.keep_event(character, entry)
        elif isinstance(entry, CallerTurn) and character.rules.character.memory:
            asked = [
                each.speech for each in context.history[-1:] if isinstance(each, CharacterTurn)
            ]
            of_turn = partial(memories.of_turn, asked="".join(asked), at=time.time(), acted=acts)
            parts = [m.id for e in replaced if isinstance(e, CallerTurn) for m in of_turn(e.text)]
            self._change(character, told := of_turn(entry.text), parts)
            self._unread |= {each.id: each for each in told if each.name == ""}

    def learn_name(self) -> None:
        """For when the model is free."""
        if self._unread and (self._reading is None or self._reading.done()):
            ticket = Ticket(self._owner, Priority.BACKGROUND, now() + NAME_DUE_S)
            self._reading = speculate(self._read_names(ticket))

    async def _read_names(self, ticket: Ticket) -> None:
        with suppress(NamedError):  # they stay unread, for the next call
            while self._unread:
                oldest = self._unread.pop(next(iter(self._unread)))
                read = await memories.with_name(oldest, self._stack.llm, ticket)
                await self._store.set_name(self._player, self._agent, read)

    def check_room(self) -> None:
        self._store.check_room(self._player)

    def keep_event(self, character: Character, event: GameEvent) -> None:
        self._change(character, [memories.of_event(event.description, time.time())], [])

    def keep_deed(self, character: Character, record: Record) -> None:
        """Or forgets it, if it no longer stands."""
        definition = character.rules.character.actions.get(record.action.name)
        if not record.stands:
            self._change(character, [], [record.id])
        elif not (definition and definition.lookup):
            self._change(character, [memories.of_deed(record.action, record.id, time.time())], [])

    async def saved(self) -> SavedMemories:
        kept = await self._store.read(self._player, self._agent)
        characters = {name: [SavedMemory(**vars(m)) for m in own] for name, own in kept.items()}
        return SavedMemories(owner=self._owner, characters=characters)

    async def restore(self, saved: SavedMemories | None) -> None:
        """A save file without this player's memories of this agent leaves them as they are."""
        if saved and saved.owner == self._owner:
            kept = {
                name: [Memory(**dict(m)) for m in own] for name, own in saved.characters.items()
            }
            await self._store.replace(self._player, self._agent, kept)
            await self.open()

    async def stored(self) -> None:
        """Returns once all so far is in the database. Raises `NamedError` if some is not."""
        for write in list(self._writes):
            await asyncio.shield(write)

    async def settled(self) -> None:
        await self._store.settled(self._player)
        if self._reading:
            await asyncio.wait([self._reading], timeout=NAME_TIMEOUT_S)

    def _change(self, character: Character, added: list[Memory], removed: list[str]) -> None:
        if character.rules.character.memory and (added or removed):
            whose = (self._player, self._agent, character.name or "")
            change = partial(self._store.change, *whose, added, removed)
            self._writes = [each for each in self._writes if not each.done() or each.exception()]
            self._writes.append(self._store.later(self._player, change))

    async def _read(self) -> dict[str, list[Memory]]:
        """A failure is an error: a character who had forgotten would be a wrong answer."""
        return await self._store.read(self._player, self._agent)


def _key_of(loaded: LoadedAgent) -> str:
    """An inline agent never shares a key with a file, or it could read that one's memories."""
    agent = loaded.agent
    if loaded.name:
        return agent.id or loaded.name
    return f"inline:{agent.id or _hash([agent.instructions, *agent.characters])}"


def _hash(parts: list[str]) -> str:
    return hashlib.sha256(as_text(parts).encode(errors="replace")).hexdigest()[:24]
