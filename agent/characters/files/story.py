"""Topics and beats as their author writes them."""

from __future__ import annotations

import hashlib
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from agent.characters.files.parts import Line, Lines, Name, Part, Sets, Test

MAX_TOPICS, MAX_BEATS = 1000, 200


class Answer(Part):
    when: Test | None = None
    say: Lines
    again: Lines | None = None
    set: Sets = Field({})

    @cached_property
    def key(self) -> str:
        """It outlasts other edits of the file, and cannot be guessed without the line."""
        return hashlib.sha256(repr((self.when, self.say[0])).encode()).hexdigest()[:16]

    def line(self, times_given: int) -> str:
        if self.again and times_given >= len(self.say):
            return self.again[(times_given - len(self.say)) % len(self.again)]
        return self.say[times_given % len(self.say)]


class Topic(Part):
    """With one answer, it may hold that one's keys."""

    description: str = Field("", max_length=1000)
    examples: list[Line] = Field([], max_length=50)
    answers: list[Answer] = Field([], max_length=32)
    when: Test | None = None
    say: Lines | None = None
    again: Lines | None = None
    set: Sets = Field({})

    @model_validator(mode="after")
    def _has_answers_in_one_form(self) -> Self:
        if self.answers and (self.when or self.say or self.again or self.set):
            raise ValueError("with answers, put when, say, again and set inside each answer")
        if not (self.answers or self.say):
            raise ValueError("give say, or a list of answers")
        return self

    @cached_property
    def all_answers(self) -> list[Answer]:
        own = {key: getattr(self, key) for key in Answer.model_fields}
        return self.answers or [Answer.model_construct(**own)]


class Beat(Part):
    when: Test
    say: Line
    character: Name | None = None
    set: Sets = Field({})

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(repr((self.when, self.say, self.character)).encode()).hexdigest()[:16]
