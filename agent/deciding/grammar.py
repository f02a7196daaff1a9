"""What the reader may write: all that a caller could ask for, and not only what is legal.

Held to the legal values, a model would turn wine that is too dear into ale.
"""

from __future__ import annotations

import string
from collections.abc import Collection, Iterator, Sequence

from agent.characters.files.definition import MAX_ACTIONS
from agent.characters.rules.moves import Move, closed_object
from agent.characters.schemas.schema import Schema
from agent.characters.state.values import as_text
from agent.conversation.context import Context
from agent.deciding.labels import WORDS, key, tag
from agent.deciding.plan import Kind
from agent.deciding.slots import Slot, lacks_values, slots_of

KIND, CALLS = "kind", "calls"
LETTERS = string.ascii_letters + "_"
MAX_DEPTH = 4  # of a value that is a list or an object

_VALUES = r"""
word ::= [a-zA-Z_]{0,24}
count ::= " x" [1-9] [0-9]{0,2}
text ::= "\"" ([^"\\\n\r\t] | "\\" ["\\n])* "\""
number ::= "-"? ("0" | [1-9] [0-9]{0,15}) ("." [0-9]{1,9})?
flag ::= "true" | "false"
json0 ::= text | number | flag | "null"
""" + "".join(
    f'json{n + 1} ::= json0 | "[" (json{n} (", " json{n})*)? "]"'
    f' | "{{" (text ": " json{n} (", " text ": " json{n})*)? "}}"\n'
    for n in range(MAX_DEPTH)
)


def kinds_for(context: Context) -> list[Kind]:
    trigger = context.trigger
    if trigger.must_act:
        return [Kind.REQUEST]
    if trigger.from_caller:
        is_asked = context.pending and not lacks_values(context)
        barred = (Kind.NOTHING,) if is_asked else (Kind.NOTHING, Kind.CONSENT)
        return [kind for kind in WORDS if kind not in barred]
    return [Kind.REQUEST, Kind.NOTHING]


def grammar(
    context: Context, moves: Sequence[Move], named: Sequence[str], topics: Collection[str] = ()
) -> str:
    """In GBNF. `named` are the names in the turn, each of which is called or only mentioned."""
    calls = [f"call{n}" for n in range(len(moves))]
    lookups = [call for call, move in zip(calls, moves, strict=True) if move.definition.lookup]
    gap = '": "' if named else '" "'
    # Made to name a topic, a model picks the right one more often than it offers to.
    topic, any_topic = ("topic", "topic?") if topics and context.trigger.from_caller else ("", "")
    # An order that no action does may be a topic.
    then = " | ".join([f"made-up more {topic}", *(f"{call} more {any_topic}" for call in calls)])
    after = {
        Kind.REQUEST: f"({gap} ({then}) | topic)" if topic else f"{gap} calls",
        Kind.QUESTION: f"({gap} ({' | '.join(lookups)}))? {topic}" if lookups else topic,
        Kind.REMARK: topic,
        Kind.REFUSAL: f"({gap} call)? {any_topic}",
        Kind.LATER: f"({gap} call)? {any_topic}",
        Kind.CORRECTION: f'{gap} calls (" of " calls)? {any_topic}',
        Kind.UNDO: f"({gap} calls)?",
    }
    # Before the calls, since a model that may not end its line writes more of them.
    address = f'(" to " | " about ") ({" | ".join(map(as_text, named))})' if named else ""
    kinds = " | ".join(f'" {WORDS[k]}" {address} {after.get(k, "")}' for k in kinds_for(context))
    if calls and not named:  # a model may well leave out the word for a request
        kinds += f' | " " ({" | ".join(calls)}) ("; " calls)?'
    tags = ['"#" [a-z] [a-z_]{0,30}', *(as_text(tag(name)) for name in topics)]
    # Free to give no value, a model leaves out one that the label's address has named.
    needy = [move.name for move in moves if _needs_values(move)] if named else []
    rules = [
        "root ::= label",  # llguidance cannot backtrack between the parts of the root
        f'label ::= ({kinds}) "\\n"',
        "calls ::= call more",
        f'more ::= ("; " "now "? call){{0,{MAX_ACTIONS}}}',
        f"call ::= {' | '.join(calls if context.trigger.must_act else [*calls, 'made-up'])}",
        *([f'topic ::= " " ({" | ".join(tags)})'] if topic else []),
        f'made-up ::= ({" | ".join(_other_than(needy))}) "()"',
        *map(_call_rules, calls, moves),
    ]
    return "\n".join(rules) + _VALUES


def schema(context: Context) -> Schema:
    """For an engine that cannot continue a text. It is the same for every agent."""
    kinds = [WORDS[kind] for kind in kinds_for(context)]
    return closed_object({KIND: {"enum": kinds}, CALLS: {"type": "string"}})


def _call_rules(rule: str, move: Move) -> str:
    slots = list(slots_of(move.conceivable))
    count = "count?" if all(slot.kind == "enum" for slot in slots) else ""
    if not slots:
        return f"{rule} ::= {as_text(f'{move.name}()')} {count}"
    values = (f'{as_text(f"{key(slot.name)}=")} ({_value(slot)} | "?")' for slot in slots)
    more = f'(", " {rule}-arg){{0,{len(slots) - 1}}}' if slots[1:] else ""
    given = f"({rule}-arg {more})" + ("" if _needs_values(move) else "?")
    return (
        f'{rule} ::= {as_text(f"{move.name}(")} {given} ")" {count}\n'
        f"{rule}-arg ::= {' | '.join(values)}"
    )


def _needs_values(move: Move) -> bool:
    return any(slot.required for slot in slots_of(move.conceivable))


def _other_than(names: Collection[str]) -> Iterator[str]:
    """The forms of any word but these. Flat, since llguidance limits how deep rules may nest."""
    starts = {name[:at] for name in names for at in range(len(name) + 1)} | {""}
    for start in sorted(each for each in starts if set(each) <= set(LETTERS)):
        if free := "".join(each for each in LETTERS if start + each not in starts):
            rest = f"[{free}] word" if start in ("", *names) else f"([{free}] word)?"
            yield f'"{start}" {rest}' if start else rest


def _value(slot: Slot) -> str:
    if slot.kind == "other" or slot.is_list:
        return f"json{MAX_DEPTH}"
    return {"number": "number", "boolean": "flag"}.get(slot.kind, "text | number")
