"""An utterance taken apart: the words that count, and the values among them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from agent.deciding.clauses import Clause, Form, clauses_in
from agent.deciding.mentions import Lexicon, Mention
from agent.deciding.words import Word, words_of
from agent.text import english

MAX_WORDS = 120  # a request comes at the end of a long speech


@dataclass(frozen=True)
class Reading:
    words: tuple[Word, ...]
    mentions: tuple[Mention, ...]
    form: Form
    corrected_at: int = 0  # values from here on replace earlier ones
    called_off: bool = False

    @property
    def free(self) -> list[Word]:
        """The words outside whole names."""
        named = {i for m in self.mentions if not m.partial for i in range(m.start, m.end)}
        return [word for index, word in enumerate(self.words) if index not in named]


def readings_of(text: str, lexicon: Lexicon, known: frozenset[str] = frozenset()) -> list[Reading]:
    """All that is requested as one reading, and each other clause as its own."""
    words = words_of(text)[-MAX_WORDS:]
    mentions = lexicon.find(words, known)
    clauses = clauses_in(words, mentions)
    wanted: list[Clause] = []
    others: list[Clause] = []
    corrected_from, called_off = 0, False
    for index, clause in enumerate(clauses):
        has_value = any(clause.start <= mention.start < clause.end for mention in mentions)
        has_content = has_value or any(
            word.is_content or word.number is not None for word in words[clause.start : clause.end]
        )
        if not has_value and len(clauses) > 1 and _is_a_name(clause, words, known):
            continue
        if clause.takes_back:
            corrected_from, called_off = index, True
        elif clause.form is Form.REQUEST or (clause.form is Form.FRAGMENT and has_content):
            if called_off and clause.form is Form.REQUEST and has_content and not clause.corrects:
                wanted = []
            called_off &= not has_content
            wanted.append(clause)
        elif clause.form is not Form.FRAGMENT:
            others.append(clause)
        if clause.corrects:
            corrected_from = index
    if called_off and (wanted or not others):
        return [Reading((), (), Form.REFUSAL, called_off=True)]
    readings = [_joined([clause], words, mentions) for clause in others]
    if not wanted:
        return readings
    earlier = [clause for clause in wanted if clause in clauses[:corrected_from]]
    corrected_at = sum(clause.end - clause.start for clause in earlier)
    return [replace(_joined(wanted, words, mentions), corrected_at=corrected_at), *readings]


def _is_a_name(clause: Clause, words: tuple[Word, ...], known: frozenset[str]) -> bool:
    """The "Mira" of "An ale, Mira": one strange word by itself."""
    content = [word for word in words[clause.start : clause.end] if word.is_content]
    is_short = clause.form is Form.FRAGMENT and clause.end - clause.start <= 2
    return is_short and len(content) == 1 and content[0].stem not in known


def with_antecedent(reading: Reading, earlier: str, lexicon: Lexicon) -> Reading:
    """Puts the one thing named in the turn before in place of "it" or "another"."""
    pronouns = [i for i, word in enumerate(reading.words) if word.plain in english.PRONOUNS]
    pronouns = [
        i
        for i in pronouns
        if not any(
            w.is_content for w in reading.words[i + 1 : i + 2] if w.plain not in english.PARTICLES
        )
    ]
    words = words_of(earlier)[-MAX_WORDS:]
    named = [mention for mention in lexicon.find(words) if len(mention.values) == 1]
    if reading.mentions or not pronouns or len(named) != 1:
        return reading
    at, name = pronouns[-1], words[named[0].start : named[0].end]
    mention = replace(named[0], start=at, end=at + len(name), partial=False)
    spliced = (*reading.words[:at], *name, *reading.words[at + 1 :])
    return replace(reading, words=spliced, mentions=(mention,))


def _joined(clauses: list[Clause], words: tuple[Word, ...], mentions: list[Mention]) -> Reading:
    kept: list[Word] = []
    moved = []
    for clause in clauses:
        shift = len(kept) - clause.start
        moved += [
            replace(mention, start=mention.start + shift, end=mention.end + shift)
            for mention in mentions
            if clause.start <= mention.start < clause.end and not _is_declined(mention, words)
        ]
        kept += words[clause.start : clause.end]
    forms = [clause.form for clause in clauses]
    return Reading(tuple(kept), tuple(moved), Form.REQUEST if Form.REQUEST in forms else forms[0])


def _is_declined(mention: Mention, words: tuple[Word, ...]) -> bool:
    before = [w.plain for w in words[: mention.start] if w.plain not in english.DETERMINERS][-2:]
    return before[-1:] in (["no"], ["without"], ["except"]) or before in (
        ["instead", "of"],
        ["rather", "than"],
    )
