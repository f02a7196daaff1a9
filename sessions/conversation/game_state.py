"""The session's copy of the game's state, and the actions that it has sent."""

from __future__ import annotations

import uuid
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from agent.characters import scripted
from agent.characters.definition import ActionDefinition
from agent.characters.rules import Action
from agent.characters.state import as_text, merge_patch
from agent.deciding.context import Occasion
from agent.errors import NamedError
from sessions.conversation.characters import Character, Characters
from sessions.persistence.snapshot import SavedAction
from sessions.protocol.commands import ActionResult, Ref
from sessions.settings import Limits

MAX_REMEMBERED_ACTIONS = 100
MAX_RESULT_CHARS = 500


@dataclass(eq=False)
class SentAction:
    id: str
    action: Action
    character: Character
    answered: bool = False
    definition: ActionDefinition = field(init=False)

    def __post_init__(self) -> None:
        # An agent's file may have changed before its call was resumed.
        actions = self.character.rules.character.actions
        self.definition = actions.get(self.action.name) or ActionDefinition.model_validate({})

    def note(self, ok: bool, result: Any) -> str:
        detail = "" if result is None else f": {as_text(result)[:MAX_RESULT_CHARS]}"
        return f"({self.action.name} {'succeeded' if ok else 'failed'}{detail})"

    def outcome(self, ok: bool, result: Any, language: str) -> Occasion:
        """A failure gets a set line where there is one, so that no model can call it a success."""
        definition, args = self.definition, self.action.args
        line = None
        if ok and definition.say:
            line = scripted.fill(definition.say, {"result": result} | args)
        elif not ok and (definition.failed or language == "en"):
            line = scripted.failure(definition, args, result)
        return Occasion(self.note(ok, result), line=line)


class GameState:
    def __init__(self, state: dict[str, Any], limits: Limits) -> None:
        self.state = state
        self.version: Ref = 0
        self._limits = limits
        self._sent: OrderedDict[str, SentAction] = OrderedDict()

    def set(self, state: dict[str, Any], version: Ref | None = None) -> None:
        if as_text(state) != as_text(self.state):  # an unchanged state keeps its draft and moves
            self.state = state
        if version is None:
            version = self.version + 1 if isinstance(self.version, int) else 0
        self.version = version

    def patch(self, patch: dict[str, Any], version: Ref | None = None) -> None:
        try:
            self.set(self._limits.check_json(merge_patch(self.state, patch)), version)
        except ValueError as error:
            raise NamedError(
                "bad_message", f"The patch was not applied. With it in the state, {error}."
            ) from None

    def record(self, action: Action, character: Character) -> SentAction:
        sent = SentAction(f"action_{uuid.uuid4().hex[:16]}", action, character)
        self._sent[sent.id] = sent
        if len(self._sent) > MAX_REMEMBERED_ACTIONS:
            self._sent.popitem(last=False)
        return sent

    def saved_actions(self) -> list[SavedAction]:
        return [
            SavedAction(id=s.id, action=s.action, character=s.character.name, answered=s.answered)
            for s in self._sent.values()
        ]

    def restore(self, actions: list[SavedAction], cast: Characters) -> dict[str, SentAction]:
        for saved in actions:
            character = cast.members.get(saved.character, cast.addressed)
            self._sent[saved.id] = SentAction(saved.id, saved.action, character, saved.answered)
        return self._sent

    def resolve(self, outcome: ActionResult) -> SentAction | None:
        """Applies a result's patch. None if that action already had its result."""
        if outcome.id not in self._sent:
            raise NamedError("unknown_action", f"No recent action has the id {outcome.id!r}.")
        if (sent := self._sent[outcome.id]).answered:
            return None
        if outcome.patch is not None:
            self.patch(outcome.patch)
        sent.answered = True
        return sent
