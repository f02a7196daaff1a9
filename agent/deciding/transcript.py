"""The text that the reader continues: the lesson, the agent, and the conversation with its labels.

Each turn adds to the text of the turn before, so the model reads only what is new.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import takewhile
from pathlib import Path
from typing import Any

from agent.characters.lines.script import with_player
from agent.characters.rules.moves import Move
from agent.characters.state.values import as_text
from agent.conversation.context import Context
from agent.conversation.history import (
    ActionCall,
    CallerTurn,
    CharacterTurn,
    Entry,
    GameEvent,
    Overheard,
    Shown,
    without_floods,
)
from agent.conversation.records import Status
from agent.conversation.state_view import differences, divided, narrowed
from agent.deciding import catalogue, topics
from agent.deciding.catalogue import listed
from agent.deciding.labels import call_text, key, label_text, one_line
from agent.deciding.plan import Call, Kind, Label
from agent.deciding.practice import practice
from agent.deciding.slots import slots_of
from agent.deciding.values.dates import read_dates
from agent.deciding.values.mentions import find
from agent.deciding.values.numbers import whole

LESSON = Path(__file__).with_name("lesson.txt").read_text(encoding="utf-8")
PROMPT = "\n=>"
# The most of the room that each may take. The instructions get what is left of the head's.
HEAD, ACTIONS, STATE = 0.8, 0.5, 0.2


class Transcript:
    """Slow to make, so not on the event loop."""

    def __init__(self, context: Context, moves: Sequence[Move], chars: int) -> None:
        """`chars` is the most that it may have."""
        self._context, self._moves, room = context, moves, max(0, chars - len(LESSON))
        self._language = context.character.language or "en"
        self._actions_room, self._state_room = int(ACTIONS * room), int(STATE * room)
        self.actions, self._most = catalogue.fitted(moves, self._language, self._actions_room)
        self.all_topics = topics.topics_of(context)
        self.topics = topics.fitted(self.all_topics, self._actions_room - len(self.actions))
        rest = "\n".join(self._facts())
        instructions = self._instructions(
            int(max(HEAD * room - len(rest), (HEAD - ACTIONS - STATE) * room))
        )
        self.head = "\n".join([LESSON, *instructions, rest])
        self._room = chars - len(self.head)

    def shown(self, shortlist: Sequence[Move], near: topics.Topics) -> Shown:
        """What goes with this turn. A `shortlist` and `near` stand for what the head lacks."""
        text, (_, rest) = self._context.trigger.text, self._seen(self._context.state)
        actions = catalogue.described(shortlist, self._language, *catalogue.DETAIL[-1])
        notes = [f"Actions:\n{actions[: self._actions_room]}"] if actions else []
        notes += [f"(State: {as_text(narrowed(rest, text))})"] if rest and text else []
        notes += [topics.note(near)] if near else []  # after the turn, it would hide the turn
        named = "; ".join(dict.fromkeys(self._named(text, shortlist or self._moves)))
        return Shown(self._context.state, "\n".join(notes), named and f"(Named: {named})")

    def conversation(self, shown: Shown) -> str:
        """Up to the end of this turn. Old turns go half at a time, since a cut costs the cache."""
        context = self._context
        history, turn = without_floods(context.history), context.trigger
        entries = (*history, replace(turn.entry or GameEvent(turn.text), shown=shown, label=""))
        lines = [
            "\n".join(filter(None, self._lines(e, entries[at:]))) for at, e in enumerate(entries)
        ]
        room, start, size = self._room - self._state_room // 2, 0, 0
        for line in lines:
            size += len(line)
            if size > room:
                while size > room // 2 and start < len(history):
                    size, start = size - len(lines[start]), start + 1
        state, told = context.baseline or context.state, []
        for then, line in zip((e.shown for e in entries[start:]), lines[start:], strict=True):
            if then and then.state is not state:
                changed = differences(self._seen(state)[0], self._seen(state := then.state)[0])
                told += [f"(Now {'; '.join(changed)})"] if changed else []
            told.append(line)
        return "\n".join(filter(None, told))

    def _seen(self, state: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        characters = [rules.character for _, rules in self._context.everyone]
        visible = {k: v for each in characters for k, v in each.visible(state).items()}
        return divided(visible, self._state_room)

    def _instructions(self, room: int) -> Iterator[str]:
        everyone = self._context.everyone
        for label, rules in everyone:
            instructions = one_line(with_player(rules.character.instructions, None))
            lead = f"{label}: " if self._context.cast else ""
            yield f"# {lead}{instructions[: room // len(everyone)]}"

    def _facts(self) -> Iterator[str]:
        yield from [f"Actions:\n{self.actions}"] if self.actions else []
        yield from filter(None, [topics.HEADING, self.topics]) if self.all_topics else []
        state, _ = self._seen(self._context.baseline or self._context.state)
        yield from [f"State: {as_text(state)}"] if state else []
        kinds = {slot.kind for move in self._moves for slot in slots_of(move.conceivable)}
        yield from [f"Today: {self._context.today:%A %F}"] if kinds & {"date", "date-time"} else []
        names = [name for name, _ in self._context.cast]
        yield practice(self._moves, self._language, names, self.all_topics)
        yield "Conversation:"

    def _named(self, text: str, moves: Sequence[Move]) -> Iterator[str]:
        """What a model is bad at working out or cannot see. It still chooses what is meant."""
        slots = [slot for move in moves for slot in slots_of(move.conceivable)]
        for slot in (each for each in slots if len(each.values) > self._most):
            if found := [each.value for each in find(text, slot.values)][: self._most]:
                yield f"{key(slot.name)} {listed(found)}"
        has_days = any(slot.kind in ("date", "date-time") for slot in slots)
        timed = [(slot.name, slot.unit) for slot in slots if slot.unit]
        language = self._context.language
        for value in read_dates(text, language, self._context.today) if has_days or timed else ():
            if isinstance(value, timedelta):
                yield from (f"{whole(round(value / unit, 3))} {key(name)}" for name, unit in timed)
            elif isinstance(value, date) and has_days:
                yield f"{value:%A %F}"

    def _lines(self, entry: Entry, onwards: Sequence[Entry]) -> Iterator[str]:
        if isinstance(entry, ActionCall) or (isinstance(entry, Overheard) and entry.is_deed):
            return  # the label has it
        shown = entry.shown or Shown({})
        yield from (shown.before, self._line(entry), shown.after)
        # A stored call of an earlier release has no labels, nor has a client's own history.
        sent = takewhile(lambda each: isinstance(each, ActionCall), onwards[1:])
        actions = [each.action for each in sent if isinstance(each, ActionCall)]
        if entry.label:
            yield f"=> {one_line(entry.label)}"
        elif actions:
            calls = tuple(Call(each.name, each.args) for each in actions)
            kind = Kind.UNDO if actions[-1].undoes else Kind.REQUEST
            yield f"=> {label_text(Label(kind, calls))}"
        own = (each for each in self._context.records if entry.id and each.turn == entry.id)
        failed = (Call(e.action.name, e.action.args) for e in own if e.status is Status.FAILED)
        if not_done := "; ".join(map(call_text, failed)):
            yield f"(Not done: {one_line(not_done)})"

    def _line(self, entry: Entry) -> str:
        context, who, text = self._context, "", ""
        if isinstance(entry, CallerTurn):
            return f"Player: {one_line(entry.text)}".rstrip()
        if isinstance(entry, Overheard):
            who, text = entry.who or "Player", entry.what
        elif isinstance(entry, CharacterTurn):
            who, text = context.own_label, entry.speech
        elif not isinstance(entry, ActionCall):
            who = "Game" if isinstance(entry, GameEvent) else "Result"
            text = entry.text.strip("()")[: self._room // 3]
        return text and f"{who}: {one_line(text)}"
