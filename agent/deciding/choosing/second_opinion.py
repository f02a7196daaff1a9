"""The chat model's view of which action a sentence asks for, learned from the agent's examples."""

from __future__ import annotations

import functools
import itertools
import statistics

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from agent.characters.scripted import spoken
from agent.characters.state import as_text
from agent.deciding.choosing.catalogue import Catalogue
from agent.deciding.choosing.ranking import Reading
from agent.engines.base import ChatModel, Message, PromptTooLong
from agent.runtime.scheduler import Ticket

NONE = "other"
MAX_EXAMPLES = 48  # in all: the model reads them once for each agent
MAX_SHOWN_CHARS = 160
MAX_TEXT_CHARS = 300
OTHERS = ("who painted the ceiling of that chapel", "Teach me to juggle.", "nice to meet you")
# A log-linear model, fitted to public requests and to benchmarks/cases/tuning.
BY_EMBEDDING, BY_MODEL, BY_ACT = 1.06, 0.81, 2.36  # among the actions
ANY_BY_EMBEDDING, ANY_BY_MODEL = 0.53, 0.85  # for an action against none
NONE_BY_EMBEDDING, NONE_BIAS = 0.7, -2.9
CLEAR_SCORE, CLEAR_VOTE = 0.85, 0.75
FLOOR = 0.01  # neither is ever wholly sure


def combined(reading: Reading, opinion: dict[str | None, float]) -> dict[str, float]:
    """The probability of each action. What they leave of 1 is that of none."""

    def log(chances: ArrayLike) -> NDArray[np.float64]:
        return np.log(np.maximum(chances, 0) + FLOOR)

    scores, fits, votes = (
        np.array([each[name] for name in reading.scores])
        for each in (reading.scores, reading.fits, opinion)
    )
    scored, voted = scores.sum() + 1e-9, votes.sum() + 1e-9
    logits = (
        BY_EMBEDDING * log(scores / scored) + BY_MODEL * log(votes / voted) + BY_ACT * log(fits)
    )
    logits += ANY_BY_EMBEDDING * log(scored) + ANY_BY_MODEL * log(voted)
    chances = softmax([*logits, NONE_BY_EMBEDDING * log(1 - scored) + NONE_BIAS])
    if reading.values:  # both lean to whichever action takes the thing, whatever is done to it
        is_clear = (scores >= CLEAR_SCORE) | (votes / voted >= CLEAR_VOTE)
        chances[:-1] *= is_clear | reading.mere_words_for
    return dict(zip(reading.scores, chances.tolist(), strict=False))


async def likelihoods(
    llm: ChatModel, catalogue: Catalogue, text: str, ticket: Ticket
) -> dict[str | None, float] | None:
    """By action, with None for none of them. Not every engine can tell."""
    messages, shown, labels = _prompt(catalogue)
    opening = f"{shown}{as_text(text[:MAX_TEXT_CHARS])} ="
    try:
        chances = await llm.likelihoods(messages, opening, [f" {x}\n" for x in labels], ticket)
    except PromptTooLong:
        return None
    names = [*(entry.name for entry in catalogue.entries), None]
    return dict(zip(names, chances, strict=True)) if chances else None


@functools.lru_cache(32)
def _prompt(catalogue: Catalogue) -> tuple[list[Message], str, list[str]]:
    labels = [*(spoken(entry.name) for entry in catalogue.entries), NONE]
    about = [entry.summaries[1:2] for entry in catalogue.entries]
    listed = [
        f"{label}: {''.join(words)[:MAX_SHOWN_CHARS]}"
        for label, words in zip(labels, [*about, ("Anything else.",)], strict=True)
    ]
    # A label that is shown more often than the rest, or twice at the end, is given to anything.
    examples = [entry.examples for entry in catalogue.entries]
    examples.append(OTHERS[: max(1, statistics.median_low(map(len, examples)))])
    rounds = itertools.zip_longest(*examples)  # one of each in turn, so that none is favoured
    shown = [
        f"{as_text(text[:MAX_SHOWN_CHARS])} = {label}\n"
        for row in rounds
        for text, label in zip(row, labels, strict=True)
        if text
    ]
    task = "\n".join(["Label each request with what it asks for.", *listed])
    return (
        [Message("system", "You label text."), Message("user", task)],
        "".join(shown[:MAX_EXAMPLES]),
        labels,
    )
