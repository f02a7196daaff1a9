"""An action's arguments from a reading. Only what was said is filled in."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from agent.characters.schemas import Schema, violation
from agent.deciding.mentions import Mention
from agent.deciding.reading import Reading
from agent.deciding.words import Word, stems, words_of
from agent.text import english

_COUNTS = stems(["quantity", "count", "qty", "amount", "number", "many"])
_DIRECTIONS = {
    "from": stems(["from", "source", "origin", "src"]),
    "to": stems(["to", "target", "destination", "dest"]),
}


@dataclass(frozen=True)
class Slot:
    name: str
    schema: Schema
    required: bool

    @property
    def options(self) -> list[Any] | None:
        return options_of(self.schema)

    @property
    def kind(self) -> str:
        if options := self.options:
            types = {type(option) for option in options} - {type(None)}
            return "boolean" if types == {bool} else "choice" if str in types else "number"
        if self.options is not None:
            return "choice"
        declared = self.schema.get("type")
        kind = (
            next(t for t in [*declared, ""] if t != "null")
            if isinstance(declared, list)
            else declared
        )
        if kind == "string" and not self.schema.keys() & {"pattern", "format"}:
            return "text"
        return {"integer": "number", "number": "number", "boolean": "boolean"}.get(
            kind or "", "other"
        )

    @property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in words_of(self.name))


@dataclass
class Filling:
    args: dict[str, Any] = field(default_factory=dict)
    used: set[int] = field(default_factory=set)  # the words that gave them
    unclear: dict[str, list[Any]] = field(default_factory=dict)  # the values that fit equally


def options_of(schema: Any) -> list[Any] | None:
    """The values of an enum, or of a list's items. None if they are not listed."""
    if not isinstance(schema, dict):
        return None
    if "const" in schema:
        return [schema["const"]]
    if "enum" in schema:
        return list(schema["enum"])
    parts = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items")]
    listed = [options for part in parts if (options := options_of(part)) is not None]
    return [option for options in listed for option in options] if listed else None


def slots_of(parameters: Schema) -> list[Slot]:
    required = parameters.get("required", ())
    return [
        Slot(name, schema if isinstance(schema, dict) else {}, name in required)
        for name, schema in parameters.get("properties", {}).items()
    ]


def fill(slots: list[Slot], reading: Reading, keywords: frozenset[str]) -> Filling:
    """`keywords` are the stems that ask for this action, and so are no value of it."""
    filling = Filling()
    _fill_choices([s for s in slots if s.kind == "choice"], reading, keywords, filling)
    _fill_numbers([s for s in slots if s.kind == "number"], reading, filling)
    for slot in slots:
        if slot.kind == "boolean":
            _fill_boolean(slot, reading.words, filling)
    return filling


def _fill_choices(
    slots: list[Slot], reading: Reading, keywords: frozenset[str], filling: Filling
) -> None:
    in_order = sorted(reading.mentions, key=lambda m: (m.partial, m.start < reading.corrected_at))
    for mention in in_order:
        fitting = [
            (slot, values)
            for slot in slots
            if (values := [value for value in mention.values if value in (slot.options or ())])
            and (slot.name not in filling.args or "items" in slot.schema)
            and (not mention.partial or _part_will_do(mention, slot, slots, reading, keywords))
        ]
        if not fitting:
            continue
        before = {word.plain for word in reading.words[max(0, mention.start - 2) : mention.start]}
        slot, values = max(fitting, key=lambda fit: (_is_cued(fit[0], before), fit[0].required))
        filling.used.update(range(mention.start, mention.end))
        if len(values) > 1:
            filling.unclear[slot.name] = values
        elif "items" not in slot.schema:
            filling.args[slot.name] = values[0]
        elif values[0] not in filling.args.setdefault(slot.name, []):
            filling.args[slot.name].append(values[0])


