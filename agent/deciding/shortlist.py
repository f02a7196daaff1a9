"""The actions nearest to a turn, for an agent with more than the reader has room for."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from agent.characters.rules.moves import Move
from agent.conversation.context import Context
from agent.conversation.history import ActionCall
from agent.deciding.fast_path import JOINT
from agent.engines.base import SentenceEncoder
from agent.runtime.scheduler import Ticket
from agent.text.words import folded_words

MAX_PARTS = 8  # of a turn, from its end
NEAREST = 6


async def shortlist(
    context: Context, moves: Sequence[Move], encoder: SentenceEncoder | None, ticket: Ticket
) -> list[Move]:
    """With the latest, which a turn may go on with. Without an encoder, by the words in common."""
    text = context.trigger.text
    parts = [text, *filter(str.strip, JOINT.split(text)[-MAX_PARTS:])]
    phrases = {move: _phrases(move) for move in moves}
    texts = [*parts, *(each for own in phrases.values() for each in own)]
    vectors = await encoder.encode(texts, ticket) if encoder else None

    def likeness(move: Move) -> float:
        if vectors is None:
            return len(set(folded_words(text)) & set(folded_words(" ".join(phrases[move]))))
        return float(
            np.inner([vectors[t] for t in parts], [vectors[t] for t in phrases[move]]).max()
        )

    last = [each.action for each in context.history if isinstance(each, ActionCall)][-1:]
    latest = {each.name for each in (*last, context.pending) if each}
    ranked = sorted(moves, key=lambda move: (move.name not in latest, -likeness(move)))
    return ranked[: NEAREST + len(latest)]


def _phrases(move: Move) -> list[str]:
    own = [" ".join(folded_words(move.name)), move.definition.description]
    return [*filter(None, own), *move.definition.examples] or [move.name]
