"""Whom a turn is for: by a name that it calls, or by what it asks for."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

import regex
from rapidfuzz.distance import JaroWinkler

from agent.characters.loader import read_document
from agent.characters.rules import closed_object
from agent.characters.schemas import checked_json
from agent.characters.state import as_text
from agent.conversation.context import Context
from agent.deciding.fast_path import plain_requests
from agent.deciding.judge import AHEAD, NEAR
from agent.deciding.plan import Kind
from agent.deciding.ranking import rank
from agent.deciding.reader import Reader
from agent.deciding.values.mentions import Word, consonants, folded_words, words_of
from agent.engines.base import ChatModel, Message, SentenceEncoder
from agent.runtime.scheduler import Ticket
from agent.scenes.floor import Who
from agent.text.names import MAX_NAME_CHARS

TEXTS = read_document(Path(__file__).with_name("address.yaml"))
TO = "to"
MISHEARD = 0.8  # least likeness of spelling to a name
_SET_OFF = regex.compile(r"^\s*(?:[,.!?:;…—]|$)")


@dataclass(frozen=True)
class Naming(Generic[Who]):
    who: Who
    heard: str
    is_plain: bool  # the exact name opens the turn, set off by a mark


def namings(text: str, names: Mapping[Who, Sequence[str]]) -> list[Naming[Who]]:
    """In order of speaking. A name that several share is nobody's."""
    words, found, at = words_of(text), [], 0
    spelt = {who: [folded_words(name) for name in own] for who, own in names.items()}
    while at < len(words):
        fits = {
            who: max(_fits(text, words[at:], own), default=(0, 0)) for who, own in spelt.items()
        }
        score, length = best = max(fits.values())
        owners = [who for who in fits if fits[who] == best]
        if score and len(owners) == 1:
            start, end = words[at].start, words[at + length - 1].end
            is_plain = score == 1 and at == 0 and bool(_SET_OFF.match(text[end:]))
            found.append(Naming(owners[0], text[start:end], is_plain))
        at += max(1, length)
    return found


def _fits(text: str, words: list[Word], names: list[list[str]]) -> Iterator[tuple[float, int]]:
    """The likeness and the length of each. A recogniser gives a misheard name a capital."""
    is_name = text[words[0].start].isupper()
    for name in filter(None, names):
        for length in range(1, min(len(words), len(name) + 1) + 1):
            heard, own = "".join(word.text for word in words[:length]), "".join(name)
            sounds_alike = len(sound := consonants([own])) > 1 and sound == consonants([heard])
            score = max(JaroWinkler.similarity(heard, own), MISHEARD * sounds_alike)
            is_near = is_name and score >= MISHEARD and abs(len(heard) - len(own)) <= 2
            yield from [(score, length)] if heard == own or is_near else []


def address_prompt(text: str = "") -> list[Message]:
    chat = [Message("system", TEXTS["task"])]
    for said, name in TEXTS["examples"]:
        chat += [Message("user", said), Message("assistant", as_text({TO: name}))]
    text = " ".join(text.split())
    return [*chat, Message("user", text[:1].upper() + text[1:])]  # names need capitals


class Addressing:
    def __init__(self, llm: ChatModel, encoder: SentenceEncoder | None) -> None:
        self._llm, self._encoder = llm, encoder

    async def addressed(
        self, text: str, names: Mapping[Who, Sequence[str]], ticket: Ticket
    ) -> list[Who]:
        """The one who is called by name, if any is. Naming someone is not addressing them."""
        found = await asyncio.to_thread(namings, text, names)
        if not found or found[0].is_plain:
            return [each.who for each in found[:1]]
        # Held to the names as they were heard, it writes nobody where it would spell one otherwise.
        schema = closed_object({TO: {"type": "string", "maxLength": MAX_NAME_CHARS}})
        answer = self._llm.generate(address_prompt(text), schema, ticket, greedy=True)
        called = checked_json("".join([piece async for piece in answer]), schema)[TO]
        written = set(folded_words(called))
        return [each.who for each in found if written & set(folded_words(each.heard))][:1]

    async def able(self, contexts: Mapping[Who, Context], floor: Who, ticket: Ticket) -> list[Who]:
        """The one whose action is asked for, if that is clearly not the floor's."""
        others = [who for who, each in contexts.items() if who != floor and each.character.actions]
        if not others or (floor in contexts and contexts[floor].pending):
            return []
        plain, best = [], dict.fromkeys([floor, *others], 0.0)
        for who in (each for each in best if each in contexts):
            context, moves = contexts[who], await contexts[who].moves()
            if moves.all:
                plain += [who] * bool(await asyncio.to_thread(plain_requests, context, moves))
                scores = await rank(context.trigger.text, moves, self._encoder, ticket)
                best[who] = max(scores.values())
        rival = max(others, key=best.__getitem__)
        if plain or best[rival] < max(NEAR, best[floor] + AHEAD):
            return plain
        kind = await Reader(self._llm, contexts[rival], ticket).kind(contexts[rival].trigger.text)
        return [rival] if kind in (Kind.REQUEST, Kind.CORRECTION) else []
