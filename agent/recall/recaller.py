"""Looks up what a character knows that bears on one turn."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.characters.rules.moves import Moves
from agent.conversation.context import Context
from agent.conversation.history import CallerTurn, CharacterTurn, Memory
from agent.deciding.fast_path import is_wish
from agent.deciding.values.mentions import find
from agent.engines.base import SentenceEncoder
from agent.recall import memories
from agent.recall.function_words import without_function_words
from agent.recall.index import Mask, Query
from agent.recall.lore import Lore, Passage
from agent.recall.lore_cache import BOOK_SENTENCES, LoreCache
from agent.runtime.scheduler import Ticket
from agent.text.clauses import is_question, sentences_of
from agent.text.names import without_calling
from agent.text.words import folded_words

MAX_SENTENCES = 4  # of a turn, from its end
EMBEDDED_HITS = 16  # of a book whose vectors are not all there yet
RECENT_MEMORIES = 2  # for a question that finds nothing, such as "what happened last time?"
PLAIN_WEIGHT = 0.35  # of a word such as "the" or "who"
SUBJECT_SHARE = 0.4  # of a follow-up's score, from the exchange before it
# The least score of a passage or a memory. Each one that is quoted delays the first sound.
LEAST_FOR_QUESTION, LEAST_FOR_REMARK = 0.25, 0.36
STANDS_ALONE = 0.55  # a question that scores this well is no follow-up


@dataclass(frozen=True)
class Recalled:
    passages: tuple[Passage, ...] = ()
    memories: tuple[Memory, ...] = ()
    name: str | None = None  # the player's


class Recaller:
    def __init__(self, encoder: SentenceEncoder | None, cache_dir: Path) -> None:
        self.lore = LoreCache(encoder, cache_dir)
        self._encoder = encoder

    async def recall(self, context: Context, moves: Moves, ticket: Ticket) -> Recalled:
        """For a turn without words, this only warms the caches."""
        sources = context.character.knowledge
        lore = await self.lore.get(sources) if sources else None
        stored = await context.memories() if context.memories else []
        name = memories.name_in(stored)
        topic = without_calling(context.topic, context.character.names)
        sentences = sentences_of(topic)[-MAX_SENTENCES:]
        asks = is_question(" ".join(sentences))
        is_asked_about = (asks and not is_wish(topic)) or not sentences
        # Far back in a call, a small model overlooks what it is asked about unless that is quoted.
        earlier = memories.of_history(context.history) if is_asked_about else ()
        ids = {each.id for each in stored}
        kept = [*stored, *(each for each in earlier if each.id not in ids)]
        texts = [each.text for each in kept]
        vectors = await self._encoder.encode(texts, ticket) if self._encoder else {}
        if not ((context.trigger.entry or context.trigger.talk) and sentences and (lore or kept)):
            return Recalled(name=name)
        text, least = " ".join(sentences), LEAST_FOR_QUESTION if asks else LEAST_FOR_REMARK
        passages = await self._passages(lore, context, moves, text, least, ticket) if lore else []
        query = await self._query(text, ticket)
        found = await asyncio.to_thread(memories.bearing_on, query, kept, vectors, least)
        if asks and not (found or passages):
            said = " ".join(each.text for each in context.history if isinstance(each, CallerTurn))
            best = await asyncio.to_thread(memories.bearing_on, query, stored, vectors, 0)
            guesses = {each.id for each in (*best, *stored[-RECENT_MEMORIES:])}
            found = [each for each in stored if each.id in guesses and each.text not in said]
        found = [each for each in found if not memories.is_of_another(each, text)]
        return Recalled(tuple(passages), tuple(memories.renamed(m, name) for m in found), name)

    async def _passages(
        self, lore: Lore, context: Context, moves: Moves, text: str, least: float, ticket: Ticket
    ) -> list[Passage]:
        among = lore.among([source for source in moves.known if source.when or not source.always])
        if not among.any():
            return []
        scores = await self._scores(lore, text, among, ticket)
        asked = [each.text for each in context.history if isinstance(each, CallerTurn)][-1:]
        said = [each.speech for each in context.history if isinstance(each, CharacterTurn)][-1:]
        if asked and least == LEAST_FOR_QUESTION and least / 2 <= scores.max() < STANDS_ALONE:
            of_subject = await self._scores(lore, " ".join(asked + said), among, ticket)
            scores = np.maximum(scores, (1 - SUBJECT_SHARE) * scores + SUBJECT_SHARE * of_subject)
        keyed = [source for source in moves.known if any(m.exact for m in find(text, source.keys))]
        scores = scores + (lore.among(keyed) & among)
        if scores.max() < least:
            return []
        if (name := context.character.own_name) and {"you", "your"} & set(folded_words(text)):
            scores = scores * (1 + await self._scores(lore, name, among, ticket) / 2)
        return lore.passages(scores)

    async def _scores(
        self, lore: Lore, text: str, among: Mask, ticket: Ticket
    ) -> NDArray[np.float64]:
        index = lore.index
        query = await asyncio.to_thread(lore.respelt, await self._query(text, ticket), among)
        missing = np.flatnonzero(among & ~index.has_vector)
        if self._encoder and len(missing) > BOOK_SENTENCES:
            by_words = await asyncio.to_thread(index.match, query.words, None, among)
            missing = np.argsort(-by_words.words)[:EMBEDDED_HITS]
        await self.lore.embed(lore, missing.tolist(), ticket)
        return (await asyncio.to_thread(index.match, query.words, query.vector, among)).scores

    async def _query(self, text: str, ticket: Ticket) -> Query:
        words = folded_words(text)
        if self._encoder is None:
            return Query(dict.fromkeys(words, 1), None)
        telling = await without_function_words(words, self._encoder, ticket)
        telling += [word for word in words if len(word) > 5]  # it knows no invented names
        vector = (await self._encoder.encode([text], ticket))[text]
        return Query({word: 1 if word in telling else PLAIN_WEIGHT for word in words}, vector)
