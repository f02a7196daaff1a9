"""Cuts an utterance wherever a part might end, then joins the pieces that belong together."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import regex

from agent.deciding.choosing.catalogue import Catalogue, Entry
from agent.deciding.choosing.ranking import Reading
from agent.deciding.choosing.speech_acts import Act

MAX_PIECES = 10
MAX_JOINER_CHARS = 10
MAX_WORDS_JUDGED = 60

_GAP = regex.compile(r"[\p{Term}…—]+(?=\s)|[。！？，、；\n]")
_WORD = regex.compile(r"(?<=\s)[\p{L}\p{M}&]+(?=,?\s)")
_QUOTED = regex.compile(r"""(?<!\w)(?:"[^"]{1,200}"|'[^']{1,200}'|[“«„][^”»“]{1,200}[”»“])(?!\w)""")


class Cut(IntEnum):
    WORD = 0  # a joining word alone
    COMMA = 1
    SENTENCE = 2


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    cut: Cut  # what comes before it
    is_joined: bool  # whether a joining word does


@dataclass(frozen=True)
class Group:
    piece: Piece
    reading: Reading  # of the piece that decides its action
    action: str | None
    values: frozenset[str]


def possible_joiners(text: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(text) if len(word) <= MAX_JOINER_CHARS)
    return list(dict.fromkeys(words))[:MAX_WORDS_JUDGED]


def pieces(text: str, joiners: Collection[str], catalogue: Catalogue) -> list[Piece]:
    """No cut falls inside a value or a quotation. A long text loses its weakest cuts."""
    whole = [(m.start, m.end) for m in catalogue.find(text)]
    whole += [match.span() for match in _QUOTED.finditer(text)]
    gaps = [(m.start(), m.end(), Cut.WORD) for m in _WORD.finditer(text) if m[0].lower() in joiners]
    for match in _GAP.finditer(text):
        cut = Cut.SENTENCE if regex.search(r"[\p{STerm}\n]", match[0]) else Cut.COMMA
        gaps.append((match.end(), match.end(), cut))
    gaps = [gap for gap in gaps if not any(start < gap[0] < end for start, end in whole)]
    gaps = sorted(sorted(gaps, key=lambda gap: -gap[2])[: MAX_PIECES - 1])
    found: list[Piece] = []
    at, before = 0, [Cut.SENTENCE]
    for start, end, cut in [*gaps, (len(text), len(text), Cut.SENTENCE)]:
        if regex.search(r"\w", words := text[at:start]):
            span = start - len(words.lstrip()), at + len(words.rstrip())
            found.append(Piece(*span, max(before), Cut.WORD in before))
            before = []
        at = end
        before.append(cut)
    return found


def grouped(singles: Sequence[Group], catalogue: Catalogue) -> list[Group]:
    entries = {entry.name: entry for entry in catalogue.entries}
    # A trouble or a stray name asks for something only where nothing else in the turn does.
    if len(singles) > 1:
        singles = [g if _is_explicit(g) else replace(g, action=None) for g in singles]
    groups: list[Group] = []
    for group in singles:
        if groups and groups[-1].action and _is_elliptical(group, entries[groups[-1].action]):
            last = groups[-1]
            reading = replace(last.reading, acts=group.reading.acts, is_bare=True)
            group = replace(group, action=last.action, reading=reading)
        while groups and (joined := _joined(groups[-1], group, entries)):
            groups.pop()
            group = joined
        groups.append(group)
    return groups


def _is_explicit(group: Group) -> bool:
    act = group.reading.act
    return act is not Act.NEED and (act is not Act.FRAGMENT or bool(group.values))


def _is_elliptical(group: Group, earlier: Entry) -> bool:
    acts = (Act.FRAGMENT, Act.AGAIN, Act.AMEND)
    return group.reading.act in acts and earlier.takes(group.values)


def _joined(left: Group, right: Group, entries: dict[str, Entry]) -> Group | None:
    main = right if right.action and not left.action else left
    if not left.action and _governs(left, right):
        main = left
    elif left.action and right.action:
        if left.action != right.action or _is_second_request(left, right, entries[left.action]):
            return None
    elif main.action:
        if _stands_alone(left if main is right else right, right.piece, entries[main.action]):
            return None
    elif right.piece.cut is Cut.SENTENCE:
        return None
    piece = replace(left.piece, end=right.piece.end)
    return replace(main, piece=piece, values=left.values | right.values)


def _governs(left: Group, right: Group) -> bool:
    """Whether a denial, a tale or a question goes on: "I don't want ale and bread"."""
    act = left.reading.act
    if right.reading.act is Act.FRAGMENT and right.piece.cut is not Cut.SENTENCE and left.values:
        return act in (Act.NEGATED, Act.REMARK, Act.QUESTION)
    return right.piece.cut is Cut.WORD and act in (Act.NEGATED, Act.REMARK)


def _is_second_request(left: Group, right: Group, entry: Entry) -> bool:
    if right.reading.act is Act.AMEND:
        return True
    if entry.has_lists:
        return False
    are_things = left.reading.is_bare and right.reading.is_bare and right.piece.is_joined
    if are_things and len(entry.values) == 1 and right.reading.act in (Act.REQUEST, Act.FRAGMENT):
        return not entry.has_free_text  # the things may be unknown, or in another language
    return any(left.values & enum and right.values & enum - left.values for enum in entry.values)


def _stands_alone(other: Group, boundary: Piece, entry: Entry) -> bool:
    """Whether words that ask for no action are kept out of the request beside them."""
    act = other.reading.act
    if act is Act.FRAGMENT or entry.has_free_text:
        return act is Act.NEGATED and boundary.cut is Cut.SENTENCE
    if act in (Act.NEGATED, Act.QUESTION, Act.REMARK) and other.values:
        return True
    return boundary.cut is Cut.SENTENCE or (
        boundary.is_joined and act in (Act.REQUEST, Act.QUESTION)
    )
