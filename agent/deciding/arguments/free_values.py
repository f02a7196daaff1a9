"""Arguments that only the model can fill, and the checks on what it writes for them."""

from __future__ import annotations

from typing import Any

import regex

from agent.characters.schemas import Schema
from agent.deciding.arguments import prompts
from agent.deciding.arguments.request import Request
from agent.deciding.arguments.slots import Slot
from agent.deciding.values.mentions import Word, find, same_word, words_of

TRANSLATED = 0.8  # least similarity of a model's rewording to the caller's words
RELATED = 0.5  # and of some word of the caller's to a boolean's name
PERSONS = ("name", "guest name", "customer name")  # for an argument's name, by meaning
PERSON = 0.8
MAX_REPEATED = 300  # characters that are worth a second model call
MAX_CODE = 3  # letters in a code that stands for a name, such as a country's

_FORMATTED = regex.compile(r"[,:/_@=\d]|^\p{Lu}+$|^.{2}$")  # of an example that is not plain words


async def open_slots(request: Request) -> None:
    """Leaves to the model those for which the text has words to spare."""
    evidence = request.evidence
    slots = request.slots("text", "other", "boolean")
    content = await request.content_words() if slots else []
    for slot in slots:
        if slot.kind == "boolean":
            alone = slot.required and len(evidence.slots) == 1
            if alone or request.was_asked(slot) or await _is_spoken_of(request, slot):
                request.open[slot] = {"type": "boolean"}
        elif request.was_asked(slot) or slot.kind == "other":
            if evidence.spare_words(beyond_examples=False):
                request.open[slot] = _grammar(slot)
        elif await _may_be_said(request, slot, content):
            request.open[slot] = _grammar(slot)


async def _may_be_said(request: Request, slot: Slot, content: list[Word]) -> bool:
    """A small model finds a text in nearly anything, so it is asked only with some reason."""
    evidence = request.evidence
    spare = evidence.spare_words(beyond_examples=False)
    if spare and _is_named(request, slot):
        return True
    # Each sentence starts with a capital, which says nothing unless the word stands alone.
    proper = any(
        evidence.said(word)[0].isupper()
        and len(word.text) > 1
        and (evidence.neighbours(word.start, word.end)[0] or word in content)
        and (word.start or len(evidence.neighbours(word.start, word.end)[1]) < 2)
        for word in spare
    )
    if proper:
        return True
    cased = evidence.text not in (evidence.text.lower(), evidence.text.upper())
    if cased and await _is_person(request, slot):
        return False
    if (request.earlier or request.asked) and (request.given or request.open):
        return len(content) > 2  # the "people" of "make that three people" is no new text
    unused = any(not evidence.is_taken(number.start) for number in evidence.numbers)
    return bool(spare if request.is_wanted(slot) else content or unused)


async def _is_person(request: Request, slot: Slot) -> bool:
    """Whether it is a person's name, and the caller did not say "name"."""
    if _is_named(request, slot):
        return False
    return await request.meanings.best([slot.name], PERSONS) >= PERSON


def _is_named(request: Request, slot: Slot) -> bool:
    named = {word.text for word in words_of(slot.name)}
    return any(word.text in named for word in request.evidence.words)


async def checked(request: Request, slot: Slot, value: Any) -> Any:
    """The value as far as the caller's words bear it out, or None."""
    evidence = request.evidence
    if isinstance(value, list):
        each = slot.inner(slot.path[-1], slot.schema.get("items"))
        kept = [await checked(request, each, item) for item in value]
        return [item for item in kept if item is not None] or None
    if isinstance(value, dict):
        schemas = slot.schema.get("properties", {})
        fields = {
            key: field
            for key, item in value.items()
            if (field := await checked(request, slot.inner(key, schemas.get(key)), item))
            is not None
        }
        return fields if fields and fields.keys() >= set(slot.schema.get("required", ())) else None
    if isinstance(value, str):
        if slot.kind == "enum":
            return value if value in [m.value for m in find(evidence.text, slot.values)] else None
        return await _checked_text(request, slot, value)
    if isinstance(value, bool) or value is None:
        return value
    said = [abs(number.value) for number in evidence.all_numbers]
    return value if abs(value) in said or (value == 1 and len(slot.path) > 2) else None  # "a salad"


def _grammar(slot: Slot) -> Schema:
    # A pattern or a length would bend what was said into a value that was not.
    return {"type": "string"} if slot.kind == "text" else slot.schema


