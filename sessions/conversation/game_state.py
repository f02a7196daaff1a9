"""The session's copy of the game's state, and the actions that it has sent."""

from __future__ import annotations

import asyncio
import uuid
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from agent.characters.definition import ActionDefinition
from agent.characters.guard import Guard
from agent.characters.rules import Action, Obstacle
from agent.characters.scripted import Cue, Line, Script
from agent.characters.state import as_text
from agent.conversation import history
from agent.conversation.context import Trigger
from agent.conversation.state_view import baseline_for
from agent.errors import NamedError
from agent.replies.outcomes import Outcome
from sessions.conversation.characters import Character, Characters
from sessions.persistence.snapshot import SavedAction
from sessions.protocol.commands import ActionResult, Ref
from sessions.protocol.events import ActionSent, ActionUndone
from sessions.settings import Limits

MAX_REMEMBERED_ACTIONS = 100
MAX_RESULT_CHARS = 500
MAX_CHECKS = 3  # against a state that changes on every frame


@dataclass(eq=False)
class PendingAction:
    """From the moment that it is decided until the game has answered."""

    action: Action
    character: Character
    id: str = field(default_factory=lambda: f"action_{uuid.uuid4().hex[:16]}")
    answered: bool = False
    checked_at: Ref = 0  # the version of the state that allowed it
    obstacle: Obstacle | None = None  # from its last check
    result: ActionResult | None = None
    is_forgotten: bool = False  # its conversation was replaced by a save file
    definition: ActionDefinition = field(init=False)

    def __post_init__(self) -> None:
        # An agent's file may have changed before its call was resumed.
        actions = self.character.rules.character.actions
        definition = actions.get(self.action.name) or ActionDefinition.model_validate({})
        self.definition = definition.for_action(self.action.undoes)
        self.id = self.action.undoes or self.id

    @property
    def outcome(self) -> Outcome:
        result = self.result or ActionResult(id=self.id)
        return Outcome(self.action, self.obstacle, result.ok, result.result)

    def entry(self, outcome: ActionResult) -> history.ActionResult:
        detail = None if outcome.result is None else as_text(outcome.result)[:MAX_RESULT_CHARS]
        name = f"undoing {self.action.name}" if self.action.undoes else self.action.name
        return history.ActionResult(name, outcome.ok, detail)

    def trigger(self, outcome: ActionResult, language: str) -> Trigger:
        """A failure gets a set line where there is one, so that no model can call it a success."""
        definition, args = self.definition, self.action.args
        line: Line | Cue | None = None
        if outcome.ok and definition.say:
            line = Script(language).authored(
                definition.say, definition, {"result": outcome.result} | args
            )
        elif not outcome.ok:
            line = Script(language).failure(self.action, definition, outcome.result)
        text = line.text if isinstance(line, Line) and line.language in (None, language) else None
        return Trigger(self.entry(outcome), line=text)


class GameState:
    def __init__(self, state: dict[str, Any], limits: Limits, guard: Guard) -> None:
        self.state = self.baseline = state
        self.version: Ref = 0
        self._limits, self._guard = limits, guard
        self._heard = asyncio.Event()
        self._updates = self._updates_at_action = 0
        self._sent: OrderedDict[str, PendingAction] = OrderedDict()

    def set(self, state: dict[str, Any], version: Ref | None = None) -> None:
        self._from_client(self._guard.completed(self.state, state), version)

    def patch(self, patch: dict[str, Any], version: Ref | None = None) -> None:
        self._from_client(self._limits.patched(self.state, patch), version)

    def patch_from_backend(self, patch: dict[str, Any]) -> None:
        """It may change what is guarded. The versions are the client's, so they stay."""
        self._change(self._limits.patched(self.state, patch))

    def resume_with(self, state: dict[str, Any]) -> None:
        """Raises `NamedError` for a guarded change, once the rest has been taken."""
        before, wanted = self.state, self._guard.completed(self.state, state)
        if (allowed := self._guard.reverted(before, wanted)) != before:
            self._from_client(allowed, None)
        self._guard.check(before, wanted)

    def _from_client(self, state: dict[str, Any], version: Ref | None) -> None:
        self._guard.check(self.state, state)
        self._change(state)
        if version is None:
            version = self.version + 1 if isinstance(self.version, int) else 0
        self.version = version
        self._updates += 1
        self._heard.set()

    def _change(self, state: dict[str, Any]) -> None:
        if as_text(state) != as_text(self.state):  # an unchanged state keeps its draft and moves
            self.state, self.baseline = state, baseline_for(self.baseline, state)

    async def allows(self, pending: PendingAction) -> bool:
        """The check at dispatch, off the event loop. It starts again if the state moves on."""
        for _ in range(MAX_CHECKS):
            state, rules, pending.checked_at = self.state, pending.character.rules, self.version
            try:
                pending.obstacle = await asyncio.to_thread(rules.obstacle, pending.action, state)
            except NamedError:  # too costly to check
                pending.obstacle = Obstacle()
            if state is self.state:
                pending.checked_at = self.version
                break
        return pending.obstacle is None

    async def answer_to(self, sent: PendingAction, timeout_s: float) -> None:
        """Until the game has sent its result or a new state, or has stayed silent."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not sent.answered and self._updates == self._updates_at_action:
                    self._heard.clear()
                    await self._heard.wait()

    @property
    def last_sent(self) -> PendingAction | None:
        return next(reversed(self._sent.values()), None)

    def record(self, sent: PendingAction, reply_id: str) -> ActionSent | ActionUndone:
        self._sent[sent.id], self._updates_at_action = sent, self._updates
        if len(self._sent) > MAX_REMEMBERED_ACTIONS:
            self._sent.popitem(last=False)
        name, args, needs_result = sent.action.name, sent.action.args, sent.definition.needs_result
        if sent.action.undoes:
            return ActionUndone(sent.id, reply_id, name, args)
        earlier = sent.character.history.find(sent.action.amends) if sent.action.amends else None
        amended = earlier.action.args if isinstance(earlier, history.ActionCall) else None
        return ActionSent(
            sent.id,
            reply_id,
            name,
            args,
            sent.checked_at,
            needs_result,
            sent.action.amends,
            amended,
        )

    def forget_actions(self) -> None:
        for sent in self._sent.values():
            sent.is_forgotten = True

    def saved_actions(self) -> list[SavedAction]:
        return [
            SavedAction(
                id=s.id,
                action=s.action,
                character=s.character.name,
                answered=s.answered,
                is_forgotten=s.is_forgotten,
            )
            for s in self._sent.values()
        ]

    def restore(
        self, actions: list[SavedAction], characters: Characters
    ) -> dict[str, PendingAction]:
        for saved in actions:
            character = characters.members.get(saved.character, characters.addressed)
            self._sent[saved.id] = PendingAction(
                saved.action, character, saved.id, saved.answered, is_forgotten=saved.is_forgotten
            )
        self._updates_at_action = self._updates
        return self._sent

    def resolve(self, outcome: ActionResult) -> PendingAction | None:
        """Applies a result's patch. None if that action already had its result, or is forgotten."""
        if outcome.id not in self._sent:
            raise NamedError("unknown_action", f"No recent action has the id {outcome.id!r}.")
        if (sent := self._sent[outcome.id]).answered:
            return None
        if outcome.patch is not None:
            self.patch(outcome.patch)
        sent.answered, sent.result = True, outcome
        self._heard.set()
        return None if sent.is_forgotten else sent
