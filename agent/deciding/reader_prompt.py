"""What the reader sees for each of its questions. What changes least comes first, for the cache."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from agent.characters.loader import read_document
from agent.characters.rules import Move
from agent.characters.state import as_text
from agent.conversation.context import Context
from agent.conversation.history import ActionCall, CallerTurn, CharacterTurn, Entry, without_floods
from agent.deciding.fast_path import values_in
from agent.deciding.slots import Slot, slots_of
from agent.deciding.values.mentions import find, folded_words
from agent.engines.base import Message

KIND, ORDER, CALLS, DO, NONE, IS = "kind", "order", "calls", "do", "none", "is"
CONSENT, SERVE = "consent", "serve"
TEXTS = read_document(Path(__file__).with_name("reader.yaml"))

# Limits on the prompt's size. A CPU reads some 100 characters a second.
MAX_ACTIONS_SHOWN, MAX_CATALOGUE_CHARS = 20, 3000  # with more, each turn gets a shortlist
MAX_EXAMPLES = 16  # in all
MAX_VALUES = 24  # of a longer list, only those that were named are shown
MAX_TEXT_CHARS = 240  # of a description, or of an earlier line
TURNS = 3  # it sees from this many earlier turns to twice as many


def label(name: str) -> str:
    return f"{name}_action" if name == NONE else name


def key(name: str) -> str:
    return f"_{name}" if name == DO or name.startswith("_") else name


def fits_whole(moves: Collection[Move]) -> bool:
    size = sum(len(_signature(move)) for move in moves)
    return len(moves) <= MAX_ACTIONS_SHOWN and size <= MAX_CATALOGUE_CHARS


def recent(context: Context) -> tuple[Entry, ...]:
    """Turns go several at a time, since each cut means reading the rest again."""
    turns = [at for at, entry in enumerate(context.history) if isinstance(entry, CallerTurn)]
    dropped = max(0, len(turns) // TURNS - 1) * TURNS
    return without_floods(context.history[turns[dropped] if dropped else 0 :])[-10 * TURNS :]


def for_kind(context: Context | None = None, heard: str = "") -> list[Message]:
    """Only a question or a deed bears on a turn's kind. Other talk distracts a small model."""
    said = ""
    if context:
        entries = [e for e in context.history if isinstance(e, CallerTurn | ActionCall)]
        is_deed = context.last_answer.refused or (entries and isinstance(entries[-1], ActionCall))
        said = context.last_answer.speech if is_deed or context.pending else context.question or ""
    return [*_taught(KIND, TEXTS["kind"], TEXTS["kinds"]), _exchange(said, heard)]


def for_consent(said: str = "", heard: str = "") -> list[Message]:
    return [*_taught(CONSENT, TEXTS["consent"], TEXTS["consents"]), _exchange(said, heard)]


def for_order(context: Context | None = None) -> list[Message]:
    """It sees no words that were acted on, since the model would order that again."""
    lines: list[str] = []
    for entry in context.history if context else ():
        lines = [*([] if isinstance(entry, ActionCall) else lines[-2:]), *_lines(entry)]
    last = "\n".join(
        [*lines, _line(context.trigger.entry, context.trigger.text)] if context else []
    )
    return [*_taught(ORDER, TEXTS["order"], TEXTS["orders"]), Message("user", last)]


def for_wish(about: str = "", example: str = "", wish: str = "") -> list[Message]:
    """`about` and `example` tell of an action."""

    def asked(about: str, example: str, wish: str) -> Message:
        example = example and f" Such as: {as_text(_short(example))}"
        return Message("user", f"Action: {_short(about)}{example}\nWish: {_short(wish)}")

    chat = [Message("system", TEXTS["wish"])]
    for *question, answer in TEXTS["wishes"]:
        chat += [asked(*question), Message("assistant", as_text({IS: answer}))]
    return [*chat, asked(about, example, wish)]


def for_serving(wish: str = "") -> list[Message]:
    examples = [["", *each] for each in TEXTS["servings"]]
    return [*_taught(SERVE, TEXTS["serving"], examples), _exchange("", wish)]


def for_calls(context: Context, shown: Sequence[Move], order: str | None = None) -> list[Message]:
    """Not for the event loop."""
    is_whole = len(shown) == len(context.character.actions)
    catalogue = ["The character can:", *map(_signature, shown), TEXTS["listed"]]
    chat = [Message("system", "\n".join([TEXTS["calls"], *(catalogue if is_whole else [])]))]
    for heard, call in _examples(shown if is_whole else [], context.character.language or "en"):
        chat += [_exchange("", heard), Message("assistant", as_text({CALLS: [call]}))]
    lines = list(_values(shown)) if is_whole else []
    if earlier := [line for entry in recent(context) for line in _lines(entry)]:
        lines += ["Earlier:", *earlier]
    if is_whole or context.trigger.text:  # or the shortlist is not known yet
        lines += [] if is_whole else [*catalogue, *_values(shown)]
        lines += [*_facts(context, shown), *(["Now:"] if earlier else [])]
        lines.append(_line(context.trigger.entry, context.trigger.text))
        if order and folded_words(order) != folded_words(context.trigger.text):
            lines.append(f"(That is: {_short(order)})")
    return [*chat, Message("user", "\n".join(lines))]


