"""All that the speaker is told for one reply."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from agent.characters.lines.script import Cue
from agent.characters.rules.moves import Moves
from agent.characters.rules.story import StoryLine, standing_answers
from agent.conversation.context import Context
from agent.recall.recaller import Recalled


@dataclass(frozen=True)
class Brief:
    context: Context
    moves: Moves
    recalled: Recalled = field(default_factory=Recalled)
    cues: tuple[Cue, ...] = ()
    said: str = ""  # the author's lines that this reply began with
    fields: dict[str, Any] = field(default_factory=dict)
    is_question: bool = True
    is_plain: bool = False  # the caller's words would add nothing to the cues

    @property
    def player(self) -> str | None:
        return self.recalled.name or self.context.trigger.caller

    @cached_property
    def answers(self) -> list[StoryLine]:
        """That the character has given to topics, and that still hold."""
        context = self.context
        return list(standing_answers(context.character, context.name, context.state, context.told))

    @property
    def is_only_cues(self) -> bool:
        """Whether they are all that there is to say."""
        return bool(self.cues) and not any(each.is_open for each in self.cues)