async def _is_spoken_of(request: Request, slot: Slot) -> bool:
    own = [word.text for word in words_of(f"{slot.name} {slot.description}") if len(word.text) > 3]
    # The last word of a name is the telling one: `include_forecast`.
    named = [word.text for word in words_of(slot.name) if len(word.text) > 3][-1:]
    content = {word.text for word in await request.content_words()}
    return (
        any(same_word(word.text, name) for word in request.evidence.words for name in named)
        or sum(any(same_word(word, other) for other in own) for word in content) > 1
        or await request.meanings.best(content, named) >= RELATED
    )


async def _checked_text(request: Request, slot: Slot, value: str) -> str | None:
    evidence = request.evidence
    if not words_of(value):
        return None
    spelled = [number for number in evidence.numbers if number.digits]
    if any(number.digits == value for number in spelled):
        return value
    span = evidence.locate(value)
    is_copy = span and words_of(value)[-1].text == words_of(evidence.text[slice(*span)])[-1].text
    has_format = slot.schema.keys() & {"pattern", "format"} or any(
        map(_FORMATTED.search, slot.examples)
    )
    if has_format and not is_copy and await _is_reformatted(request, slot, value):
        return value
    if not span:
        phrases = (phrase.lower() for phrase in evidence.phrases(min(4, len(value.split()))))
        scores = await request.meanings.scores(phrases, [value.lower()])
        phrase = next((phrase for phrase, score in scores.items() if score >= TRANSLATED), None)
        span = evidence.locate(phrase) if phrase else None
    if not span:
        return None
    start, end = span
    inside = [word for word in evidence.words if start <= word.start < end]
    if len(inside) <= 4 and not await _is_a_value(request, slot, inside):
        return None
    if inside == evidence.words and not request.was_asked(slot):
        if not await request.content_words():
            return None
        start = await _after_the_request(request, slot)
    evidence.take(start, end)
    digits = (number.digits for number in spelled if (number.start, number.end) == span)
    return next(digits, evidence.text[start:end])


async def _is_a_value(request: Request, slot: Slot, words: list[Word]) -> bool:
    """Whether a few words are more than another argument, or the action under another name."""
    evidence = request.evidence
    counted = [number.start for number in evidence.numbers if evidence.is_taken(number.start)]
    if not any(map(evidence.is_spare, words)) or words[0].start in counted:
        return False
    if request.was_asked(slot):
        return True
    said = evidence.text[words[0].start : words[-1].end]
    # In a text without capitals, a person's name is a word that the encoder does not know.
    if said.islower() and await _is_person(request, slot):
        return not await request.meanings.with_content([said])
    return await request.meanings.best([said], [request.move.name]) < TRANSLATED


async def _after_the_request(request: Request, slot: Slot) -> int:
    """Where the value starts, when the model copied "leave a message saying" along with it."""
    evidence = request.evidence
    if sum(word.text in evidence.action_words for word in evidence.words[:3]) < 2:
        return 0
    starts = {evidence.text[word.start :]: word.start for word in evidence.words[2:10]}
    if not starts or len(evidence.text) > MAX_REPEATED:
        return 0
    about = {slot.name: slot.description}
    messages = prompts.filling(request.move.name, about, [], evidence.text)
    answer = await request.ask(messages, {slot.name: {"enum": list(starts)}})
    return starts.get(answer.get(slot.name, ""), 0)


async def _is_reformatted(request: Request, slot: Slot, value: str) -> bool:
    """Whether a value that the caller did not say is made from what the caller did."""
    evidence = request.evidence
    heard = {word.text for word in evidence.spare_words(beyond_examples=False)}
    numbers = {abs(n.value) for n in evidence.all_numbers} | {
        int(w) for w in heard if w.isdecimal()
    }
    numbers |= {n for d in evidence.days + evidence.times for n in _integers(str(d.value))}
    if not _integers(value) <= numbers:
        return False
    if len(value) <= MAX_CODE:
        # No word of a code is said, so it needs a proper name to stand for.
        return any(evidence.said(word)[0].isupper() for word in await request.content_words())
    shown = {word.text for example in slot.examples for word in words_of(example)}
    own = {word.text for word in words_of(value)}
    first = words_of(value)[0].text
    return bool(_integers(value) or first in heard or (own - shown) & heard)


def _integers(text: str) -> set[int]:
    return {int(digits) for digits in regex.findall(r"\d{1,30}", text)}
