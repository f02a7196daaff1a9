"""Looks up what a character knows that bears on one turn."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.characters.rules import Moves
from agent.characters.state import as_text
from agent.deciding.choosing.interpreter import Interpreter
from agent.deciding.choosing.topics import Topic
from agent.deciding.context import Context
from agent.deciding.history import CallerTurn, CharacterTurn, Input, Memory
from agent.engines.base import SentenceEncoder
from agent.recall import memories
from agent.recall.index import Mask
from agent.recall.lore import Lore, Passage
from agent.recall.lore_cache import BOOK_SENTENCES, LoreCache
from agent.recall.query import Query, content_words, found_in
from agent.runtime.scheduler import Ticket
from agent.text.clauses import ends_question, sentences_of

MAX_SENTENCES = 4  # of a turn, from its end
MAX_SUBJECT_TURNS = 3
SUBJECT_SHARE = 0.5
EMBEDDED_HITS = 16  # of a book whose vectors are not all there yet
SURE = 0.6
RECENT_MEMORIES = 4
# The least score of a passage and of a memory. Any other topic looks nothing up.
NEVER = 2.0
LEAST: dict[Topic, tuple[float, float]] = {
    Topic.ASKS_WORLD: (0.28, 0.4),
    Topic.FOLLOW_UP: (0.25, 0.4),
    Topic.ASKS_YOU: (0.33, 0.5),
    Topic.ASKS_STOCK: (0.45, NEVER),
    Topic.ASKS_PLAYER: (0.5, 0.22),
    Topic.ASKS_PAST: (NEVER, 0.4),
    Topic.FACT: (0.5, 0.55),
    Topic.OTHER: (0.42, 0.45),
}
LEAST_FOR_DOUBTFUL_CHAT = (0.55, 0.55)
LEAST_FOR_DOUBTFUL_QUESTION = (0.3, 0.3)


@dataclass(frozen=True)
class Recalled:
    topic: Topic | None = None
    passages: tuple[Passage, ...] = ()
    memories: tuple[Memory, ...] = ()
    name: str | None = None  # the player's
    is_sure: bool = False  # of the topic
    is_covered: bool = True  # the prompt has something on what was asked

    @property
    def is_small_talk(self) -> bool:
        return self.is_sure and self.topic in (Topic.CHAT, Topic.NAME, Topic.FACT)

    @property
    def asks_for_fact(self) -> bool:
        return self.topic in (Topic.ASKS_WORLD, Topic.FOLLOW_UP, Topic.ASKS_PLAYER)


class Recaller:
    def __init__(
        self, interpreter: Interpreter | None, encoder: SentenceEncoder | None, cache_dir: Path
    ) -> None:
        self.lore = LoreCache(encoder, cache_dir)
        self._interpreter = interpreter
        self._encoder = encoder

    async def recall(self, context: Context, moves: Moves, ticket: Ticket) -> Recalled:
        """For a turn without words, this only warms the caches."""
        sources, text = context.character.knowledge, context.trigger.text
        lore = await self.lore.get(sources) if sources else None
        kept = await context.memories() if context.memories else []
        texts = [each.text for each in kept]
        vectors = await self._encoder.encode(texts, ticket) if self._encoder else {}
        name = memories.name_in(kept)
        if not (context.trigger.entry and text.strip()):
            return Recalled(name=name)
        text, topic, chances = await self._focus(context, ticket)
        is_sure = chances.get(topic, 0) >= SURE
        least = LEAST.get(topic, (NEVER, NEVER) if is_sure else LEAST_FOR_DOUBTFUL_CHAT)
        if topic.is_question and not is_sure:
            least = LEAST_FOR_DOUBTFUL_QUESTION
        passages: list[Passage] = []
        found: list[Memory] = []
        if lore and least[0] < NEVER:
            subject = await self._subject(context, ticket) if topic is Topic.FOLLOW_UP else ""
            if topic is Topic.ASKS_YOU:  # lore names the character, where a caller says "you"
                subject = context.character.own_name
            passages = await self._passages(lore, moves, text, subject, least[0], ticket)
        if kept and least[1] < NEVER:
            query = await self._query(text, ticket)
            found = await asyncio.to_thread(memories.bearing_on, query, kept, vectors, least[1])
            if topic is Topic.ASKS_PAST and not found:
                found = kept[-RECENT_MEMORIES:]
        return Recalled(
            topic,
            tuple(passages),
            tuple(memories.renamed(each, name) for each in found),
            None if topic is Topic.NAME else name,
            is_sure,
            bool(passages or found) or await asyncio.to_thread(self._is_in_prompt, text, context),
        )

    async def _focus(
        self, context: Context, ticket: Ticket
    ) -> tuple[str, Topic, dict[Topic, float]]:
        """What in the turn is more than small talk, and the topic of its last question."""
        text = context.trigger.text
        if not (self._interpreter and context.trigger.from_caller):
            return text, Topic.ASKS_WORLD if ends_question(text) else Topic.OTHER, {}
        sentences = sentences_of(text)[-MAX_SENTENCES:]
        read = [
            (sentence, max(chances, key=chances.__getitem__), chances)
            for sentence, chances in zip(
                sentences, await self._interpreter.topics(sentences, ticket), strict=True
            )
        ]
        read = [each for each in read if each[1] is not Topic.CHAT] or read
        sentence, topic, chances = ([each for each in read if each[1].is_question] or read)[-1]
        if topic is Topic.FOLLOW_UP and len(read) > 1:  # its subject is in this turn
            topic = Topic.ASKS_WORLD
        elif topic.is_question:
            return sentence, topic, chances
        return " ".join(each[0] for each in read), topic, chances

    async def _subject(self, context: Context, ticket: Ticket) -> str:
        """The last answer, and the questions back to one that stands alone."""
        assert self._interpreter
        said = [each.speech for each in context.history if isinstance(each, CharacterTurn)][-1:]
        asked = [each.text for each in context.history if isinstance(each, CallerTurn)]
        asked = asked[-MAX_SUBJECT_TURNS:]
        topics = await self._interpreter.topics(asked, ticket)
        alone = [at for at, chances in enumerate(topics) if chances[Topic.FOLLOW_UP] < 0.5]
        return " ".join([*(asked[at] for at in alone[-1:]), *said])

    async def _passages(
        self, lore: Lore, moves: Moves, text: str, subject: str, least: float, ticket: Ticket
    ) -> list[Passage]:
        among = lore.among(moves.known)
        if not among.any():
            return []
        scores = await self._scores(lore, text, among, ticket)
        best = scores.max()
        if subject:
            of_subject = await self._scores(lore, subject, among, ticket)
            best = max(best, of_subject.max()) if best >= SUBJECT_SHARE * least else best
            scores = (1 - SUBJECT_SHARE) * scores + SUBJECT_SHARE * of_subject
        return lore.passages(scores) if best >= least else []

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
        vector = (await self._encoder.encode([text], ticket))[text] if self._encoder else None
        return Query.of(text, self._interpreter.plain_words if self._interpreter else (), vector)

    def _is_in_prompt(self, text: str, context: Context) -> bool:
        """Whether most of what it names is in the instructions, the state or recent words."""
        if not self._interpreter:
            return True
        words = content_words(text, self._interpreter.plain_words)
        return 2 * len(found_in(words, background(context))) > len(words)


def background(context: Context) -> str:
    """What the model has been told, apart from this turn. Its own words may be inventions."""
    character = context.character
    told = [
        each.text
        for each in context.history
        if isinstance(each, Input) and not ends_question(each.text)
    ]
    samples = [f"{sample.caller} {sample.reply}" for sample in character.samples]
    state = as_text(character.visible(context.state))
    return "\n".join([character.instructions, character.greeting or "", *samples, state, *told])
