"""The actions or topics nearest to a turn, for an agent with more than the reader has room for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from agent.characters.files.definition import ActionDefinition
from agent.characters.files.story import Topic
from agent.characters.rules.moves import Move
from agent.conversation.context import Context
from agent.deciding.fast_path import JOINT
from agent.engines.base import SentenceEncoder
from agent.runtime.scheduler import Ticket
from agent.text.words import folded_words

MAX_PARTS = 8  # of a turn, from its end
NEAREST_ACTIONS, NEAREST_TOPICS = 6, 4

Described = Mapping[str, ActionDefinition | Topic]


async def nearest_moves(
    context: Context, moves: Sequence[Move], encoder: SentenceEncoder | None, ticket: Ticket
) -> list[Move]:
    """With the latest, which a turn may go on with."""
    described = {move.name: move.definition for move in moves}
    likeness = await _likeness(context.trigger.text, described, encoder, ticket)
    last = [each.action for each in context.records][-1:]
    latest = {each.name for each in (*last, context.pending) if each}
    ranked = sorted(moves, key=lambda move: (move.name not in latest, -likeness[move.name]))
    return ranked[: NEAREST_ACTIONS + len(latest)]


async def nearest_topics(
    text: str, topics: Mapping[str, Topic], encoder: SentenceEncoder | None, ticket: Ticket
) -> dict[str, Topic]:
    likeness = await _likeness(text, topics, encoder, ticket)
    nearest = sorted(topics, key=lambda name: -likeness[name])[:NEAREST_TOPICS]
    return {name: topics[name] for name in sorted(nearest)}  # so that the same few read the same


async def _likeness(
    text: str, described: Described, encoder: SentenceEncoder | None, ticket: Ticket
) -> dict[str, float]:
    """Without an encoder, by the words in common."""
    phrases = {name: _phrases(name, each) for name, each in described.items()}
    if encoder is None:
        words = set(folded_words(text))
        return {n: len(words & set(folded_words(" ".join(own)))) for n, own in phrases.items()}
    parts = [text, *filter(str.strip, JOINT.split(text)[-MAX_PARTS:])]
    every = list(chain(*phrases.values()))
    vectors = await encoder.encode([*parts, *every], ticket)
    best = np.inner([vectors[t] for t in every], [vectors[t] for t in parts]).max(axis=1)
    scores = dict(zip(every, best.tolist(), strict=True))
    return {name: max(map(scores.__getitem__, own)) for name, own in phrases.items()}


def _phrases(name: str, described: ActionDefinition | Topic) -> list[str]:
    own = [name.replace("_", " "), described.description]
    return [*filter(None, own), *described.examples]
