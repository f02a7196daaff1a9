"""An action of a reply, from the moment that it is decided."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field

from agent.characters.files.definition import ActionDefinition
from agent.characters.lines.script import Cue, Line, Script
from agent.characters.rules.moves import Action, Obstacle
from agent.characters.state.effects import Changes
from agent.characters.state.values import as_text
from agent.conversation import history
from agent.conversation.context import Trigger
from agent.errors import NamedError
from sessions.conversation.characters import Character
from sessions.protocol.commands import ActionResult, Ref

MAX_RESULT_CHARS = 500


def new_action_id() -> str:
    return f"action_{uuid.uuid4().hex[:16]}"


@dataclass(eq=False)
class PendingAction:
    action: Action
    character: Character
    id: str = field(default_factory=new_action_id)  # an undo has that of its action
    times_sent: int = 0  # before this, by its name
    # From its last check.
    checked_at: Ref = 0  # the version of the state
    obstacle: Obstacle | None = None
    changes: Changes = ()  # that its `set` would make
    error: NamedError | None = None  # why its `set` would make none
    needs_refund: bool = False  # it is a correction that only the game's refund can pay for
    definition: ActionDefinition = field(init=False)

    def __post_init__(self) -> None:
        # An agent's file may have changed before its call was resumed.
        actions = self.character.rules.character.actions
        definition = actions.get(self.action.name) or ActionDefinition.model_validate({})
        self.definition = definition.for_action(self.action.undoes)
        self.id = self.action.undoes or self.id

    def entry(self, outcome: ActionResult) -> history.ActionResult:
        detail = None if outcome.result is None else as_text(outcome.result)[:MAX_RESULT_CHARS]
        name = f"undoing {self.action.name}" if self.action.undoes else self.action.name
        return history.ActionResult(name, outcome.ok, detail)

    def trigger(self, outcome: ActionResult, language: str) -> Trigger:
        """A failure gets a set line where there is one, so that no model can call it a success."""
        definition, args = self.definition, self.action.args
        line: Line | Cue | None = None
        if outcome.ok and (said := definition.line(self.times_sent)):
            line = Script(language).authored(said, definition, {"result": outcome.result} | args)
        elif not outcome.ok:
            line = Script(language).failure(self.action, definition, outcome.result)
        text = line.text if isinstance(line, Line) and line.language in (None, language) else None
        return Trigger(self.entry(outcome), line=text)
