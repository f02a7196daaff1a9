"""Compares single words and short phrases by meaning, in any language that the encoder knows."""

from __future__ import annotations

import string
from collections.abc import Iterable

import numpy as np

from agent.audio.pcm import Samples
from agent.engines.base import SentenceEncoder, unit
from agent.runtime.scheduler import Ticket

FUNCTION_WORD = 0.6  # least similarity to a text without meaning


class Meanings:
    """The encoder puts articles, pronouns and words it does not know near single letters.

    That direction tells such words from the rest, and is removed before two texts are compared:
    otherwise every short word resembles every other.
    """

    def __init__(self, encoder: SentenceEncoder, ticket: Ticket) -> None:
        self._encoder = encoder
        self._ticket = ticket

    async def with_content(self, words: Iterable[str]) -> list[str]:
        words = list(words)
        if not words:
            return []
        scores = await self._vectors(words) @ await self._empty()
        return [word for word, score in zip(words, scores, strict=True) if score < FUNCTION_WORD]

    async def scores(self, texts: Iterable[str], others: Iterable[str]) -> dict[str, float]:
        """For each of `texts`, its similarity to the nearest of `others`. The highest is first."""
        texts, others = list(texts), list(others)
        if not texts or not others:
            return {}
        empty = await self._empty()
        rows, columns = await self._vectors(texts), await self._vectors(others)
        rows, columns = (unit(side - np.outer(side @ empty, empty)) for side in (rows, columns))
        best = (rows @ columns.T).max(axis=1)
        return {texts[at]: float(best[at]) for at in np.argsort(-best)}

    async def best(self, texts: Iterable[str], others: Iterable[str]) -> float:
        return max((await self.scores(texts, others)).values(), default=0)

    async def _empty(self) -> Samples:
        return unit((await self._vectors(list(string.ascii_lowercase))).mean(axis=0))

    async def _vectors(self, texts: list[str]) -> Samples:
        texts = [text.replace("_", " ") for text in texts]
        vectors = await self._encoder.encode(texts, self._ticket)
        return np.stack([vectors[text] for text in texts])
