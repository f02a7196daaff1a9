"""One character's knowledge, and the few sentences of it that bear on a question."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.characters.files.definition import Source
from agent.recall.index import Index, Mask, Query
from agent.recall.sentences import split
from agent.text.words import words_of

MAX_CHARS = 800  # the model reads each before the first sound
MAX_HITS = 6
NEAR_BEST = 0.65  # the share of the best score that another hit needs
NEIGHBOURS = {1: 0.9, -1: 0.75, 2: 0.7}  # the share of a hit's score that those near it get
MISHEARD = 0.74  # least likeness of spelling to a name


@dataclass(frozen=True)
class Passage:
    text: str
    title: str
    score: float


class Lore:
    def __init__(self, sources: Sequence[Source]) -> None:
        """Slow for a book, so not on the event loop."""
        parts = [list(split(source.text, source.title)) for source in sources]
        self.sources = sources
        ends = list(itertools.accumulate(map(len, parts), initial=0))
        self.rows = [range(*pair) for pair in itertools.pairwise(ends)]  # of each source
        self.index = Index([sentence for part in parts for sentence in part])
        self.index.joins_next[[end - 1 for end in ends if 0 < end < ends[-1]]] = False
        self._names = [{w.text for name in s.names for w in words_of(name)} for s in sources]

    def among(self, known: Collection[Source]) -> Mask:
        """Every lookup is held to this, so what is locked changes no result."""
        mask, unlocked = np.zeros(len(self.index.sentences), np.bool_), set(known)
        for source, rows in zip(self.sources, self.rows, strict=True):
            mask[rows.start : rows.stop] = source in unlocked
        return mask

    def respelt(self, query: Query, among: Mask) -> Query:
        """A word that the lore lacks may be one of its names, misheard."""
        pairs = zip(self._names, self.rows, strict=True)
        names = sorted(set().union(*(own for own, rows in pairs if rows and among[rows[0]])))
        words = {}
        for word, weight in query.words.items():
            like = len(word) > 3 and process.extractOne(
                word, names, scorer=OSA.normalized_similarity, score_cutoff=MISHEARD
            )
            is_misheard = like and not self.index.has(word, among)
            words[like[0] if like and is_misheard else word] = weight
        return Query(words, query.vector)

    def passages(self, scores: NDArray[np.float64]) -> list[Passage]:
        """The best sentences and those beside them, in the order in which they were written."""
        sentences, joins = self.index.sentences, self.index.joins_next
        hits = [int(row) for row in np.argsort(-scores)[:MAX_HITS]]
        worth = {row: scores[row] for row in hits if scores[row] >= NEAR_BEST * scores[hits[0]] > 0}
        for row, (step, share) in itertools.product(list(worth), NEIGHBOURS.items()):
            first, last = sorted((row, row + step))
            if first >= 0 and last < len(sentences) and joins[first:last].all():
                worth[row + step] = max(worth.get(row + step, 0), share * scores[row])
        chosen, room = [], MAX_CHARS
        for row in sorted(worth, key=lambda row: -worth[row]):
            if len(sentences[row].text) <= room:
                chosen.append(row)
                room -= len(sentences[row].text)
        runs: list[list[int]] = []
        for row in sorted(chosen):
            if runs and runs[-1][-1] == row - 1 and joins[row - 1]:
                runs[-1].append(row)
            else:
                runs.append([row])
        return [
            Passage(
                " ".join(sentences[row].text for row in run),
                sentences[run[0]].title,
                round(float(scores[run].max()), 3),
            )
            for run in runs
        ]
