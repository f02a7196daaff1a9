"""What one call's characters remember of its player."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Awaitable, Callable
from functools import partial

from agent.characters.library import LoadedAgent
from agent.characters.state import as_text
from agent.conversation.context import Context
from agent.conversation.history import CallerTurn, CharacterTurn, GameEvent, Memory
from agent.recall import memories
from agent.runtime.scheduler import Priority, Ticket
from agent.stack import Stack
from sessions.conversation.characters import Character
from sessions.conversation.game_state import PendingAction
from sessions.persistence.db.memories import MemoryStore
from sessions.persistence.snapshot import SavedMemories, SavedMemory


class PlayerMemory:
    def __init__(self, store: MemoryStore, stack: Stack, player: str, loaded: LoadedAgent) -> None:
        self.names: dict[str, str | None] = {}  # the player's, by character, when the call began
        self._store, self._stack, self._player = store, stack, player
        self._agent = _key_of(loaded)
        self._owner = _hash([player, self._agent])

    async def open(self) -> None:
        self.names = {name: memories.name_in(own) for name, own in (await self._read()).items()}

    def reader(self, character: Character) -> Callable[[], Awaitable[list[Memory]]] | None:
        """Every turn reads them anew, since another replica may have erased them."""

        async def read() -> list[Memory]:
            return (await self._read()).get(character.name or "", [])

        return read if character.rules.character.memory else None

    def keep_turn(self, character: Character, context: Context, *, acted: bool) -> None:
        entry = context.trigger.entry
        if isinstance(entry, GameEvent):
            self.keep_event(character, entry)
        elif isinstance(entry, CallerTurn) and character.rules.character.memory:
            asked = [
                each.speech for each in context.history[-1:] if isinstance(each, CharacterTurn)
            ]
            told = memories.of_turn(entry.text, "".join(asked), time.time(), acted=acted)
            self._change(character, told, [])
            self._store.later(self._player, partial(self._learn_name, character, told))

    async def _learn_name(self, character: Character, told: list[Memory]) -> None:
        """After the words are stored, since it waits for the model."""
        ticket = Ticket(self._owner, Priority.DRAFT)
        read = [await memories.with_name(each, self._stack.llm, ticket) for each in told]
        if named := [each for each in read if each.name]:
            await self._store.change(self._player, self._agent, character.name or "", named)

    def keep_event(self, character: Character, event: GameEvent) -> None:
        self._change(character, [memories.of_event(event.description, time.time())], [])

    def keep_deed(self, sent: PendingAction) -> None:
        """Or forgets it, if it failed or was taken back."""
        has_failed = sent.result and not sent.result.ok
        if bool(has_failed) != bool(sent.action.undoes):
            self._change(sent.character, [], [sent.id])
        elif not sent.definition.lookup:
            deed = memories.of_deed(sent.action, sent.id, time.time())
            self._change(sent.character, [deed], list(filter(None, [sent.action.amends])))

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

    async def settled(self) -> None:
        await self._store.settled(self._player)

    def _change(self, character: Character, added: list[Memory], removed: list[str]) -> None:
        if character.rules.character.memory:
            whose = (self._player, self._agent, character.name or "")
            self._store.later(self._player, partial(self._store.change, *whose, added, removed))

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
