"""Reads the model's answer while it is being written, trusting none of it."""

from __future__ import annotations

from typing import Any

from pydantic_core import from_json

from agent.characters.definition import SPEECH_KEY
from agent.characters.schemas import Schema, bad_output, checked_json, violation
from agent.characters.state import as_text

MAX_ANSWER_CHARS = 32_000
MAX_DECISION_BYTES = 8_000  # it has to fit in one event


class AnswerReader:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._text = ""
        self.speech = ""
        self.decision: dict[str, Any] | None = None  # all but the speech, once whole and checked

    def feed(self, piece: str) -> str:
        """Returns the speech that this piece adds."""
        self._text += piece
        if len(self._text) > MAX_ANSWER_CHARS:
            raise bad_output(f"it is over {MAX_ANSWER_CHARS} characters")
        if not self._text.strip():
            return ""
        try:
            answer = from_json(self._text, allow_inf_nan=False, allow_partial="trailing-strings")
        except ValueError as error:
            raise bad_output(f"it is not JSON ({error})") from None
        speech = answer.get(SPEECH_KEY) if isinstance(answer, dict) else None
        if not isinstance(speech, str) or not speech:
            return ""
        if self.decision is None:
            decision = {key: value for key, value in answer.items() if key != SPEECH_KEY}
            self._check(decision)
            self.decision = decision
            if len(as_text(self.decision).encode()) > MAX_DECISION_BYTES:
                raise bad_output(f"its action is over {MAX_DECISION_BYTES} bytes")
        added, self.speech = speech[len(self.speech) :], speech
        return added

    def finish(self) -> None:
        checked_json(self._text, self._schema)

    def _check(self, decision: dict[str, Any]) -> None:
        required = [key for key in self._schema["required"] if key != SPEECH_KEY]
        if problem := violation(decision, self._schema | {"required": required}):
            raise bad_output(f"it breaks the schema at {problem}")


class PlainReader:
    """The same for an answer that is only speech."""

    def __init__(self) -> None:
        self.speech = ""
        self.decision: dict[str, Any] | None = None

    def feed(self, piece: str) -> str:
        self.speech += piece
        self.decision = {} if self.speech else None
        return piece

    def finish(self) -> None:
        if not self.speech:
            raise bad_output("it is empty")
