"""Finds sentences by their meaning and by their words."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.audio.pcm import Samples
from agent.recall.sentences import Sentence
from agent.text.words import folded_words

MAX_WORDS = 24  # of a query
NEARBY = 0.7  # what a word counts for in the sentence before or after, or in the heading
WORDS_SHARE = 0.5  # of a score
CONTEXT = 0.2  # the share of its meaning that a sentence takes from each one beside it
FEWEST = 40  # among fewer sentences, how rare a word is says little

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Query:
    words: dict[str, float]  # with their weights
    vector: Samples | None  # None without an encoder


@dataclass(frozen=True)
class Matches:
    """One value for each sentence."""

    words: NDArray[np.float64]  # its share of the query's words, rare ones counting more
    meaning: NDArray[np.float64]  # its cosine, or 0 while it has no vector

    @property
    def scores(self) -> NDArray[np.float64]:
        return WORDS_SHARE * self.words + (1 - WORDS_SHARE) * self.meaning


class Index:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        """Slow for a book, so not on the event loop."""
        self.sentences = sentences
        self.has_vector: Mask = np.zeros(len(sentences), np.bool_)
        self.joins_next: Mask = np.diff([each.section for each in sentences]) == 0
        self._vectors: Samples | None = None
        self._lock = threading.Lock()
        self._words = sqlite3.connect(":memory:", check_same_thread=False)
        self._words.execute(
            "CREATE VIRTUAL TABLE lore USING fts5(text, title, content='', tokenize=porter)"
        )
        self._words.executemany(
            "INSERT INTO lore (rowid, text, title) VALUES (?, ?, ?)",
            ((n, _spaced(each.text), _spaced(each.title)) for n, each in enumerate(sentences)),
        )

    def set_vectors(self, rows: Sequence[int], vectors: Samples) -> None:
        if self._vectors is None:
            self._vectors = np.zeros((len(self.sentences), vectors.shape[1]), np.float32)
        self._vectors[rows], self.has_vector[rows] = vectors, True

    def vectors(self, rows: Sequence[int]) -> Samples:
        assert self._vectors is not None
        return self._vectors[rows]

    def has(self, word: str, among: Mask) -> bool:
        return bool(among[self._rows(f'"{word}"')].any())

    def match(self, words: Mapping[str, float], vector: Samples | None, among: Mask) -> Matches:
        """`words` are from `words_of`, with weights. Sentences outside `among` have no effect."""
        shares, total, count = np.zeros(len(among)), 0.0, max(FEWEST, among.sum())
        for word in sorted(words, key=words.__getitem__)[-MAX_WORDS:]:
            here, near = np.zeros((2, len(among)), np.bool_)
            here[self._rows(f'text: "{word}"')] = near[self._rows(f'title: "{word}"')] = True
            here &= among
            near[1:] |= here[:-1] & self.joins_next
            near[:-1] |= here[1:] & self.joins_next
            rarity = words[word] * np.log(1 + count / max(1, here.sum()))
            shares += rarity * np.maximum(here, NEARBY * near)
            total += rarity
        meaning = np.zeros(len(among), np.float32)
        if vector is not None and self._vectors is not None:
            meaning = self._vectors @ vector
            towards_next = CONTEXT * np.diff(meaning) * self.joins_next
            meaning += np.pad(towards_next, (0, 1)) - np.pad(towards_next, (1, 0))
        return Matches(np.where(among, shares / (total or 1), 0), np.where(among, meaning, 0))

    def _rows(self, query: str) -> list[int]:
        with self._lock:
            rows = self._words.execute("SELECT rowid FROM lore WHERE lore MATCH ?", [query])
            return [row for (row,) in rows]


def _spaced(text: str) -> str:
    return " ".join(folded_words(text))
