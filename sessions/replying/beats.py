"""Has each beat spoken once, when its test first holds."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from agent.characters.files.story import Beat
from agent.characters.rules.story import StoryLine
from agent.characters.state.jsonpath import StateQueries
from agent.conversation.context import Trigger
from agent.errors import NamedError
from sessions.conversation.channel import Channel
from sessions.conversation.game_state import GameState, State
from sessions.conversation.scene import Scene
from sessions.protocol.events import Error
from sessions.replying.requests import Rank, ReplyRequest
from sessions.replying.scheduler import ReplyScheduler

MAX_UNTESTED = 64  # states. Beyond this a test that held only for a moment may be missed


class Beats:
    def __init__(
        self,
        beats: Sequence[Beat],
        game: GameState,
        scene: Scene,
        scheduler: ReplyScheduler,
        channel: Channel,
    ) -> None:
        self._beats, self._game, self._scene = beats, game, scene
        self._scheduler, self._channel = scheduler, channel
        self._untested: list[State] = []
        self._testing: asyncio.Task[None] | None = None

    def check(self) -> None:
        """For each new state."""
        if self._unspoken():
            self._untested = [*self._untested, self._game.state][-MAX_UNTESTED:]
            if self._testing is None or self._testing.done():
                self._testing = self._channel.tasks.spawn(self._test())

    async def checked(self) -> None:
        """Returns once every beat that is due waits for its reply."""
        if self._testing and not self._testing.done():
            await asyncio.wait([self._testing])

    async def _test(self) -> None:
        while self._untested:
            try:
                due = await asyncio.to_thread(_holding, self._unspoken(), self._untested.pop(0))
                present = await self._scene.present()
            except NamedError as error:
                self._channel.outbox.put(Error.of(error))
                continue
            characters = self._scene.characters
            for beat in (each for each in self._unspoken() if each in due):
                character = (
                    characters.named(beat.character) if beat.character else characters.addressed
                )
                if character in present:  # or else it waits for them
                    line = StoryLine(beat.key, beat.say, beat.set)
                    request = ReplyRequest(Rank.OUTCOME, character, Trigger(beat=line))
                    request.interruptible = False
                    self._scheduler.queue.add(request)
            self._scheduler.advance()

    def _unspoken(self) -> list[Beat]:
        running = self._scheduler.running
        owed = [*self._scheduler.queue, *([running.request] if running else [])]
        taken = {
            *self._scene.characters.told,
            *(r.trigger.beat.key for r in owed if r.trigger.beat),
        }
        return [each for each in self._beats if each.key not in taken]


def _holding(beats: Sequence[Beat], state: State) -> list[Beat]:
    queries = StateQueries(state)
    return [each for each in beats if queries.holds(each.when)]
