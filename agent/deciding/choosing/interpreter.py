"""From one utterance to the actions that it asks for."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from agent.characters.rules import Moves
from agent.deciding.choosing import pretrained, second_opinion, splitting
from agent.deciding.choosing.catalogue import Catalogue
from agent.deciding.choosing.classifier import Classifier, probabilities
from agent.deciding.choosing.ranking import Ranker, Reading, views_of
from agent.deciding.choosing.speech_acts import Act, CharacterAct
from agent.deciding.choosing.topics import Persona, Topic, examples_of
from agent.deciding.values.meanings import Meanings
from agent.deciding.values.mentions import words_of
from agent.engines.base import ChatModel, SentenceEncoder
from agent.runtime.scheduler import Ticket
from agent.text.names import without_names

Label = TypeVar("Label")

MAX_RANKERS = 32
LEAST_FIT = 0.3
LEAST_FIT_ABOUT_A_THING = 0.45  # people often speak of a thing without wanting it
LEAST_SCORE = 0.4  # from the embeddings alone
LEAST_COMBINED = 0.6
RIVAL_RATIO = 0.7
SURE_SCORE, SURE_FIT = 0.9, 0.65
HOPELESS_SCORE = 0.02
PEOPLE_MARGIN = 0.22
# The conversation says what these are about.
FOLLOW_UPS = (Act.YES, Act.NO, Act.AGAIN, Act.AMEND)


@dataclass(frozen=True)
class Part:
    text: str  # a verbatim slice of the utterance
    act: Act
    act_chance: float
    candidates: tuple[tuple[str, float], ...]  # every action, best first, whatever the act
    action: str | None
    rival: str | None  # too close to `action` to call
    is_sure: bool  # of `action`, or that there is none


class Interpreter:
    def __init__(self, encoder: SentenceEncoder, cache_dir: Path) -> None:
        self._encoder = encoder
        self._cache_dir = cache_dir
        self._rankers: OrderedDict[Catalogue, Ranker] = OrderedDict()

    async def start(self) -> None:
        """The encoder must have started."""
        self._generic = await pretrained.load(self._encoder, self._cache_dir)

    async def prepare(self, moves: Moves, ticket: Ticket) -> None:
        """Fits an agent ahead of its first turn."""
        await self._ranker(moves, ticket)

    async def parts(
        self, text: str, moves: Moves, ticket: Ticket, llm: ChatModel | None = None
    ) -> list[Part]:
        """In order of speaking; none without words. `llm` is asked where there is doubt."""
        ranker = await self._ranker(moves, ticket)
        joiners = await self._joiners(text, ticket)
        pieces = await asyncio.to_thread(splitting.pieces, text, joiners, ranker.catalogue)
        readings = await self._read([text[p.start : p.end] for p in pieces], ranker, ticket)
        singles = [
            splitting.Group(piece, reading, _part("", reading).action, reading.values)
            for piece, reading in zip(pieces, readings, strict=True)
        ]
        parts = []
        for group in splitting.grouped(singles, ranker.catalogue):
            words = text[group.piece.start : group.piece.end]
            reading = group.reading
            if not group.action and group.piece not in pieces:
                [reading] = await self._read([words], ranker, ticket)
                # In "she is hurt, help her", the first clause has the topic and the last the act.
                last = next(each for each in singles if each.piece.end == group.piece.end)
                if (
                    last.piece.cut is splitting.Cut.COMMA
                    and last.reading.act is Act.REQUEST
                    and len(words_of(text[last.piece.start : last.piece.end])) > 1
                ):
                    reading = replace(reading, acts=last.reading.acts, fits=last.reading.fits)
            part = _part(words, reading)
            if llm and not part.is_sure and part.act not in FOLLOW_UPS:
                opinion = await second_opinion.likelihoods(llm, ranker.catalogue, words, ticket)
                if opinion:
                    part = _part(words, reading, second_opinion.combined(reading, opinion))
            parts.append(part)
        return parts

    @property
    def plain_words(self) -> frozenset[str]:
        return self._generic.plain_words

    async def character_acts(self, sentence: str, ticket: Ticket) -> dict[CharacterAct, float]:
        [chances] = await self._chances(self._generic.character, CharacterAct, [sentence], ticket)
        return chances

    async def topics(self, sentences: Sequence[str], ticket: Ticket) -> list[dict[Topic, float]]:
        masked = [without_names(sentence) for sentence in sentences]
        return await self._chances(self._generic.topic, Topic, masked, ticket)

    async def personas(self, texts: Sequence[str], ticket: Ticket) -> list[dict[Persona, float]]:
        masked = [without_names(text) for text in texts]
        return await self._chances(self._generic.persona, Persona, masked, ticket)

    async def is_a_people(self, word: str, ticket: Ticket) -> bool:
        """Which tells "I'm Danish" from "I'm Dana"."""
        meanings = Meanings(self._encoder, ticket)
        people = await meanings.best([word], examples_of("people"))
        return people - await meanings.best([word], examples_of("first_name")) >= PEOPLE_MARGIN

    async def sellers(self, moves: Moves, ticket: Ticket) -> list[str]:
        """The actions that hand over a thing."""
        return (await self._ranker(moves, ticket)).sellers if moves.all else []

    async def _chances(
        self, head: Classifier, labels: Iterable[Label], texts: Sequence[str], ticket: Ticket
    ) -> list[dict[Label, float]]:
        if not texts:
            return []
        vectors = await self._encoder.encode(texts, ticket)
        rows = probabilities(await asyncio.to_thread(head.estimates, texts, vectors))
        return [dict(zip(labels, row, strict=True)) for row in rows.tolist()]

    async def _ranker(self, moves: Moves, ticket: Ticket) -> Ranker:
        catalogue = Catalogue.of(moves)
        if (ranker := self._rankers.pop(catalogue, None)) is None:
            phrases = [text for e in catalogue.entries for text in e.summaries + e.examples]
            texts = await asyncio.to_thread(views_of, phrases, catalogue)
            generic = self._generic
            vectors = {**generic.vectors, **await self._encoder.encode(texts, ticket)}
            ranker = await asyncio.to_thread(
                Ranker, catalogue, generic.caller, generic.deeds, vectors
            )
        self._rankers[catalogue] = ranker
        if len(self._rankers) > MAX_RANKERS:
            self._rankers.popitem(last=False)
        return ranker

    async def _joiners(self, text: str, ticket: Ticket) -> set[str]:
        if not (words := splitting.possible_joiners(text)):
            return set()
        known = self._generic.vectors
        vectors = {word: known[word] for word in words if word in known}
        vectors |= await self._encoder.encode(set(words) - vectors.keys(), ticket)
        rows = await asyncio.to_thread(self._generic.joiner.estimates, words, vectors)
        return {word for word, (joins, other) in zip(words, rows, strict=True) if joins > other}

    async def _read(self, texts: Sequence[str], ranker: Ranker, ticket: Ticket) -> list[Reading]:
        views = await asyncio.to_thread(views_of, texts, ranker.catalogue)
        vectors = await self._encoder.encode(views, ticket)
        return await asyncio.to_thread(lambda: [ranker.read(text, vectors) for text in texts])


def _part(text: str, reading: Reading, combined: dict[str, float] | None = None) -> Part:
    scores, least = (combined, LEAST_COMBINED) if combined else (reading.scores, LEAST_SCORE)
    candidates = tuple(sorted(scores.items(), key=lambda pair: -pair[1]))
    (name, score), (second, second_score) = [*candidates, ("", 0.0), ("", 0.0)][:2]
    fit = reading.fits.get(name, 0)
    least_fit = LEAST_FIT_ABOUT_A_THING if reading.values else LEAST_FIT
    is_close = score < least or second_score >= RIVAL_RATIO * score
    is_close &= second_score >= least / 3 and reading.fits.get(second, 0) >= least_fit
    if (
        fit < least_fit
        or score < 1 - sum(scores.values())
        or score + is_close * second_score < least
    ):
        is_hopeless = score < HOPELESS_SCORE or fit < least_fit
        return Part(
            text, reading.act, reading.acts[reading.act], candidates, None, None, is_hopeless
        )
    is_sure = score >= SURE_SCORE and fit >= SURE_FIT and not reading.is_misheard
    return Part(
        text,
        reading.act,
        reading.acts[reading.act],
        candidates,
        name,
        second if is_close else None,
        is_sure,
    )
