"""What is worth keeping of a turn, and which of the kept memories bear on a later one."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from agent.audio.pcm import Samples
from agent.characters.rules import Action
from agent.characters.scripted import spoken_action
from agent.characters.state import as_text
from agent.deciding.choosing.interpreter import Interpreter
from agent.deciding.choosing.topics import Topic
from agent.deciding.history import Memory
from agent.deciding.values.mentions import words_of
from agent.recall.index import Index
from agent.recall.query import Query, content_words
from agent.recall.sentences import Sentence
from agent.runtime.scheduler import Ticket
from agent.text.clauses import ends_question, sentences_of
from agent.text.names import MAX_NAME_CHARS, names_within

MAX_MEMORY_CHARS = 400
MAX_SENTENCES = 20  # of one turn
MAX_RECALLED = 3
LEAST_FACT = 0.25
LEAST_NAME = 0.6
LEAST_NAME_WITHOUT_CAPITALS = 0.8
LEAST_WORDS = 4  # of a remark that is not about the player
MAX_ANSWER_WORDS = 4
NEAR_BEST = 0.75
SAME_MATTER = 0.6  # likeness from which a newer memory may replace an older one
AS_FITTING = 0.05


def of_deed(action: Action, action_id: str, at: float) -> Memory:
    return Memory(action_id, "deed", spoken_action(action)[:MAX_MEMORY_CHARS], at)


def of_event(text: str, at: float) -> Memory:
    return Memory(_id_of(text), "event", text[:MAX_MEMORY_CHARS], at)


async def of_turn(
    interpreter: Interpreter | None,
    text: str,
    asked: str,
    at: float,
    ticket: Ticket,
    *,
    acted: bool,
) -> list[Memory]:
    """In the player's own words, since a small model's summary may be false.

    `asked` is what the character had just said.
    """
    sentences = sentences_of(text)[:MAX_SENTENCES]
    kept: dict[str, str | None] = {}
    if interpreter is None:
        kept = dict.fromkeys(each for each in sentences if not (acted or ends_question(each)))
    else:
        question = (sentences_of(asked) or [""])[-1]
        *topics, of_question = await interpreter.topics([*sentences, question], ticket)
        for sentence, chances in zip(sentences, topics, strict=True):
            topic, length = max(chances, key=chances.__getitem__), len(words_of(sentence))
            rare = len(content_words(sentence, interpreter.plain_words))
            name = await _name_in(interpreter, sentence, ticket)
            is_statement = not (acted or topic.is_question or ends_question(sentence))
            if name or chances[Topic.FACT] >= (LEAST_NAME if acted else LEAST_FACT):
                kept[sentence] = name
            elif is_statement and topic is not Topic.CHAT and length >= LEAST_WORDS:
                kept[sentence] = None
            elif is_statement and question.endswith("?") and 0 < rare <= MAX_ANSWER_WORDS:
                is_name = of_question[Topic.ASKS_YOUR_NAME] >= LEAST_NAME
                name = _rare_words(interpreter, sentence) if is_name else None
                kept[f"(Asked {as_text(question)}) {sentence}"] = name
    # Times differ, so that the order of the sentences is kept.
    return [
        Memory(_id_of(text), "told", text[:MAX_MEMORY_CHARS], at + number / 1000, name)
        for number, (text, name) in enumerate(kept.items())
    ]


def name_in(memories: Sequence[Memory]) -> str | None:
    return next((each.name for each in reversed(memories) if each.name), None)


def bearing_on(
    query: Query, memories: Sequence[Memory], vectors: Mapping[str, Samples], least: float
) -> list[Memory]:
    """Oldest first, and without those that a newer one replaces. Not for the event loop."""
    if not memories:
        return []
    index = Index([Sentence(each.text, section=row) for row, each in enumerate(memories)])
    if vectors:
        index.set_vectors(range(len(memories)), np.array([vectors[m.text] for m in memories]))
    scores = index.match(query.words, query.vector, np.ones(len(memories), np.bool_)).scores
    hits = np.flatnonzero(scores >= max(least, NEAR_BEST * scores.max())).tolist()

    def replaces(new: int, old: int) -> bool:
        if new <= old or not vectors or scores[new] < scores[old] - AS_FITTING:
            return False
        return bool(vectors[memories[new].text] @ vectors[memories[old].text] >= SAME_MATTER)

    hits = sorted(hits, key=lambda row: (-scores[row], -row))[: 4 * MAX_RECALLED]
    standing = [old for old in hits if not any(replaces(new, old) for new in hits)]
    return [memories[row] for row in sorted(standing[:MAX_RECALLED])]


def renamed(memory: Memory, name: str | None) -> Memory:
    """A sentence that gave an older name may hold other facts too."""
    if not (memory.name and name):
        return memory
    return replace(
        memory, text=re.sub(f"(?i){re.escape(memory.name)}", lambda _: name, memory.text)
    )


async def _name_in(interpreter: Interpreter, sentence: str, ticket: Ticket) -> str | None:
    """Each name is judged by the words that lead up to it: "I'm Rook, and my dog is Pip"."""
    names = [
        name
        for name in names_within(sentence)[:4]
        if len(name) <= MAX_NAME_CHARS and not re.search(f"{re.escape(name)}['’]s", sentence)
    ]
    for name in reversed(names or [""]):
        lead = sentence[: sentence.index(name) + len(name)] + "." if name else sentence
        clause = re.split(r"[,;:] (?=\S+ )", lead)[-1]
        [chances] = await interpreter.topics([clause], ticket)
        if not name and chances[Topic.NAME] >= LEAST_NAME_WITHOUT_CAPITALS:  # some use none
            return _rare_words(interpreter, clause)
        is_given = name and chances[Topic.NAME] >= LEAST_NAME
        if is_given and not await interpreter.is_a_people(name, ticket):
            return name
    return None


def _rare_words(interpreter: Interpreter, sentence: str) -> str | None:
    rare = [word for word in words_of(sentence) if word.text not in interpreter.plain_words]
    name = sentence[rare[0].start : rare[-1].end] if 0 < len(rare) <= 2 else ""
    return name.title() if 0 < len(name) <= MAX_NAME_CHARS and len(name.split()) <= 2 else None


def _id_of(text: str) -> str:
    """What is told twice is kept once."""
    return f"memory_{hashlib.sha256(text.casefold().encode()).hexdigest()[:16]}"
