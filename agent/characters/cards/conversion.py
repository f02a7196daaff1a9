"""Turns a Character Card, which is written for text role-play, into an agent that speaks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import yaml

from agent.characters.cards.card_file import BookEntry, Card
from agent.characters.files.definition import PLAYER
from agent.text.clauses import sentences_of

# The model reads these before a call's first turn, and they must leave room for the talk.
MAX_INSTRUCTION_CHARS, MAX_ALWAYS_CHARS = 3000, 2000
MAX_LINE_CHARS, MAX_SAMPLES, MAX_ENTRIES = 400, 4, 990
# These say nothing of the character.
CATALOGUED = {
    "tags", "creator", "character_version", "creation_date", "modification_date", "source",
    "avatar", "chat", "create_date", "fav", "talkativeness",
}  # fmt: skip

_MACRO = re.compile(r"\{\{(?:[^{}]|\{\{[^{}]*\}\})*\}\}")
_QUOTED = re.compile(r'"([^"]+)"|[„“]([^„“”]+)[“”]|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」')
_CHOICE = re.compile(r"(?is)(?:random|pick)\s*:(:?)(.*)")
_ROLL = re.compile(r"(?i)roll[: ]\s*(?:(\d{0,3})d)?(\d{1,6})")
_STAGE_DIRECTION = re.compile(r"\*[^*]+\*")
_CODE = re.compile(r"(?s)```.*?```")
_NARRATION = re.compile(r"\*[^*]*\*|<[^<>]*>|!\[[^\]]*\]\([^)]*\)")


class Conversion:
    def __init__(self, card: Card) -> None:
        self.left_out: list[str] = []
        self._card = card
        self._name = " ".join((card.nickname or card.name).split())[:100]
        instructions, rest = self._instructions()
        agent = {
            "instructions": instructions,
            "aliases": [self._name],
            "greeting": self._greeting(),
            "samples": self._samples(),
            "memory": True,  # or the player's name would never be known
            "knowledge": [*rest, *self._book()],
        }
        self.agent = {key: value for key, value in agent.items() if value}
        extra = (card.model_extra or {}).items()
        self.left_out += [key for key, value in extra if value and key not in CATALOGUED]

    def as_yaml(self) -> str:
        return yaml.dump(self.agent, None, _Dumper, allow_unicode=True, sort_keys=False, width=100)

    def _instructions(self) -> tuple[str, list[dict[str, str]]]:
        """And, as lore, the paragraphs for which there is no room."""
        card = self._card
        parts = {
            "Personality: ": card.personality,
            "Scenario: ": card.scenario,
            "": card.description,
        }
        texts = [lead + text for lead, part in parts.items() if (text := self._text(part))]
        kept, rest, room = list[str](), list[str](), MAX_INSTRUCTION_CHARS
        for line in "\n".join(texts).split("\n"):
            for piece in [line] if len(line) <= room else sentences_of(line):
                room -= len(piece)
                (kept if room >= 0 else rest).append(piece)
        opening, ending = f"You are {self._name}.", "Answer aloud, in one or two short sentences."
        lore = [{"title": self._name, "text": "\n\n".join(filter(None, rest))}] if any(rest) else []
        return "\n".join([opening, *kept, ending]), lore

    def _greeting(self) -> str:
        whole = self._text(self._card.first_mes)
        if (line := _spoken(whole)) != " ".join(whole.split()):
            self.left_out.append("first_mes: all but its first spoken words")
        return line

    def _samples(self) -> list[dict[str, str]]:
        speakers = f"{re.escape(PLAYER)}|{re.escape(self._name)}"
        text = re.sub("(?i)<start>", "", self._text(self._card.mes_example))
        _, *parts = re.split(rf"(?m)^\s*({speakers})\s*:", text)
        lines = [(who, _spoken(said)) for who, said in zip(parts[::2], parts[1::2], strict=True)]
        pairs = [
            {"caller": asked, "reply": answer}
            for (first, asked), (second, answer) in pairwise(lines)
            if first == PLAYER != second and asked and answer
        ][:MAX_SAMPLES]
        if text.strip() and (not pairs or len(lines) > 2 * len(pairs)):
            self.left_out.append(f"mes_example: all but {len(pairs)} spoken exchanges")
        return pairs

    def _book(self) -> Iterator[dict[str, Any]]:
        entries, room = self._card.character_book.entries, MAX_ALWAYS_CHARS
        for number, entry in enumerate(entries, 1):
            title, text = self._text(entry.name or entry.comment)[:200], self._text(entry.content)
            decorators = set(re.findall(r"(?m)^@@(\w+)", text))  # of version 3
            text = re.sub(r"(?m)^@@.*\n?", "", text)
            is_on = "activate" in decorators or "dont_activate" not in decorators
            where = f"character_book entry {number}"
            if not (entry.enabled and is_on and text) or number > MAX_ENTRIES:
                self.left_out.append(f"{where}: it is disabled, empty or past {MAX_ENTRIES}")
                continue
            is_constant = entry.constant or "activate" in decorators
            is_always = is_constant and len(text) <= room
            room -= len(text) * is_always
            if is_constant and not is_always:
                self.left_out.append(f"{where}: being constant. It is looked up when needed")
            source = {"title": title, "text": text, "keys": self._keys(entry, where)}
            yield {key: value for key, value in (source | {"always": is_always}).items() if value}

    def _keys(self, entry: BookEntry, where: str) -> list[str]:
        given = list(filter(None, map(self._text, entry.keys)))
        wordings = [_wordings(key, is_pattern=entry.use_regex) for key in given]
        keys = list(dict.fromkeys(each for own in wordings for each in own))[:100]
        if not all(wordings) or (entry.selective and any(entry.secondary_keys)):
            self.left_out.append(
                f"{where}: its secondary keys, and patterns that are more than words"
            )
        return keys

    def _text(self, text: str) -> str:
        def filled(macro: re.Match[str]) -> str:
            name = macro[0][2:-2].strip().lower()
            if name in ("char", "user"):
                return self._name if name == "char" else PLAYER
            fixed = self._text(_fixed(macro[0][2:-2].strip()))
            note = f"{macro[0][:40]}: it is always {fixed[:40]!r}" if fixed else macro[0][:40]
            self.left_out += [note] * (note not in self.left_out)
            return fixed

        text = re.sub("(?i)<(?:bot|char)>", "{{char}}", re.sub("(?i)<user>", PLAYER, text))
        text = _MACRO.sub(filled, re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", text))
        return "\n".join(" ".join(line.split()) for line in text.strip().splitlines())


def _fixed(macro: str) -> str:
    """One of the things that a macro of chance may give."""
    if choice := _CHOICE.fullmatch(macro):
        first = re.split("::" if choice[1] else r"(?<!\\),", choice[2])[0]
        return first.replace("\\,", ",").strip()
    roll = _ROLL.match(macro)
    return str((int(roll[1] or 1) * (int(roll[2]) + 1) + 1) // 2) if roll else ""


def _wordings(key: str, *, is_pattern: bool) -> list[str]:
    """None for a pattern that is more than a choice of words."""
    if (slashed := re.fullmatch("/(.+)/[a-z]*", key)) or is_pattern:
        pattern = re.sub(r"\\b|^\^|\$$", "", slashed[1] if slashed else key)
        words = re.sub(r"^\((?:\?:)?([^()]*)\)$", r"\1", pattern).split("|")
        words = [
            form
            for w in words
            for form in dict.fromkeys([re.sub(r"\w\?", "", w), re.sub(r"(?<=\w)\?", "", w)])
        ]
        return words if all(re.fullmatch(r"\w[\w '’.-]{0,99}", each) for each in words) else []
    return [key] if len(key) <= 100 else []


def _spoken(prose: str) -> str:
    """What is in quotation marks, or else what is not narrated, in as many sentences as fit."""
    prose = _CODE.sub(" ", prose)
    outside = _STAGE_DIRECTION.sub(".", prose)
    quotes = [each for each in _QUOTED.finditer(prose) if _is_speech(each, outside)]
    quoted = [re.sub(r",$|(?<=\w)$", ".", "".join(each.groups("")).strip()) for each in quotes]
    words = " ".join(quoted).replace("*", "") or _NARRATION.sub(" ", prose)
    sentences = sentences_of(" ".join(words.split()))
    ends = accumulate(len(each) + 1 for each in sentences)
    return " ".join(s for s, end in zip(sentences, ends, strict=True) if end <= MAX_LINE_CHARS)


def _is_speech(quote: re.Match[str], prose: str) -> bool:
    """Not a title or a nickname, which stands inside a sentence and has no mark before it."""
    words, before = "".join(quote.groups("")).strip(), prose.partition(quote[0])[0].rstrip()
    is_closed = bool(re.search(r"\W$", words)) or quote.string[quote.end() :].startswith(",")
    is_set_off = not before[-1:].isalnum()
    return is_closed and (is_set_off or (words[:1].isupper() and not words.endswith(",")))


class _Dumper(yaml.SafeDumper):
    """Text is always marked as text, so that none of a card's can be read as a number or a key."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "|" if "\n" in text else None if text.isalpha() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
