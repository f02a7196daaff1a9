"""Which answer to a topic is due, and which of those given still hold. Not for the event loop."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from agent.characters.files.definition import CharacterDefinition
from agent.characters.files.story import Answer, Topic
from agent.characters.state.jsonpath import StateQueries, places_read_by

Told = Mapping[str, int]  # how often each answer and beat has been heard to its end, by its key


@dataclass(frozen=True)
class StoryLine:
    """An answer or a beat that is about to be spoken."""

    key: str
    text: str
    sets: Mapping[str, Any]
    topic: str | None = None


def answer_to(
    name: str, character: CharacterDefinition, who: str | None, state: dict[str, Any], told: Told
) -> StoryLine | None:
    topic = character.topics.get(name)
    if not (answer := topic and _first_holding(topic, StateQueries(state))):
        return None
    key = _key(who, name, answer)
    return StoryLine(key, answer.line(told.get(key, 0)), answer.set, name)


def standing_answers(
    character: CharacterDefinition, who: str | None, state: dict[str, Any], told: Told
) -> Iterator[StoryLine]:
    """Those that it has given and would give again, so not a lie that has since been broken."""
    queries, names = StateQueries(state), {key.rpartition("/")[0] for key in told}
    for name, topic in character.topics.items():
        if f"{who or ''}/{name}" in names:
            due = _first_holding(topic, queries)
            for answer in (each for each in topic.all_answers if _key(who, name, each) in told):
                if answer is due or _moves_on_by_itself(answer, topic):
                    yield StoryLine(_key(who, name, answer), answer.say[0], {}, name)


def _first_holding(topic: Topic, queries: StateQueries) -> Answer | None:
    return next((a for a in topic.all_answers if not a.when or queries.holds(a.when)), None)


def _moves_on_by_itself(answer: Answer, topic: Topic) -> bool:
    """As a confession does, whose own `set` is why it is not given twice."""
    tests = (each.when for each in topic.all_answers if each.when)
    read = {".".join(place) for test in tests for place in places_read_by(test)}
    return bool(read & answer.set.keys())


def _key(who: str | None, topic: str, answer: Answer) -> str:
    return f"{who or ''}/{topic}/{answer.key}"
