"""The chat that the model sees. Its head never changes and the state comes last, for the cache."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from agent.characters.definition import ACTION_KEY, SPEECH_KEY, CharacterDefinition
from agent.characters.rules import Action, Moves
from agent.characters.schemas import Schema
from agent.characters.state import as_text
from agent.deciding.context import Context
from agent.deciding.facts import facts_in
from agent.deciding.history import ActionCall, CallerTurn, CharacterTurn, Entry
from agent.deciding.plan import Plan, Style
from agent.engines.base import Message

# A small model learns from these to answer rather than to repeat the question.
PRIMER = (
    ("Hello, can you hear me?", "Yes, loud and clear."),
    ("I'd like some help, please.", "Of course, I'm glad to help."),
)
# And from these to say what it is doing. The chat so far would only be copied.
DEED_PRIMER = (
    ("(book ticket: Rome)\nA ticket to Rome, please.", "Here's your ticket to Rome."),
    ("(paint: fence and green)\nGreen.", "I'll paint the fence green."),
    ("(ring bell)\nCould you ring the bell?", "I'll ring the bell."),
)
NOBODY_SPOKE = "..."
MAX_VALUES_LISTED = 20
TINY_HISTORY_ENTRIES = 6
TINY_STATE_CHARS = 300


def build_messages(context: Context, moves: Moves, plan: Plan, style: Style) -> list[Message]:
    character, history = context.character, context.history
    instructions = [character.instructions, *_field_guide(character)]
    if style is Style.CHOOSES:
        instructions += _action_guide(character)
    elif style is Style.TINY:
        # It copies whatever it has read last, so the state goes early and old turns go.
        instructions += _state_in_sentences(character.visible(context.state))
        # They go two exchanges at a time, since each cut means reading the rest again.
        said = [n for n, entry in enumerate(history) if not isinstance(entry, ActionCall)] or [0]
        history = history[said[max(0, len(said) - TINY_HISTORY_ENTRIES + 3) // 4 * 4] :]
    messages = [Message("system", "\n".join(instructions))]
    primer: Iterable[tuple[str, str]] = () if style is Style.CHOOSES else PRIMER
    if style is Style.TINY and plan.must_act:
        was_asked = history and isinstance(history[-1], CharacterTurn) and history[-1].unfinished
        primer, history = DEED_PRIMER, history[-2:-1] if was_asked else ()
    last = "\n".join(_last_message(context, moves, plan, style))
    entries = (*_as_entries(primer), *history, CallerTurn(last))
    always_action = bool(moves.all) and style is Style.CHOOSES
    for before, entry, after in zip((None, *entries), entries, (*entries[1:], None), strict=False):
        if isinstance(entry, ActionCall) and isinstance(after, CharacterTurn):
            continue  # they are one answer
        # Many templates insist that the roles alternate, starting with the user.
        if isinstance(entry, ActionCall | CharacterTurn):
            if messages[-1].role != "user":
                messages.append(Message("user", NOBODY_SPOKE))
            call, turn = (
                (entry, CharacterTurn("")) if isinstance(entry, ActionCall) else (before, entry)
            )
            action = call.action if isinstance(call, ActionCall) else None
            messages.append(Message("assistant", _as_answer(action, turn, always_action)))
        elif messages[-1].role == "user":
            messages[-1] = Message("user", f"{messages[-1].content}\n{entry.text}")
        else:
            messages.append(Message("user", entry.text))
    return messages


def _as_entries(primer: Iterable[tuple[str, str]]) -> Iterator[Entry]:
    for question, answer in primer:
        yield CallerTurn(question)
        yield CharacterTurn(answer)


def _last_message(context: Context, moves: Moves, plan: Plan, style: Style) -> Iterator[str]:
    if style is not Style.TINY and (state := context.character.visible(context.state)):
        yield f"State: {as_text(state)}\n"
    if moves.all and style is Style.CHOOSES:
        legal = moves.legal if context.trigger.may_act else {}
        possible = [_call(name, schema, MAX_VALUES_LISTED) for name, schema in legal.items()]
        yield f"Possible now: {'; '.join(possible) or 'no action'}\n"
    if context.trigger.caller and not (style is Style.TINY and plan.must_act):
        yield f"(My name is {as_text(context.trigger.caller)}.)"
    if plan.facts:
        yield f"({plan.facts})"
    yield context.trigger.text


def _state_in_sentences(state: dict[str, Any]) -> Iterator[str]:
    """As much of it as a tiny model can hold. What is asked about is added to the question."""
    text = ""
    for fact in facts_in(state):
        if len(text) + len(fact.sentence) > TINY_STATE_CHARS:
            break
        text += f"{fact.sentence} "
    if text:
        yield text.strip()


def _field_guide(character: CharacterDefinition) -> Iterator[str]:
    for name, schema in character.fields.items():
        if "description" in schema:
            yield f"{as_text(name)}: {schema['description']}"


def _action_guide(character: CharacterDefinition) -> Iterator[str]:
    yield f'\nAnswer in JSON. "{SPEECH_KEY}" is what you say aloud, in plain words.'
    if not character.actions:
        return
    yield (
        f'"{ACTION_KEY}" is null unless you are asked for one of the actions below. If it or its '
        "value is not possible now, say so, and do nothing else in its place. If a required "
        "argument was not given, ask for it."
    )
    for name, action in character.actions.items():
        examples = "".join(f" Asked as: {as_text(example)}" for example in action.examples[:2])
        yield f"- {_call(name, action.parameters, 0)}: {action.description}{examples}"


def _call(name: str, parameters: Schema, values_listed: int) -> str:
    """The grammar keeps arguments legal; only the prompt can say what they mean."""
    arguments = []
    for argument, schema in parameters.get("properties", {}).items():
        schema = schema if isinstance(schema, dict) else {}
        text = argument if argument in parameters.get("required", ()) else f"{argument}?"
        if 0 < len(values := schema.get("enum", ())) <= values_listed:
            text += f": {' | '.join(map(as_text, values))}"
        elif not values_listed and (about := schema.get("description") or schema.get("type")):
            text += f": {about}"
        arguments.append(text)
    return f"{name}({', '.join(arguments)})"


def _as_answer(action: Action | None, entry: CharacterTurn, always_action: bool) -> str:
    answer: dict[str, Any] = {}
    if action or always_action:
        answer[ACTION_KEY] = action and {"name": action.name, "args": action.args}
    return as_text(answer | entry.fields | {SPEECH_KEY: entry.speech})
