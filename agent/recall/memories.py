"""What is worth keeping of a turn, and which of the kept memories bear on a later one."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from agent.audio.pcm import Samples
from agent.characters.lines.script import spoken_action
from agent.characters.rules.moves import Action, closed_object
from agent.characters.schemas.schema import checked_json
from agent.characters.state.values import as_text
from agent.conversation.history import ActionCall, CallerTurn, Entry, GameEvent, Memory, Overheard
from agent.engines.base import ChatModel, Message
from agent.recall.index import Index, Query
from agent.recall.sentences import Sentence
from agent.runtime.scheduler import Ticket
from agent.text.clauses import ends_question, sentences_of
from agent.text.names import MAX_NAME_CHARS, names_within
from agent.text.words import folded_words

MAX_MEMORY_CHARS = 400
MAX_SENTENCES = 20  # of one turn
MAX_RECALLED = 3
LATEST_ENTRIES = 4
LEAST_WORDS = 3  # fewer state nothing, unless they answer a question
NEAR_BEST = 0.75
SAME_MATTER = 0.6  # likeness from which a newer memory may replace an older one
AS_FITTING = 0.05
FIRST_PERSONS = {"i", "ich", "je", "yo", "io", "eu", "ik", "jeg"}
THIRD_PERSONS = {
    "he", "she", "they", "his", "her", "their", "er", "sie", "il", "elle", "ils", "el", "ella",
    "lui", "lei", "ele", "ela", "hij", "zij", "han", "hun",
}  # fmt: skip

NAME_TASK = (
    "Write the name that the speaker gives as their own, as JSON, or null if they give none."
)
NAME_EXAMPLES = {
    "I'm Jo, and this is my dog Pip.": "Jo",
    "Hello Anna, my brother is called Tom.": None,
    "just call me ben": "Ben",
    "My cat is called Mitzi.": None,
    "My name is Noor Haddad.": "Noor Haddad",
    "I named my boat Swift.": None,
    "I'm from Leeds, but I'm Irish.": None,
}
NAME = closed_object({"name": {"type": ["string", "null"], "maxLength": MAX_NAME_CHARS}})


def of_deed(action: Action, action_id: str, at: float) -> Memory:
    return Memory(action_id, "deed", spoken_action(action)[:MAX_MEMORY_CHARS], at)


def of_event(text: str, at: float) -> Memory:
    return Memory(_id_of(text), "event", text[:MAX_MEMORY_CHARS], at)


def of_turn(text: str, asked: str, at: float, *, acted: bool) -> list[Memory]:
    """In the player's own words, which keep whom a fact is about, as a summary may not.

    `asked` is what the character had just said.
    """
    sentences = sentences_of(text)[:MAX_SENTENCES]
    question = (sentences_of(asked) or [""])[-1]
    kept: list[str] = []
    for sentence in sentences if len(sentences) > 1 or not acted else ():
        if ends_question(sentence):
            continue
        if kept and _refers_back(sentence):
            kept[-1] = f"{kept[-1]} {sentence}"  # alone, it would be taken to be about the player
        elif len(folded_words(sentence)) >= LEAST_WORDS or names_within(sentence):
            kept.append(sentence)
        elif ends_question(question) and len(sentences) == 1:
            kept.append(f"(Asked {as_text(question)}) {sentence}")
    # Times differ, so that the order of the sentences is kept.
    return [
        Memory(_id_of(text), "told", text[:MAX_MEMORY_CHARS], at + number / 1000, _unread(text))
        for number, text in enumerate(kept)
    ]


def _refers_back(sentence: str) -> bool:
    return not THIRD_PERSONS.isdisjoint(folded_words(sentence)[:LEAST_WORDS])


def is_of_another(memory: Memory, question: str) -> bool:
    """Whether it tells of somebody else, while the player asks about themselves."""
    first, *rest = sentences_of(memory.text) or [""]
    asked, who = set(folded_words(question)), {w for w in folded_words(first) if len(w) > 2}
    return any(map(_refers_back, rest)) and bool(asked & FIRST_PERSONS) and not asked & who


def of_history(history: Sequence[Entry]) -> Iterator[Memory]:
    """Without the latest entries, which the model heeds anyway."""
    for entry, following in pairwise(history[: 1 - LATEST_ENTRIES]):
        if isinstance(entry, GameEvent):
            yield of_event(entry.description, 0)
        elif isinstance(entry, CallerTurn):
            yield from of_turn(entry.text, "", 0, acted=isinstance(following, ActionCall))
        elif isinstance(entry, Overheard) and not (entry.is_deed or ends_question(entry.what)):
            yield of_event(entry.text.strip("()"), 0)


def _unread(text: str) -> str | None:
    """The model is asked only if a capital, or the lack of any, leaves room for a name."""
    return "" if names_within(text) or text == text.lower() or text.startswith("(Asked") else None


def name_prompt(text: str = "") -> list[Message]:
    chat = [Message("system", NAME_TASK)]
    for said, name in NAME_EXAMPLES.items():
        chat += [Message("user", said), Message("assistant", as_text({"name": name}))]
    return [*chat, Message("user", text)]


async def with_name(memory: Memory, llm: ChatModel, ticket: Ticket) -> Memory:
    text = memory.text
    answer = llm.generate(name_prompt(text), NAME, ticket, greedy=True)
    name = checked_json("".join([piece async for piece in answer]), NAME)["name"] or ""
    words = folded_words(name)
    is_said = words and set(words) <= set(folded_words(text)) and name.isprintable()
    return replace(memory, name=name if is_said else None)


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


def _id_of(text: str) -> str:
    """What is told twice is kept once."""
    return f"memory_{hashlib.sha256(text.casefold().encode()).hexdigest()[:16]}"
