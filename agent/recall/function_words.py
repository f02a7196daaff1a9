"""Tells articles and pronouns from other words, in any language that the encoder knows."""

from __future__ import annotations

from collections.abc import Collection
from string import ascii_lowercase

import numpy as np

from agent.engines.base import SentenceEncoder, unit
from agent.runtime.scheduler import Ticket

FUNCTION_WORD = 0.6  # least similarity to a text without meaning


async def without_function_words(
    words: Collection[str], encoder: SentenceEncoder, ticket: Ticket
) -> list[str]:
    """The encoder puts them, and words that it does not know, near single letters."""
    vectors = await encoder.encode([*words, *ascii_lowercase], ticket)
    empty = unit(np.mean([vectors[letter] for letter in ascii_lowercase], axis=0))
    return [word for word in words if vectors[word] @ empty < FUNCTION_WORD]
