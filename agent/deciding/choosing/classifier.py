"""Kernel ridge regression over a sentence's embedding and its spelling."""

from __future__ import annotations

import itertools
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import linalg, sparse, special

Floats = NDArray[np.float32]
Vectors = Mapping[str, Floats]

BUCKETS = 2**16
STEEPNESS = 8  # turns estimates of 0 or 1 into probabilities
_WORD = regex.compile(r"\w+")


def letter_grams(text: str) -> list[str]:
    """These tell apart what embeddings place together, such as "on" and "off"."""
    words = [f" {word} " for word in _WORD.findall(text.casefold())]
    return [word[at : at + n] for word in words for n in (3, 4) for at in range(len(word) - n + 1)]


def word_grams(text: str) -> list[str]:
    """A sentence's opening says most about its kind, and an embedding keeps little of it."""
    words = _WORD.findall(text.casefold())
    openings = ["^" + " ".join(words[:n]) for n in (1, 1, 2, 2, 3)]
    pairs = map(" ".join, itertools.pairwise(words))
    return [*words, *pairs, *openings, *regex.findall(r"[?？]", text)]


@dataclass(frozen=True)
class Features:
    """One row a sentence. Rows have unit length."""

    meaning: Floats
    spelling: sparse.csr_array


@dataclass(frozen=True)
class Kernel:
    grams: Callable[[str], Iterable[str]]
    spelling_share: float
    sharpness: float
    ridge: float

    def features(self, texts: Sequence[str], vectors: Vectors) -> Features:
        rows = [Counter(zlib.crc32(g.encode()) % BUCKETS for g in self.grams(t)) for t in texts]
        norms = [sum(n * n for n in row.values()) ** 0.5 for row in rows]
        values = [n / norm for row, norm in zip(rows, norms, strict=True) for n in row.values()]
        columns = [bucket for row in rows for bucket in row]
        starts = np.cumsum([0, *map(len, rows)])
        spelling = sparse.csr_array((values, columns, starts), (len(texts), BUCKETS), np.float32)
        return Features(np.array([vectors[text] for text in texts], np.float32), spelling)

    def similarity(self, known: Features, new: Features) -> Floats:
        spelling: Floats = (known.spelling @ new.spelling.T).toarray()
        meaning = known.meaning @ new.meaning.T
        return np.asarray((1 - self.spelling_share) * meaning + self.spelling_share * spelling)

    def __call__(self, known: Features, new: Features) -> Floats:
        return np.asarray(np.exp(self.sharpness * (self.similarity(known, new) - 1)))

    def fit(self, texts: Sequence[str], vectors: Vectors, targets: Floats) -> Floats:
        """A `Classifier`'s weights. One linear solve, and good with a few examples a class."""
        known = self.features(texts, vectors)
        gram = self(known, known)
        gram[np.diag_indices_from(gram)] += self.ridge
        return np.asarray(linalg.cho_solve(linalg.cho_factor(gram), targets), np.float32)


class Classifier:
    def __init__(self, kernel: Kernel, texts: Sequence[str], vectors: Vectors, weights: Floats):
        self._kernel = kernel
        self.known = kernel.features(texts, vectors)
        self._weights = weights

    def estimates(self, texts: Sequence[str], vectors: Vectors) -> Floats:
        """A row a text and a column a class: near 1 for its class, and near 0 for the others."""
        return self._kernel(self.known, self._kernel.features(texts, vectors)).T @ self._weights


def probabilities(estimates: Floats) -> Floats:
    return np.asarray(special.softmax(STEEPNESS * estimates, axis=-1), np.float32)
