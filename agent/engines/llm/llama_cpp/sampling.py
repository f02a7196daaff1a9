"""Choosing a token from logits, and guessing the next ones from drafts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

TOP_K = 40
MIN_P = 0.05
NEGLIGIBLE = 0.001  # beside the likeliest token
MAX_RIVALS = 20
MATCHED_TOKENS = 3


class Sampler:
    def __init__(self, temperature: float) -> None:
        self._temperature, self._random = temperature, np.random.default_rng()

    def sample(self, logits: NDArray[np.float32], allowed: NDArray[np.uint8]) -> int:
        candidates = np.flatnonzero(allowed[: len(logits)])
        own = logits[candidates].astype(np.float64)
        if self._temperature == 0:
            return int(candidates[own.argmax()])
        best = np.argpartition(own, -min(TOP_K, len(own)))[-TOP_K:]
        below_top = own[best] - own.max()
        weights = np.exp(below_top / self._temperature) * (below_top >= np.log(MIN_P))
        return int(self._random.choice(candidates[best], p=weights / weights.sum()))


def likeliest(logits: NDArray[np.float32], chosen: int) -> dict[int, float]:
    """The probabilities of the chosen token and its rivals, before any grammar."""
    weights = np.exp(logits - logits.max())
    near, total = np.flatnonzero(weights > NEGLIGIBLE), weights.sum()
    rivals = near[np.argsort(-weights[near])[:MAX_RIVALS]].tolist()
    return {token: float(weights[token] / total) for token in (chosen, *rivals)}


def drafted(tokens: list[int], drafts: Sequence[list[int]]) -> list[int]:
    """What follows the last tokens in the drafts, as far as those that match best agree."""
    for length in range(MATCHED_TOKENS, 0, -1):
        if rests := [
            draft[end:]
            for draft in drafts
            for end in range(length, len(draft))
            if draft[end - length : end] == tokens[-length:]
        ]:
            agreed = takewhile(lambda place: len(set(place)) == 1, zip(*rests, strict=False))
            return [place[0] for place in agreed]
    return []
