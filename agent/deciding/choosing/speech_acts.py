"""What kind of thing a sentence does, whatever its topic. Fitted once from speech_acts.yaml."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

import regex
import yaml

from agent.deciding.choosing.classifier import Kernel, letter_grams, word_grams

DATA = Path(__file__).with_suffix(".yaml")
SENTENCES_PER_FRAME = 5
PLAIN_WORDS = 500
ACT_KERNEL = Kernel(word_grams, spelling_share=0.4, sharpness=2, ridge=0.1)
JOINER_KERNEL = Kernel(letter_grams, spelling_share=0.2, sharpness=4, ridge=0.1)


class Act(StrEnum):
    REQUEST = "request"
    FRAGMENT = "fragment"  # a bare value
    QUESTION = "question"
    NEGATED = "negated"
    REMARK = "remark"  # the past, what if, an opinion
    SMALL_TALK = "small_talk"
    NEED = "need"  # a trouble, which may imply a request: "I'm hurt"
    YES = "yes"
    NO = "no"
    AGAIN = "again"
    AMEND = "amend"


class CharacterAct(StrEnum):
    OFFER = "offer"
    CLAIM = "claim"  # that the character does or did a deed
    OTHER = "other"


def training_sets() -> dict[str, list[tuple[str, str]]]:
    """For each classifier, its (text, label) pairs."""
    data = yaml.safe_load(DATA.read_text(encoding="utf-8"))
    fillers = {name: alternatives(line) for name, line in data["fillers"].items()}
    words = dict.fromkeys(regex.findall(r"[^\s|]+", " ".join(data["joined"]).lower()))
    caller = list(filled_frames(data["caller"], fillers))
    counts = Counter(regex.findall(r"\p{L}+", " ".join(text for text, _ in caller).lower()))
    words |= dict.fromkeys(w for w, _ in counts.most_common(PLAIN_WORDS) if f"[{w}]" not in words)
    return {
        "caller": caller,
        "character": list(filled_frames(data["character"], fillers)),
        "joiner": [(w.strip("[]"), "joiner" if w[0] == "[" else "other") for w in words],
    }


def alternatives(line: str) -> list[str]:
    return [text.strip() for text in line.split("|")]


def filled_frames(
    frames: dict[str, list[str]], fillers: dict[str, list[str]]
) -> Iterator[tuple[str, str]]:
    for label, lines in frames.items():
        for frame in alternatives("|".join(lines)):
            choose = random.Random(frame).choice
            for number in range(SENTENCES_PER_FRAME if "{" in frame else 2):
                text = frame
                for name in regex.findall(r"\{(\w+)\}", frame):
                    text = text.replace(f"{{{name}}}", choose(fillers[name]), 1)
                # Some recognisers and typists leave out capitals and punctuation.
                bare = regex.sub(r"[.,!?¿]", "", text).strip()
                yield (
                    (bare[0].lower() + bare[1:] if number % 2 else text[0].upper() + text[1:]),
                    label,
                )
