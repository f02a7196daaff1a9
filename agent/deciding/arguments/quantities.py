"""Fills the arguments that are numbers."""

from __future__ import annotations

import asyncio
from datetime import timedelta

from agent.deciding.arguments.choices import means_remainder
from agent.deciding.arguments.request import Request
from agent.deciding.arguments.slots import Slot
from agent.deciding.values.mentions import find, words_of
from agent.deciding.values.numbers import Number, whole
from agent.deciding.values.records import numeric_fields, records_of

# The encoder matches these by meaning, in any language.
AMOUNTS = ("two", "twelve", "half")  # for "a couple", "una docena"
AMOUNT_ALONE = 0.33
AMOUNT_BESIDE_NUMBER = 0.55
COUNTS = ("quantity", "count")  # for an argument's name
COUNT = 0.5
ARTICLE = 0.28  # least similarity of a function word to "one"
DEFINITE_ARTICLE = 0.7


async def from_numbers(request: Request) -> None:
    evidence = request.evidence
    slots = request.slots("number")
    if not slots:
        return
    numbers = _meant_numbers(request, len(slots))
    implied = await _implies_amount(request, numbers)
    if len(numbers) == 1 and not await request.content_words():
        slots = list(filter(request.was_asked, slots)) or slots
    durations = [r.value for r in evidence.durations if isinstance(r.value, timedelta)]
    for slot in slots:
        counts = await _counts_things(request, slot)
        own = [n for n in numbers if not (counts and await _is_of_another_thing(request, n))]
        if implied:
            request.open[slot] = {"type": slot.schema["type"]}
        elif len(durations) == 1 and list(evidence.units) == [slot]:
            request.given[slot] = whole(round(durations[0] / evidence.units[slot], 3))
        elif len(own) == len(slots) == 1 and _is_plain(request, slot, own[0]):
            request.given[slot] = own[0].value
            evidence.take(own[0].start, own[0].end)
        elif own:
            values = [number.value for number in own]
            if slot.schema["type"] == "number" and slot.schema.get("minimum", -1) < 0:
                values += [-value for value in values]  # "five below", "119.5 west"
            request.offer(slot, {value: value for value in values})
        elif not await _from_state(request, slot) and counts and request.is_wanted(slot):
            await _one_if_singular(request, slot)


def _meant_numbers(request: Request, needed: int) -> list[Number]:
    """Without the words for one that are articles or pronouns: "einen Timer", "the red one"."""
    evidence = request.evidence
    ends = {mention.end + 1 for mention in evidence.mentions if mention.partial}
    numbers = [n for n in evidence.numbers if not evidence.is_taken(n.start)]
    numbers = [n for n in numbers if not (n.value == 1 and n.start in ends)]
    sure = [n for n in numbers if not n.ordinal and (n.value != 1 or evidence.said(n) == "1")]
    return sure if len(sure) >= needed else numbers


async def _implies_amount(request: Request, numbers: list[Number]) -> bool:
    words = await request.content_words()
    if numbers:  # "two dozen", "two and a half"
        words = [w for w in words if any(0 < w.start - n.end < 8 for n in numbers)]
    score = await request.meanings.best((word.text for word in words), AMOUNTS)
    return score >= (AMOUNT_BESIDE_NUMBER if numbers else AMOUNT_ALONE)


def _is_plain(request: Request, slot: Slot, number: Number) -> bool:
    """Whether the only number can only be this argument."""
    evidence = request.evidence
    if request.was_asked(slot):
        return True
    if number.ordinal or any(map(request.was_asked, request.slots("text"))):
        return False
    counted = any(0 <= mention.start - number.end <= 1 for mention in evidence.mentions)
    return counted or slot.required or not (evidence.mentions or request.slots("text"))


async def _counts_things(request: Request, slot: Slot) -> bool:
    """Whether it is the number of a thing that was named."""
    if slot.schema["type"] != "integer" or not request.evidence.mentions:
        return False
    return await request.meanings.best([slot.path[-1]], COUNTS) >= COUNT


async def _has_article(request: Request, article: str = "one", least: float = ARTICLE) -> bool:
    mention = request.evidence.mentions[0]
    before, _ = request.evidence.neighbours(mention.start, mention.end)
    words = {word.text for word in before[:3]}
    words -= set(await request.meanings.with_content(words))
    return await request.meanings.best(words, [article]) >= least


async def _is_of_another_thing(request: Request, number: Number) -> bool:
    """The numbers in "an ale for table 5" and "3 gold for an ale" do not count ales."""
    evidence = request.evidence
    if number.value == 1 or any(0 <= m.start - number.end <= 1 for m in evidence.mentions):
        return False
    before, after = evidence.neighbours(number.start, number.end)
    beside = {*before[:1], *after[:1]} & set(await request.content_words())
    return bool(beside) and await _has_article(request)


async def _one_if_singular(request: Request, slot: Slot) -> None:
    mention = request.evidence.mentions[0]
    said = words_of(request.evidence.text[mention.start : mention.end])[-1].text
    name = words_of(mention.value)[-1].text
    if said != name and said.startswith(name[:-1]) and len(said) > len(name):
        return  # an ending, so probably a plural
    if await _has_article(request) or await _has_article(request, "the", DEFINITE_ARTICLE):
        request.given[slot] = 1


async def _from_state(request: Request, slot: Slot) -> bool:
    """Offers the amounts that "all my gold" or "whatever ale is left" could be."""
    amounts = numeric_fields(request.state)
    named = await asyncio.to_thread(find, request.evidence.text, amounts)
    amounts = {found.value: amounts[found.value] for found in named}
    chosen = [value for value in request.given.values() if isinstance(value, str)]
    for record in (await asyncio.to_thread(records_of, chosen, request.state)).values():
        amounts |= record
    if not amounts or not await means_remainder(request):
        return False
    shown = list(amounts.items())[:10]
    request.notes.append("Now: " + ", ".join(f"{key} {amount}" for key, amount in shown))
    request.offer(slot, {amount: amount for _, amount in shown})
    return True
