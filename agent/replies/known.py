"""Which of a character's lore and written answers the speaker is shown, and how."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from agent.characters.files.definition import Source
from agent.characters.lines.script import with_player
from agent.conversation.history import (
    CallerTurn,
    CharacterTurn,
    Entry,
)
from agent.recall.lore import Passage
from agent.recall.sentences import Sentence, split
from agent.replies.brief import Brief

MAX_OWN_SOURCES, MAX_OWN_CHARS = 2, 400
MAX_WHOLE_CHARS = 2000  # of lore that is read once, ahead, in place of its passages at each turn
MAX_OLD_ANSWERS = 20  # of those that the history no longer has
LEARNT = "(Go over what else you know.)"


def lore_in_view(brief: Brief) -> list[Sentence]:
    """All of short lore. Of more, what is about "you", which a lookup often misses."""
    name = brief.context.character.own_name
    sources = [each for each in brief.moves.known if not (each.always or each.when or each.keys)]
    if sum(len(each.text) for each in sources) > MAX_WHOLE_CHARS:
        short = [s for s in sources if name and len(s.text) <= MAX_OWN_CHARS and name in s.text]
        sources = short[:MAX_OWN_SOURCES]
    return [sentence for source in sources for sentence in split(source.text, source.title)]


def looked_up(brief: Brief) -> list[Passage]:
    """The passages that are not in view already. The best is last, where it is heeded most."""
    in_view = " ".join(each.text for each in lore_in_view(brief))
    passages = (each for each in brief.recalled.passages if each.text not in in_view)
    return sorted(passages, key=lambda each: each.score)


def unlocked_lore(brief: Brief) -> list[Source]:
    """Those that the state has unlocked, the later in the file first, as far as they fit."""
    sources: list[Source] = []
    room = MAX_WHOLE_CHARS
    for source in (each for each in reversed(brief.moves.known) if each.when):
        if source.always or len(source.text) <= room:
            sources.insert(0, source)
            room -= 0 if source.always else len(source.text)
    return sources


def is_own_story(passage: Passage, brief: Brief) -> bool:
    return passage.text in " ".join(" ".join(each.text for each in unlocked_lore(brief)).split())


def asked_after(brief: Brief) -> list[str]:
    """The written answer that a question follows. Unquoted, it does not count as known."""
    key = brief.context.last_answer.story_key if brief.is_question else None
    return [each.text for each in brief.answers if each.key == key][:1]


def learnt(brief: Brief) -> Iterator[Entry]:
    """It changes during a call, so it comes after all that is the same for every call."""
    in_history = {e.story_key for e in brief.context.history if isinstance(e, CharacterTurn)}
    told = [each.text for each in brief.answers if each.key not in in_history]
    told = told[-MAX_OLD_ANSWERS:]
    if facts := " ".join([*(each.text for each in unlocked_lore(brief)), *told]).split():
        # In a note, "I" would be taken for the caller.
        yield from (CallerTurn(LEARNT), CharacterTurn(with_player(" ".join(facts), brief.player)))


def quoted(lore: Iterable[Sentence | Passage], between: str) -> Iterator[str]:
    for title, under in itertools.groupby(lore, lambda each: " ".join(each.title.split())):
        yield f"You know this about {title}:" if title else "You know this:"
        yield "> " + between.join(each.text for each in under) + "\n"
