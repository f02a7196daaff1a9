"""Scores an agent's actions as the topic of one clause: whether it is any of them, and which."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray
from scipy import special

from agent.deciding.choosing.catalogue import Catalogue, Entry
from agent.deciding.choosing.classifier import (
    Classifier,
    Floats,
    Kernel,
    Vectors,
    letter_grams,
    probabilities,
)
from agent.deciding.choosing.speech_acts import Act, alternatives

Flags = NDArray[np.bool_]  # one an action

DATA = Path(__file__).with_name("deeds.yaml")
KERNEL = Kernel(letter_grams, spelling_share=0.15, sharpness=2.5, ridge=0.1)
WANTING, BUYING = 0, 1  # their places among the generic deeds

SAME_DEED = 0.6  # likeness from which a generic deed's wordings count as an action's own
NEAR_DEED = 0.5
LEAST_SIMILARITY = 0.42  # to an action's closest phrase
OTHER_DEED_LEAD = 0.1  # by which a deed that the agent cannot do must be closer, to win
NO_EXAMPLES_BONUS = 0.1  # a description is further from a request than an example is
VALUE_BONUS = 0.15
SECOND_VALUE_BONUS = 0.4
CHOICE_STEEPNESS = 12
SCOPE_STEEPNESS = 25
INDIRECT = 0.6  # how far a trouble or a statement counts as a request
SHOWN = 0.6  # probability from which an example shows that its speech act sets its action off


@dataclass(frozen=True, eq=False)
class Reading:
    acts: dict[Act, float]
    scores: dict[str, float]  # by topic; what they leave of 1 is the score of none
    fits: dict[str, float]  # the probability that the speech act is one that sets the action off
    values: frozenset[str]
    mere_words_for: Flags  # the actions whose examples have those values without taking them
    is_bare: bool  # it names or wants a thing, and no deed
    is_misheard: bool  # a value is only like a word of it

    @property
    def act(self) -> Act:
        return max(self.acts, key=self.acts.__getitem__)


def generic_deeds() -> list[list[str]]:
    data = yaml.safe_load(DATA.read_text(encoding="utf-8"))
    return [alternatives(line) for line in (data["wanting"], data["buying"], *data["deeds"])]


def views_of(texts: Sequence[str], catalogue: Catalogue) -> list[str]:
    """Each text as it is, and with its values masked."""
    return list(dict.fromkeys([*texts, *(catalogue.masked(text)[0] for text in texts)]))


class Ranker:
    """Fitted to one agent. Its classes are the actions, then plain wanting."""

    def __init__(
        self, catalogue: Catalogue, acts: Classifier, deeds: list[list[str]], vectors: Vectors
    ) -> None:
        self.catalogue = catalogue
        self._acts = acts
        entries = catalogue.entries
        likeness = _likeness(catalogue, deeds, vectors)
        has_values = np.array([bool(entry.values) for entry in entries], bool)
        self._sellers = has_values & (likeness[[WANTING, BUYING]].max(axis=0) >= NEAR_DEED)
        self.sellers = [entries[at].name for at in np.flatnonzero(self._sellers)]

        phrases = [views_of(entry.summaries + entry.examples, catalogue) for entry in entries]
        phrases.append([])
        others = []
        for at, (wordings, alike) in enumerate(zip(deeds, likeness, strict=True)):
            if at == WANTING or (at == BUYING and self._sellers.any()):
                phrases[-1] += wordings
            elif alike.max(initial=0) >= SAME_DEED:
                phrases[alike.argmax()] += wordings
            elif not (alike >= np.maximum(likeness.max(axis=0), NEAR_DEED)).any():
                others += wordings  # but an action's closest deed may be the same after all

        texts = [text for own in phrases for text in own]
        sizes = [len(own) for own in phrases]
        targets = np.eye(len(phrases), dtype=np.float32).repeat(sizes, axis=0)
        self._choice = Classifier(KERNEL, texts, vectors, KERNEL.fit(texts, vectors, targets))
        self._starts = np.cumsum([0, *sizes[:-1]])
        self._others = KERNEL.features(others, vectors)
        self._shown = [catalogue.masked("\n".join(entry.examples))[1] for entry in entries]
        self._triggers = {entry.name: _triggers(entry, acts, vectors) for entry in entries}

    def read(self, text: str, vectors: Vectors) -> Reading:
        entries = self.catalogue.entries
        masked, values = self.catalogue.masked(text)
        views = [text, masked]
        acts = probabilities(self._acts.estimates(views, vectors).mean(axis=0))

        # Wanting a thing asks for the action that sells it, or else for any that takes it.
        takers = np.array([entry.takes(values) for entry in entries], bool)
        wanted = self._sellers & takers if values else self._sellers
        # The "on" of "put it on the list" is no reason to choose the action that takes "on".
        explains = takers | np.array([bool(values) and values <= s for s in self._shown], bool)
        if not wanted.any():
            wanted = explains
        estimates = self._choice.estimates(views, vectors).mean(axis=0)
        choice = estimates[:-1] + estimates[-1] * wanted + VALUE_BONUS * explains
        # Of two that take a value, the one that leaves no other unexplained.
        filled = np.array([sum(bool(values & enum) for enum in set(e.values)) for e in entries])
        choice += SECOND_VALUE_BONUS * (np.minimum(filled, len(values)) > 1)
        scores = np.exp(CHOICE_STEEPNESS * choice)
        scores *= self._in_scope(views, vectors, takers, wanted) / max(scores.sum(), 1e-9)

        is_open = [not entry.is_undone_by(masked) for entry in entries]
        scores *= is_open
        fits = [float(row @ acts) for row in self._triggers.values()]

        wanting = estimates[-1] + estimates[:-1][self._sellers].sum()
        return Reading(
            dict(zip(Act, acts.tolist(), strict=True)),
            dict(zip(self._triggers, scores.tolist(), strict=True)),
            dict(zip(self._triggers, np.multiply(fits, is_open).tolist(), strict=True)),
            values,
            explains & ~takers,
            is_bare=bool(wanting >= estimates[:-1][~self._sellers].max(initial=0)),
            is_misheard=self.catalogue.is_misheard(text),
        )

    def _in_scope(self, views: list[str], vectors: Vectors, takers: Flags, wanted: Flags) -> float:
        """It must be close to an action, and not much closer to a deed that is none of them."""
        features = KERNEL.features(views, vectors)
        closest = np.maximum.reduceat(KERNEL.similarity(self._choice.known, features), self._starts)
        own = np.maximum(closest[:-1].T, np.outer(closest[-1], wanted))
        own += [NO_EXAMPLES_BONUS * (not entry.examples) for entry in self.catalogue.entries]
        closeness = (own.mean(axis=0) + VALUE_BONUS * takers).max(initial=0)
        lead = KERNEL.similarity(self._others, features)[:, -1].max() - own[-1].max(initial=0)
        margin = min(closeness - LEAST_SIMILARITY, OTHER_DEED_LEAD - lead)
        return float(special.expit(SCOPE_STEEPNESS * margin))


def _triggers(entry: Entry, acts: Classifier, vectors: Vectors) -> Floats:
    """How far each speech act sets the action off."""
    weights = dict.fromkeys((Act.REQUEST, Act.FRAGMENT, Act.AGAIN, Act.AMEND), 1.0)
    if entry.lookup:
        weights |= {Act.QUESTION: 1, Act.NEED: 1, Act.REMARK: INDIRECT}
    elif not entry.values:  # a trouble with a thing is no order for it
        weights[Act.NEED] = INDIRECT
    triggers = np.array([weights.get(act, 0) for act in Act], np.float32)
    if entry.examples:
        triggers[probabilities(acts.estimates(entry.examples, vectors)).max(axis=0) > SHOWN] = 1
    return triggers


def _likeness(catalogue: Catalogue, deeds: list[list[str]], vectors: Vectors) -> Floats:
    """Of each deed to each action: half to all its phrases, half to its closest example."""
    mask = _centre([vectors[text] for text in deeds[WANTING][:2]])

    def meanings(texts: Sequence[str]) -> Floats:
        # Any two masked sentences are alike until the mask's own meaning is taken out.
        rows = np.array([vectors[text] for text in texts])
        return rows - np.outer(rows @ mask, mask)

    centres = np.array([_centre(meanings(wordings)) for wordings in deeds])
    likeness = np.zeros((len(deeds), len(catalogue.entries)), np.float32)
    for at, entry in enumerate(catalogue.entries):
        own = meanings([catalogue.masked(text)[0] for text in entry.summaries + entry.examples])
        examples = own[len(entry.summaries) :] if entry.examples else own
        likeness[:, at] = (centres @ _centre(own) + (centres @ examples.T).max(axis=1)) / 2
    return likeness


def _centre(rows: Sequence[Floats] | Floats) -> Floats:
    total = np.sum(rows, axis=0)
    return np.asarray(total / np.linalg.norm(total), np.float32)
