"""Asks the model what the caller called a thing that no enum value names."""

from __future__ import annotations

import asyncio

from rapidfuzz.distance import OSA

from agent.characters.schemas import Schema
from agent.deciding.arguments import prompts
from agent.deciding.arguments.choices import MAX_COMPARED_VALUES, SAME, SYNONYM, doubted_part
from agent.deciding.arguments.request import Request
from agent.deciding.arguments.slots import Slot
from agent.deciding.values.mentions import Mention, find, words_of

MAX_EXPLAINED_VALUES = 4  # a model call each
_SHORT_TEXT: Schema = {"type": "string", "maxLength": 40}


async def from_naming(request: Request, slot: Slot) -> None:
    """The model only picks out the words and translates them.

    Shown the values, a small one answers with one of them whatever was said.
    """
    evidence, meanings = request.evidence, request.meanings
    spare = [evidence.said(word) for word in evidence.spare_words(beyond_examples=False)]
    part = doubted_part(request, slot)
    phrases = evidence.phrases(3, with_values=bool(part))
    if not spare or not phrases:
        return
    if part and await _stands_in_a_noun_phrase(request, part[0]):
        request.filling.unknown[slot.name] = evidence.text[part[0].start : part[0].end]
        return
    answer = await request.ask(
        prompts.naming(slot.name, evidence.text),
        {"words": {"enum": [*phrases, None]}, "english": _SHORT_TEXT},
    )
    words, english = answer.get("words") or "", str(answer.get("english", "")).lower()
    unexplained = {word.text for word in evidence.spare_words()}
    is_new = any(word.text in unexplained for word in words_of(words))
    if part:
        if is_new and evidence.text[part[0].start : part[0].end] in words:
            request.filling.unknown[slot.name] = words
        else:
            request.settle(slot, [mention.value for mention in part])
    elif is_new:
        own = await meanings.with_content(evidence.action_words)
        values = await _named(request, slot, words, english)
        # "A beverage", to an action that sells drink, names the kind of thing and no one thing.
        if not values and await meanings.best([english], own) < SAME:
            values = await _similar(request, slot, english)
            if not values and await meanings.with_content([english]):
                request.filling.unknown[slot.name] = words
        request.settle(slot, values)


async def _stands_in_a_noun_phrase(request: Request, part: Mention) -> bool:
    """In "the silver sword" or "the iron helmet", the word beside the part is no verb."""
    before, after = request.evidence.neighbours(part.start, part.end)
    content = await request.content_words()
    if before[:1] and before[0] in content:
        return len(before) > 1 and before[1] not in content
    return bool(after) and after[0] in content


async def _named(request: Request, slot: Slot, words: str, english: str) -> list[str]:
    found = await asyncio.to_thread(find, english, slot.values)
    whole = [m.value for m in found if not m.partial or (m.start, m.end) == (0, len(english))]
    names = [value for value in slot.values if isinstance(value, str) and len(value) > 3]
    # Too short to be found as a mishearing, until the model said that it is the thing's name.
    misheard = [
        name
        for name in names
        if OSA.distance(words.lower(), name.lower()) == 1 and words[-1:] == name[-1:]
    ]
    return whole or misheard


async def _similar(request: Request, slot: Slot, english: str) -> list[str]:
    meanings = request.meanings
    if not await meanings.with_content([english]):
        return []
    names = [value for value in slot.values[:MAX_COMPARED_VALUES] if isinstance(value, str)]
    scores = await meanings.scores(names, [english])
    if near := [name for name, score in scores.items() if score >= SYNONYM]:
        return [name for name in near if scores[name] > scores[near[0]] - 0.1]
    # The encoder does not know some short names ("ale"), so the model gives a commoner word.
    known = await meanings.with_content(names)
    for name in [name for name in names if name not in known][:MAX_EXPLAINED_VALUES]:
        answer = await request.ask(prompts.explaining(name), {"means": _SHORT_TEXT})
        if await meanings.best([str(answer.get("means", ""))], [english]) >= SAME:
            return [name]
    return []
