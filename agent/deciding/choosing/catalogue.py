"""What choosing an action needs to know of an agent. It holds none of the state's numbers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from agent.characters.rules import Move, Moves
from agent.characters.schemas import Schema, map_subschemas
from agent.deciding.values import mentions

MASK = "X"
UNDOING = ("un", "dis", "de", "des", "ent")  # prefixes, in several languages


@dataclass(frozen=True)
class Entry:
    name: str
    summaries: tuple[str, ...]  # its name and description, which speak from the character's side
    examples: tuple[str, ...]
    lookup: bool
    values: tuple[frozenset[str], ...]  # of each enum argument, ruled out just now or not
    has_lists: bool
    has_free_text: bool
    has_switch: bool

    @classmethod
    def of(cls, move: Move) -> Entry:
        definition = move.definition
        name = regex.sub(r"[_.-]+|(?<=\p{Ll})(?=\p{Lu})", " ", move.name).lower()
        schemas = list(_walk(move.conceivable))
        enums = (frozenset(v for v in s.get("enum", ()) if isinstance(v, str)) for s in schemas)
        values = tuple(filter(None, enums))
        stand_in = f"{name} {MASK}" if values and not definition.examples else ""
        return cls(
            move.name,
            tuple(filter(None, (name, definition.description, stand_in))),
            tuple(definition.examples),
            definition.lookup,
            values,
            has_lists=any("items" in s for s in schemas),
            has_free_text=any("string" in s.get("type", "") and "enum" not in s for s in schemas),
            has_switch=any("boolean" in s.get("type", "") for s in schemas),
        )

    def is_undone_by(self, text: str) -> bool:
        """Whether it has the opposite of this verb. Embeddings take "lock" for "unlock"."""
        said = set(mentions.folded_words(text))
        own = mentions.folded_words(" ".join(self.summaries + self.examples))
        if self.has_switch or not own or own[0] in said:
            return False
        verb = own[0]
        opposites = {x for prefix in UNDOING for x in (prefix + verb, verb.removeprefix(prefix))}
        return bool(said & opposites - set(own))

    def takes(self, values: frozenset[str]) -> bool:
        return any(values & argument for argument in self.values)


@dataclass(frozen=True)
class Catalogue:
    entries: tuple[Entry, ...]

    @classmethod
    def of(cls, moves: Moves) -> Catalogue:
        return cls(tuple(map(Entry.of, moves.all.values())))

    def find(self, text: str) -> list[mentions.Mention]:
        values = {value for entry in self.entries for enum in entry.values for value in enum}
        return mentions.find(text, sorted(values))

    def is_misheard(self, text: str) -> bool:
        """Whether a value was found by its likeness to a word, beyond that word's ending."""
        return any(
            not any(
                mentions.same_word(said.text, own.text)
                for said in mentions.words_of(text[found.start : found.end])
                for own in mentions.words_of(found.value)
            )
            for found in self.find(text)
            if not found.exact
        )

    def masked(self, text: str) -> tuple[str, frozenset[str]]:
        """The text without its values, so that "talk to X" is unlike "attack X"; and the values."""
        found = self.find(text)
        for start, end in sorted({(mention.start, mention.end) for mention in found}, reverse=True):
            text = text[:start] + MASK + text[end:]
        return text, frozenset(mention.value for mention in found)


def _walk(schema: Schema) -> Iterator[Schema]:
    yield schema
    children: list[Schema] = []
    map_subschemas(schema, children.append)
    for child in children:
        yield from _walk(child)
