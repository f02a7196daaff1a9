"""How long to wait for the game to tell what an action did.

A game answers with `action.result`, or only with a new state, or not at all. The first wait for
each action shows which, so only that one has to be long.
"""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from agent.runtime.tasks import now
from sessions.settings import TurnSettings


@dataclass
class _Unanswered:
    name: str
    sent_at: float
    changed: set[str] = field(default_factory=set)  # keys of the state, by the game since


class AnswerWaits:
    def __init__(self, turns: TurnSettings) -> None:
        self.turns = turns
        self.answered: set[str] = set()  # the names that have had a result
        self._usual_keys: dict[str, set[str]] = {}  # that the game changes, for those with none
        self._unanswered: dict[str, _Unanswered] = {}
        self._heard = asyncio.Event()

    @property
    def open(self) -> list[str]:
        """The ids whose answers may still come in time, oldest first."""
        for action_id, sent in list(self._unanswered.items()):
            if now() >= sent.sent_at + self._full_s:
                self._usual_keys.setdefault(sent.name, set()).update(sent.changed)
                del self._unanswered[action_id]
        return list(self._unanswered)

    def expect(self, action_id: str, name: str) -> None:
        self._unanswered = {each: self._unanswered[each] for each in self.open if each != action_id}
        self._unanswered[action_id] = _Unanswered(name, now())

    def hear_result(self, action_id: str, name: str) -> None:
        self._unanswered.pop(action_id, None)
        self.answered.add(name)
        self._heard.set()

    def hear_change(self, keys: Collection[str]) -> None:
        for action_id in self.open:
            self._unanswered[action_id].changed.update(keys)
        self._heard.set()

    async def wait(self, action_id: str, *, is_needed: bool) -> None:
        """If the answer is not needed, only briefly: a quick failure is still worth knowing."""
        if (sent := self._unanswered.get(action_id)) is None:
            return
        usual = None if sent.name in self.answered else self._usual_keys.get(sent.name)
        is_brief = not is_needed or usual == set()
        seconds = self.turns.next_action_ms / 1000 if is_brief else self._full_s
        with suppress(TimeoutError):
            async with asyncio.timeout_at(sent.sent_at + seconds):
                while action_id in self._unanswered and not (usual and usual <= sent.changed):
                    self._heard.clear()
                    await self._heard.wait()

    @property
    def _full_s(self) -> float:
        return max(self.turns.answer_wait_ms, self.turns.next_action_ms) / 1000