def _part_will_do(
    mention: Mention, slot: Slot, slots: list[Slot], reading: Reading, keywords: frozenset[str]
) -> bool:
    """ "The sword" can mean the iron sword. "The silver sword" and "the iron shield" cannot."""
    if not slot.required and len(slots) > 1:
        return False
    words, harmless = (
        reading.words,
        keywords | slot.stems | stems(english.GETTING | english.MEASURES),
    )
    beside = [
        *words[max(1, mention.start - 1) : mention.start],
        *words[mention.end : mention.end + 1],
    ]
    after = [word.plain for word in words[mention.end : mention.end + 1]]
    if after == ["of"]:
        beside += words[mention.end + 1 : mention.end + 2]
    named = [w for m in reading.mentions if not m.partial for w in words[m.start : m.end]]
    return not any(
        word.is_content
        and word.stem not in harmless
        and word.plain not in english.PARTICLES
        and word not in named
        for word in beside
    )


def _is_cued(slot: Slot, before: set[str]) -> bool:
    cued = [cue for cue, names in _DIRECTIONS.items() if slot.stems & names]
    return bool(before.intersection(cued) or stems(before) & slot.stems)


def _fill_numbers(slots: list[Slot], reading: Reading, filling: Filling) -> None:
    words = reading.words
    named = {i for m in reading.mentions if not m.partial for i in range(m.start, m.end)}
    found = [i for i, word in enumerate(words) if word.number is not None and i not in named]
    found.sort(key=lambda index: index < reading.corrected_at)

    def suits(slot: Slot, index: int) -> tuple[bool, bool, bool]:
        around = {word.stem for word in words[max(0, index - 1) : index + 2]}
        about = slot.stems | {
            w.stem for w in words_of(slot.schema.get("description", "")) if w.is_content
        }
        counts = index + 1 in filling.used and bool(slot.stems & _COUNTS)
        return (
            bool(around & about) or counts,
            not violation(words[index].number, slot.schema),
            slot.required,
        )

    open_slots = list(slots)
    while found and open_slots:
        pairs = [(slot, index) for index in found for slot in open_slots]
        slot, index = max(pairs, key=lambda pair: suits(*pair))
        filling.args[slot.name] = words[index].number
        filling.used.add(index)
        found.remove(index)
        open_slots.remove(slot)
    if filling.used & named and not _is_plural(reading, filling):
        for slot in open_slots:  # "an ale" is one
            if slot.required and slot.stems & _COUNTS and not violation(1, slot.schema):
                filling.args[slot.name] = 1


def _is_plural(reading: Reading, filling: Filling) -> bool:
    plains = [word.plain for word in reading.words]
    return not {"a", "an", "another"}.intersection(plains) and any(
        plains[index].endswith("s") or plains[index - 1] == "some" for index in filling.used
    )


def _fill_boolean(slot: Slot, words: tuple[Word, ...], filling: Filling) -> None:
    for index, word in enumerate(words):
        if word.stem in slot.stems and word.is_content and word.plain not in english.PARTICLES:
            near = {other.plain for other in words[max(0, index - 2) : index + 2]}
            filling.args[slot.name] = not near & english.MEANS_FALSE
            return
        if word.plain.startswith("un") and stems([word.plain[2:]]) & slot.stems:
            filling.args[slot.name] = False
            return
    signs = [w.plain in english.MEANS_TRUE for w in words if w.plain in _SWITCHES]
    if signs and (slot.required or slot.stems & stems(["on", "enabled", "state", "active"])):
        filling.args[slot.name] = signs[0]


_SWITCHES = (english.MEANS_TRUE | english.MEANS_FALSE) - {"with", "without", "not"}


def free_text(reading: Reading, used: set[int], keywords: frozenset[str]) -> str:
    """The longest stretch that is neither the asking nor another argument."""
    stretches: list[list[Word]] = [[]]
    for index, word in enumerate(reading.words):
        asking = not word.is_content or word.stem in keywords or word.plain in english.GETTING
        if index in used:
            stretches.append([])
        elif stretches[-1] or not (asking or word.plain in english.PARTICLES) or word.number:
            stretches[-1].append(word)
    for stretch in stretches:
        while (
            stretch
            and not stretch[-1].number
            and (not stretch[-1].is_content or stretch[-1].stem in keywords)
        ):
            stretch.pop()
    return re.sub(r"\s+", " ", " ".join(word.text for word in max(stretches, key=len))).strip()
