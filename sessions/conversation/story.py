"""How far one call's story has come: which answers and beats have been heard."""

from __future__ import annotations

import asyncio

from agent.characters.rules.story import StoryLine
from agent.characters.state.effects import Changes, applied, changes_by
from agent.errors import NamedError
from sessions.conversation.characters import Characters
from sessions.conversation.game_state import GameState
from sessions.protocol import events
from sessions.protocol.outbox import Outbox


class Story:
    def __init__(self, characters: Characters, game: GameState, outbox: Outbox) -> None:
        self._characters, self._game, self._outbox = characters, game, outbox

    async def changes_by(self, line: StoryLine) -> Changes:
        """Worked out as it begins, since nothing may wait once it has ended."""
        try:
            return await asyncio.to_thread(changes_by, line.sets, {}, self._game.state)
        except (ValueError, NamedError) as error:
            self._report(line, error)
            return ()

    def heard(
        self, line: StoryLine, changes: Changes, character: str | None, reply_id: str
    ) -> None:
        told = self._characters.told
        self._characters.told = {**told, line.key: told.get(line.key, 0) + 1}
        try:
            if changes:
                self._game.check_room(state := applied(self._game.state, changes))
                self._game.change_own(state)
        except ValueError as error:
            self._report(line, error)
        if line.topic:
            self._outbox.put(events.TopicHeard(line.topic, character, reply_id))

    def _report(self, line: StoryLine, cause: Exception) -> None:
        message = f"In the set of {line.topic or 'a beat'}, {str(cause).rstrip('.')}."
        self._outbox.put(events.Error.of(NamedError("set_failed", message)))