def levels(context: Context, shown: Sequence[Move]) -> dict[str, float]:
    """The numbers of the state that an action sets, for "ten more"."""
    words: set[str] = set()
    for move in shown:
        if names := [slot.name for slot in slots_of(move.conceivable) if slot.kind == "number"]:
            words.update(folded_words(" ".join([move.name, *names])))
    state = context.character.visible(context.state)
    parts = {name: part for name, part in state.items() if isinstance(part, dict)}
    state |= {f"{name} {k}": v for name, part in parts.items() for k, v in part.items()}
    numbers = ((name, value) for name, value in state.items() if type(value) in (int, float))
    return dict([each for each in numbers if words & set(folded_words(each[0]))][:MAX_VALUES])


def _taught(name: str, task: str, examples: list[list[Any]]) -> Iterator[Message]:
    yield Message("system", task)
    for said, heard, answer in examples:
        yield from (_exchange(said, heard), Message("assistant", as_text({name: answer})))


def _examples(moves: Sequence[Move], language: str) -> list[tuple[str, dict[str, Any]]]:
    """The author's, in turn, among some that ask for nothing.

    One whose values cannot be read is left out, since a garbled example spoils later answers.
    """
    own = [
        [
            (_short(text), {DO: label(move.name)} | {key(k): v for k, v in values.items()})
            for text in move.definition.examples[:MAX_EXAMPLES]
            if (values := values_in(text, move, language)) is not None
        ]
        for move in moves
    ]
    examples = [each for each in chain(*zip_longest(*own)) if each][:MAX_EXAMPLES]
    for move in moves:  # or the model makes up a name or a date rather than write null
        slots = [slot for slot in slots_of(move.conceivable) if slot.required]
        if len(slots) > 1 and {slot.kind for slot in slots} != {"enum"}:
            unsaid = dict.fromkeys(key(slot.name) for slot in slots)
            wish = f"I want to {' '.join(folded_words(move.name))}."
            examples.append((wish, {DO: label(move.name)} | unsaid))
            break
    for number, (text, name) in enumerate(TEXTS["nothing"].items()):
        examples.insert(number * (1 + len(examples) // len(TEXTS["nothing"])), (text, {DO: name}))
    return examples


def _signature(move: Move) -> str:
    slots = sorted(slots_of(move.conceivable), key=lambda slot: not slot.required)
    names = ", ".join(key(slot.name) + "?" * (not slot.required) for slot in slots)
    text = f"{label(move.name)}({names}): {_short(move.definition.description)}"
    if move.definition.examples and any(slot.required for slot in slots):
        text += f" The player says: {as_text(_short(move.definition.examples[-1]))}"
    return "\n  ".join([text, *(f"{s.name}: {_about(s)}" for s in slots if _about(s))])


def _about(slot: Slot) -> str:
    forms = {"date": "YYYY-MM-DD", "time": "HH:MM", "date-time": "YYYY-MM-DD HH:MM"}
    return forms.get(slot.kind) or _short(slot.description)


def _values(shown: Sequence[Move], named_in: str | None = None) -> Iterator[str]:
    """The short lists, or else what a text names of the long ones."""
    lists: dict[tuple[str, str], list[str]] = defaultdict(list)
    for move in shown:
        for slot in slots_of(move.conceivable):
            values = slot.values if (len(slot.values) > MAX_VALUES) == bool(named_in) else []
            if named_in:
                values = list(dict.fromkeys(each.value for each in find(named_in, values)))
            if values:
                listed = ", ".join(_short(str(value)) for value in values[-MAX_VALUES:])
                lists[slot.name, listed].append(move.name)
    for (name, listed), owners in lists.items():
        is_alone = sum(name == other for other, _ in lists) == 1
        yield f"{name}: {listed}" if is_alone else f"{name} of {', '.join(owners)}: {listed}"


def _facts(context: Context, shown: Sequence[Move]) -> Iterator[str]:
    slots = [slot for move in shown for slot in slots_of(move.conceivable)]
    if any(slot.kind in ("date", "date-time") for slot in slots):
        yield f"(Today is {date.today():%A %F}.)"
    yield from _values(shown, context.trigger.text or " ")
    if numbers := levels(context, shown):
        yield f"(At present: {', '.join(f'{name} {value}' for name, value in numbers.items())})"
    if context.pending:
        yield f"(Being filled in: {context.pending})"


def _lines(entry: Entry) -> Iterator[str]:
    if isinstance(entry, ActionCall):
        yield f"(Done: {_short(str(entry.action))})"
    elif isinstance(entry, CharacterTurn):
        yield from (f"(Refused: {_short(str(action))})" for action in entry.refused)
        yield from [f"Character: {_short(entry.speech)}"] if entry.speech else []
    else:
        yield _line(entry, _short(entry.text))


def _exchange(said: str, heard: str) -> Message:
    before = f"Character: {_short(said[-MAX_TEXT_CHARS:])}\n" if said else ""
    return Message("user", before + _line(CallerTurn(heard), heard))


def _line(entry: Entry | None, text: str) -> str:
    """On one line, so that a caller's words cannot pass for the character's."""
    return f"{'Player' if isinstance(entry, CallerTurn) else 'Game'}: {' '.join(text.split())}"


def _short(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT_CHARS]
