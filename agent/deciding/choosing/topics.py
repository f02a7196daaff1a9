"""What a sentence is about, as far as lore and memory care. Fitted once from topics.yaml."""

from __future__ import annotations

import functools
from collections import defaultdict
from enum import StrEnum
from pathlib import Path

import regex
import yaml

from agent.deciding.choosing import speech_acts
from agent.deciding.choosing.speech_acts import alternatives, filled_frames
from agent.deciding.values.mentions import words_of

DATA = Path(__file__).with_suffix(".yaml")
COMMON_IN_CLASSES = 3


class Topic(StrEnum):
    NAME = "name"  # the speaker gives theirs
    FACT = "fact"  # about the speaker
    ASKS_NAME = "asks_name"  # the speaker's own
    ASKS_PLAYER = "asks_player"
    ASKS_PAST = "asks_past"
    ASKS_WORLD = "asks_world"
    FOLLOW_UP = "follow_up"
    ASKS_STOCK = "asks_stock"
    ASKS_MAY = "asks_may"  # whether the speaker can have a thing
    ASKS_YOUR_NAME = "asks_your_name"
    ASKS_YOU = "asks_you"
    ASKS_AGAIN = "asks_again"
    CHAT = "chat"
    OTHER = "other"

    @property
    def is_question(self) -> bool:
        return self not in (Topic.NAME, Topic.FACT, Topic.CHAT, Topic.OTHER)


class Persona(StrEnum):
    IN_CHARACTER = "in_character"
    MACHINE = "machine"  # a model speaks of itself
    DIRECTIVE = "directive"  # an author speaks to the model


def training_sets() -> dict[str, list[tuple[str, str]]]:
    data = yaml.safe_load(DATA.read_text(encoding="utf-8"))
    fillers = {name: alternatives(line) for name, line in data["fillers"].items()}
    return {head: list(filled_frames(data[head], fillers)) for head in ("topic", "persona")}


@functools.cache
def examples_of(filler: str) -> list[str]:
    line = yaml.safe_load(DATA.read_text(encoding="utf-8"))["fillers"][filler]
    return [each.title() for each in alternatives(line) if each != "X"]


def vocabulary() -> dict[str, bool]:
    """The training sentences' words, and whether sentences of many kinds have each."""
    classes = defaultdict(set)
    for path in (DATA, speech_acts.DATA):
        data = yaml.safe_load(path.read_text(encoding="utf-8"))
        for head in data.keys() - {"fillers", "joined"}:
            for label, lines in data[head].items():
                for word in words_of(regex.sub(r"\{\w+\}", "", " ".join(lines))):
                    classes[word.text].add(label)
    return {word: len(labels) >= COMMON_IN_CLASSES for word, labels in classes.items()}
