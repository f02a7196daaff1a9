"""How near a turn is to each action, by its name, description and examples."""

from __future__ import annotations

import asyncio
import functools
import re
from collections.abc import Sequence

import numpy as np

from agent.characters.rules import Move, Moves
from agent.conversation.context import Context
from agent.conversation.history import ActionCall
from agent.deciding.fast_path import JOINT
from agent.deciding.reader_prompt import fits_whole
from agent.deciding.slots import slots_of
from agent.deciding.values.mentions import find, folded_words
from agent.engines.base import SentenceEncoder
from agent.runtime.scheduler import Ticket

MAX_PARTS = 8  # of a turn, from its end
SHORTLIST = 5  # each is read anew for every turn
_ARTICLE = re.compile(r"(?i)\b(?:an?|the|some) $")


async def rank(
    text: str, moves: Moves, encoder: SentenceEncoder | None, ticket: Ticket
) -> dict[str, float]:
    """The nearest first. Without an encoder, a score is the share of words in common."""
    parts = [text, *filter(str.strip, JOINT.split(text)[-MAX_PARTS:])]

    def compared() -> dict[str, tuple[list[str], list[str]]]:
        return {n: (_masked(parts, move), _phrases(move)) for n, move in moves.all.items()}

    pairs = await asyncio.to_thread(compared)
    if encoder is None:
        scores = {name: _overlap(said, own) for name, (said, own) in pairs.items()}
    else:
        vectors = await encoder.encode(
            [t for said, own in pairs.values() for t in said + own], ticket
        )
        scores = {
            name: float(np.inner([vectors[t] for t in said], [vectors[t] for t in own]).max())
            for name, (said, own) in pairs.items()
        }
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def shortlist(context: Context, moves: Moves, scores: dict[str, float]) -> list[Move]:
    """All of a small agent's actions. Of a large one's, the nearest and the latest."""
    if fits_whole(moves.all.values()):
        return list(moves.all.values())
    last = [each.action for each in context.history if isinstance(each, ActionCall)][-1:]
    names = {*list(scores)[:SHORTLIST], *(each.name for each in (*last, context.pending) if each)}
    return [move for name, move in moves.all.items() if name in names]


@functools.lru_cache(256)  # a state keeps its moves, so this lasts as long as it does
def _phrases(move: Move) -> list[str]:
    own = [" ".join(folded_words(move.name)), move.definition.description]
    return [*filter(None, own), *_masked(move.definition.examples, move)]


def _masked(texts: Sequence[str], move: Move) -> list[str]:
    """With "it" for each value, or any talk of a sword would be near "Sell me the sword"."""
    values = [value for slot in slots_of(move.conceivable) for value in slot.values]
    masked = []
    for text in texts:
        spans = {(each.start, each.end) for each in find(text, values) if not each.partial}
        for start, end in sorted(spans, reverse=True):
            text = f"{_ARTICLE.sub('', text[:start])}it{text[end:]}"
        masked.append(text)
    # A value alone is like every short order, so it counts only where there is nothing else.
    return [text for text in masked if folded_words(text) != ["it"]] or masked


def _overlap(said: list[str], own: list[str]) -> float:
    known = set(folded_words(" ".join(own)))
    return max(
        len(words & known) / max(1, len(words)) for words in map(set, map(folded_words, said))
    )
