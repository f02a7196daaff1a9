"""A label in an author's words, for the trace."""

from __future__ import annotations

from collections.abc import Iterator

from agent.characters.lines.script import spoken_action
from agent.characters.rules.moves import Action, Moves
from agent.characters.rules.story import StoryLine
from agent.deciding.plan import Call, Kind, Label, Reading
from agent.deciding.requests import ASK, WANTING

KINDS = {
    Kind.REQUEST: "An order",
    Kind.QUESTION: "A question",
    Kind.REMARK: "A remark",
    Kind.REFUSAL: "A no, or a second thought",
    Kind.LATER: "An order for later, or on a condition",
    Kind.CORRECTION: "A correction",
    Kind.UNDO: "A wish to take something back",
    Kind.CONSENT: "A yes",
    Kind.NOTHING: "Nothing that calls for an action",
}


def understood(reading: Reading, label: Label) -> Iterator[str]:
    sure = "in the author's own words" if reading.is_plain else f"{label.confidence:.0%} sure"
    yield f"{KINDS[label.kind]}, {sure}."
    for call in label.calls:
        yield (
            f"{_deed(call)}." if reading.is_plain else f"{_deed(call)}, {call.confidence:.0%} sure."
        )


def not_requested(label: Label, moves: Moves) -> Iterator[str]:
    """Why a call came to nothing, before any rule was asked."""
    for call in label.calls:
        if call.name not in moves.all:
            yield f"{_deed(call)}: this character has no such action."
        elif label.kind not in WANTING:
            yield f"{_deed(call)}: it was not asked for now."
        elif call.confidence < ASK:
            yield f"{_deed(call)}: too unsure to do it, or even to ask."


def about_topic(label: Label, likeliest: str, topic: str | None, answer: StoryLine | None) -> str:
    about = f"The topic {topic or likeliest}, {label.topic_confidence:.0%} sure"
    if not topic:
        return f"{about}: too unsure, so the turn was ordinary talk."
    return (
        f"{about}: {'its answer was due' if answer else 'this character has no answer that holds'}."
    )


def _deed(call: Call) -> str:
    given = {name: value for name, value in call.values.items() if value is not None}
    deed = spoken_action(Action(call.name, given)) + (f", {call.times} times" if call.times else "")
    return deed[:1].upper() + deed[1:]
