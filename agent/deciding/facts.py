"""The state in plain sentences, which a tiny model can read, and those that a question is about."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent.characters.scripted import spoken
from agent.deciding.words import words_of

MAX_FACTS = 4
MAX_FACT_CHARS = 200
_NAME_KEYS = ("name", "title", "label", "id")
_IN_LIST = "[]"  # only there is a name what tells one record from another
_SAME_TOPIC = {"much": "price", "cost": "price", "mani": "left", "money": "gold", "coin": "gold"}


@dataclass(frozen=True)
class Fact:
    sentence: str
    key: str
    owner: str = ""
    value: Any = None  # None for a list


def facts_in(value: Any, key: str = "", owner: str = "") -> Iterator[Fact]:
    if isinstance(value, dict):
        name = _name_of(value) if owner == _IN_LIST else None
        for child_key, child in value.items():
            if name is None or child is not name:
                yield from facts_in(child, child_key, spoken(name or key))
    elif isinstance(value, list):
        names = [_name_of(item) if isinstance(item, dict) else item for item in value]
        listed = spoken([name for name in names if name is not None]) or "nothing"
        yield Fact(f"The {spoken(key)} has {listed}."[:MAX_FACT_CHARS], key)
        for item in value:
            if isinstance(item, dict):
                yield from facts_in(item, key, _IN_LIST)
    elif value is not None:
        subject = f"{owner} {spoken(key)}".strip()
        yield Fact(f"The {subject} is {spoken(value)}."[:MAX_FACT_CHARS], key, owner, value)


def facts_about(question: str, state: dict[str, Any]) -> list[Fact]:
    named = {word.stem for word in words_of(question) if word.is_content}
    topics = named | {_SAME_TOPIC[word] for word in named & _SAME_TOPIC.keys()}
    ranked = []
    for fact in facts_in(state):
        of_owner, of_key = _stems(fact.owner), _stems(fact.key)
        if named & of_owner or (named if of_owner else topics) & of_key:
            # What is said of a thing that nobody named is the least likely to be meant.
            weight = 2 * len(named & of_owner) + len(topics & of_key) - bool(of_owner) / 2
            ranked.append((weight, fact))
    best = max((weight for weight, _ in ranked), default=0)
    return [fact for weight, fact in ranked if weight == best][:MAX_FACTS]


def _stems(text: str) -> set[str]:
    return {word.stem for word in words_of(text)}


def _name_of(record: dict[str, Any]) -> Any:
    return next((record[key] for key in _NAME_KEYS if isinstance(record.get(key), str)), None)
