"""Fills the arguments that are enums."""

from __future__ import annotations

import asyncio
from typing import Any

import regex
from rapidfuzz.distance import OSA

from agent.deciding.arguments.request import Request
from agent.deciding.arguments.slots import Slot, slots_of
from agent.deciding.values.mentions import Mention, find, words_of
from agent.deciding.values.records import records_of

# Similarities, as `Meanings` gives them.
SAME = 0.9
SYNONYM = 0.72
NEGATING = 0.65
SUPERLATIVE = 0.5
OTHER_KIND = 0.2  # how much worse than another value one fits the caller's noun
MAX_COMPARED_VALUES = 200  # each is encoded once
MAX_OFFERED_VALUES = 12

# The encoder matches these by meaning, in any language.
NEGATION = ("not", "without")
EXCEPTION = ("anything except",)
REMAINDER = ("all of it", "whatever is left", "the rest of it")
REFERRING = ("I'll take it.", "Yes, please.", "That one.", "Another one.", "The same again.")
VAGUE = ("I want something.", "What do you have?", "No, thanks.")


async def from_mentions(request: Request) -> None:
    evidence = request.evidence
    slots = request.slots("enum")
    # A part of a name may fit every value, so each place is judged once.
    places = {mention.start: mention for mention in evidence.mentions}
    places = {at: m for at, m in places.items() if not await _is_negated(request, m)}
    doubted = {at for at, m in places.items() if m.partial and await _is_qualified(request, m)}
    request.doubted = [mention for mention in evidence.mentions if mention.start in doubted]
    mentions = [m for m in evidence.mentions if m.start in places and m.start not in doubted]
    cued = {
        m: s
        for m in mentions
        for s in slots
        if not m.partial and m.value in s.values and _is_cued(request, s, m)
    }
    for slot in slots:
        own = [m for m in mentions if m.value in slot.values and cued.get(m, slot) is slot]
        if not slot.is_list:
            own = [mention for mention in own if not mention.partial] or own
        values = list(dict.fromkeys(mention.value for mention in own))
        if not values:
            values = _literal_values(request, slot)
        rivals = [s for s in slots if s is not slot and any(v in s.values for v in values)]
        if own and all(mention in cued for mention in own):
            rivals = []
        if not values or (len(own) == 1 and any(map(request.was_asked, rivals))):
            continue
        if len(values) > 1 and len({mention.start for mention in own}) == 1:
            if not await _by_superlative(request, slot, values):
                request.filling.ambiguous[slot.name] = values
        elif slot.is_list and not rivals:
            request.given[slot] = values
        elif len(values) == 1 and (not rivals or request.was_asked(slot)):
            request.given[slot] = values[0]
        else:
            request.offer(slot, {value: value for value in values})


async def from_meaning(request: Request) -> None:
    """For the enums that were not mentioned: synonyms, translations, "the cheapest", "it"."""
    for slot in request.slots("enum"):
        if request.is_settled(slot) or slot in request.open or doubted_part(request, slot):
            continue
        wanted = request.is_wanted(slot)
        if wanted and "const" in slot.schema:
            request.given[slot] = slot.schema["const"]
        elif await _by_superlative(request, slot, slot.values):
            continue
        elif near := await _by_synonym(request, slot):
            request.offer(slot, {value: value for value in near})
        elif wanted and not request.is_settled(slot):
            if await means_remainder(request):
                request.settle(slot, _legal_values(request, slot))
            else:
                await from_before(request, slot, SYNONYM)


async def from_before(request: Request, slot: Slot, least: float) -> None:
    """Takes the value from the previous exchange, if the text points back to it."""
    if not request.before:
        return
    text = [request.evidence.text]
    if await request.meanings.best(text, REFERRING) > max(
        least, await request.meanings.best(text, VAGUE)
    ):
        found = await asyncio.to_thread(find, request.before[-1000:], slot.values)
        found = [mention for mention in found if not mention.partial] or found
        request.settle(slot, list(dict.fromkeys(mention.value for mention in found)))


async def means_remainder(request: Request) -> bool:
    return await request.meanings.best(request.evidence.phrases(3), REMAINDER) >= SYNONYM


def doubted_part(request: Request, slot: Slot) -> list[Mention]:
    """For an enum that is still empty, the part of a name that `from_mentions` did not trust."""
    return [m for m in request.doubted if m.value in slot.values]


def _is_cued(request: Request, slot: Slot, mention: Mention) -> bool:
    """Whether a word of the argument's name comes just before the value: "to Oslo"."""
    before, _ = request.evidence.neighbours(mention.start, mention.end)
    others = {w.text for s in request.slots("enum") if s is not slot for w in words_of(s.name)}
    own = {word.text for word in words_of(slot.name)} - others
    return any(word.text in own for word in before[:1])


async def _is_negated(request: Request, mention: Mention) -> bool:
    before, _ = request.evidence.neighbours(mention.start, mention.end)
    words = [word.text for word in before[:2] if not request.evidence.is_taken(word.start)]
    if (
        len(words) == 2
        and await request.meanings.best([" ".join(words[::-1])], EXCEPTION) >= SYNONYM
    ):
        return True
    scores = await request.meanings.scores(words, NEGATION)
    negating = [at for at, word in enumerate(words) if scores[word] >= NEGATING]
    # It reaches over an article ("not the ale"), but "no the red one" is a correction.
    return bool(negating) and (
        negating[0] == 0 or (scores[words[1]] >= SAME and len(words[0]) <= 3)
    )


async def _is_qualified(request: Request, mention: Mention) -> bool:
    """Whether another word stands where the rest of the name should: "silver sword"."""
    evidence = request.evidence
    name = [word.text for word in words_of(mention.value)]
    heard = [word.text[:3] for word in words_of(evidence.text[mention.start : mention.end])]
    inside = [at for at, word in enumerate(name) if word[:3] in heard] or [0, len(name) - 1]
    before, after = evidence.neighbours(mention.start, mention.end)
    beside = before[: min(1, inside[0])] + after[: len(name) - 1 - inside[-1]]
    content = await request.content_words()
    others = [
        evidence.said(word)
        for word in beside
        if word in content and all(OSA.normalized_similarity(word.text, n) < 0.5 for n in name)
    ]
    return bool(others) and not await _superlative(request, [mention.value], others)


def _literal_values(request: Request, slot: Slot) -> list[Any]:
    evidence = request.evidence
    said: list[Any] = [number.value for number in evidence.numbers]
    said += [str(day.value) for day in evidence.days] + [str(t.value)[:5] for t in evidence.times]
    return [value for value in dict.fromkeys(said) if value in slot.values]


async def _by_synonym(request: Request, slot: Slot) -> list[Any]:
    """Settles a plain translation, and returns the values that are only near."""
    if codes := _described_values(request, slot):
        return codes
    words = await request.content_words()
    names = [value for value in slot.values[:MAX_COMPARED_VALUES] if isinstance(value, str)]
    scores = await request.meanings.scores(names, map(request.evidence.said, words))
    if len(same := [name for name in scores if scores[name] >= SAME]) == 1:
        request.settle(slot, same)
        return []
    return [name for name in scores if scores[name] >= SYNONYM][:MAX_OFFERED_VALUES]


def _described_values(request: Request, slot: Slot) -> list[Any]:
    """All the values, if the description explains them and the caller used a word of it."""
    values = slot.values
    if not 0 < len(values) <= MAX_OFFERED_VALUES or not all(
        regex.search(rf"\b{regex.escape(str(value))}\b", slot.description) for value in values
    ):
        return []
    described = {word.text for word in words_of(slot.description) if len(word.text) > 3}
    return values if any(word.text in described for word in request.evidence.words) else []


async def _superlative(
    request: Request, values: list[Any], phrases: list[str]
) -> tuple[bool, dict[str, float]] | None:
    """Whether the phrases ask for the lowest of a field, and each value's amount of it."""
    records = await asyncio.to_thread(records_of, values, request.state) if phrases else {}
    fields = list(dict.fromkeys(field for record in records.values() for field in record))[:10]
    labels = {f"{end} {field}": field for field in fields for end in ("lowest", "highest")}
    low, high = [await request.meanings.scores(phrases, list(labels)[at::2]) for at in (0, 1)]
    # A field's own name is about as near to one end as to the other.
    phrases = [
        p for p in low if max(low[p], high[p]) >= SUPERLATIVE and abs(low[p] - high[p]) > 0.1
    ]
    if not phrases:
        return None
    label = next(iter(await request.meanings.scores(labels, phrases)))
    field = labels[label]
    return label.startswith("lowest"), {v: r[field] for v, r in records.items() if field in r}


async def _by_superlative(request: Request, slot: Slot, values: list[Any]) -> bool:
    evidence = request.evidence
    if not request.is_wanted(slot) and not await request.content_words():
        return False
    if not (found := await _superlative(request, values, evidence.phrases(2))):
        return False
    lowest, amounts = found
    # What is sold out or dead is often the lowest. The highest stands, for its true refusal.
    if lowest and (legal := amounts.keys() & set(_legal_values(request, slot))):
        amounts = {value: amount for value, amount in amounts.items() if value in legal}
    ranked = sorted(amounts, key=amounts.__getitem__, reverse=not lowest)[:MAX_OFFERED_VALUES]
    # "The cheapest drink" is not the bread, and the encoder cannot say which drink it is.
    nouns = await request.meanings.with_content(word.text for word in evidence.words[:20])
    fits = await request.meanings.scores([*ranked, *map(str, values[:MAX_OFFERED_VALUES])], nouns)
    best = max(fits.values(), default=0)
    if best >= SUPERLATIVE and fits[ranked[0]] < best - OTHER_KIND:
        request.settle(slot, ranked)
    else:
        request.settle(slot, [value for value in ranked if amounts[value] == amounts[ranked[0]]])
    return True


def _legal_values(request: Request, slot: Slot) -> list[Any]:
    legal = slots_of(request.move.legal or {})
    return next((other.values for other in legal if other.path == slot.path), [])
