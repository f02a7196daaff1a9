"""What a character says about the actions of a reply."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.characters.lines.script import MAX_REASON_CHARS, Cue, Line, Script, cue, spoken_action
from agent.characters.rules.moves import Action, Obstacle
from agent.characters.state.values import as_text
from agent.conversation.context import Context
from agent.conversation.history import ActionResult
from agent.deciding.plan import Kind, Plan
from agent.text.clauses import ends_question


@dataclass(frozen=True)
class Outcome:
    """What became of one action."""

    action: Action
    obstacle: Obstacle | None = None  # it was not sent
    ok: bool = True
    result: Any = None


def lines_for(
    outcomes: Sequence[Outcome], context: Context, script: Script, order: str = ""
) -> Iterator[Line | Cue]:
    """`order` is the caller's words, if they asked for just these actions and nothing else."""
    before: Line | Cue | None = None
    done: list[str] = []
    sent: list[str] = []
    for outcome in outcomes:
        action = outcome.action
        definition = context.character.actions[action.name].for_action(action.undoes)
        line: Line | Cue
        if outcome.obstacle:
            line = script.refusal(action, definition, outcome.obstacle)
        elif definition.needs_result:  # the next reply tells of it
            line = Line("")
        elif not outcome.ok:
            line = script.failure(action, definition, outcome.result)
        elif definition.say is None:
            done.append(spoken_action(action))
            continue
        else:
            times = context.records.times_sent(context.name, action.name) + sent.count(action.name)
            line = script.authored(definition.line(times) or "", definition, action.args)
            sent.append(action.name)
        if line != before:
            yield line
        elif line.text and outcome.ok and not (outcome.obstacle or action.undoes):
            yield script.default("another")
        before = line
    if done:
        told = cue("done", deed="; ".join(done))
        is_granted = order and len(done) == len(outcomes) == 1
        yield replace(granted(order), otherwise=told) if is_granted else told


def only_authors(
    parts: Sequence[Line | Cue], context: Context, plan: Plan, script: Script
) -> list[Line | Cue]:
    """For a character who does not improvise. A deed or an event with no line passes in silence."""
    character, trigger = context.character, context.trigger
    own: list[Line | Cue] = [e for e in parts if isinstance(e, Line) and not e.is_default]
    others = [e for e in parts if e not in own and not (isinstance(e, Cue) and e.is_done)]
    is_owed = trigger.from_caller and not own and (others or not plan.actions)
    if not is_owed:
        return own or [Line("")]
    is_question = not others and (plan.kind is Kind.QUESTION or ends_question(trigger.text))
    line = (is_question and character.no_answer) or character.fallback or character.no_answer
    return [script.own_or_default(line, "fallback")]


def granted(order: str) -> Cue:
    """The model reads this as it is spoken. Partial transcripts differ most in punctuation."""
    words = re.sub(r"[,.!?](?!\d)|(?<=\w)-(?=[^\W\d])", " ", order).lower().split()
    return cue("granted", order=" ".join(words))


def cue_for(result: ActionResult, context: Context) -> Cue:
    """Data is read with the conversation, which says what is wanted of it."""
    if result.ok and result.detail is None:
        return cue("bare_result", text=as_text(context.topic))
    if result.ok is False:
        return cue("failed", deed=result.name, reason=result.detail or "unknown")
    detail, action = result.detail or "", context.character.actions.get(result.name)
    is_looked_up = "{" in detail and (action is None or action.lookup)
    is_data = result.ok is None or len(detail) > MAX_REASON_CHARS or is_looked_up
    return cue("data") if is_data else cue("result", deed=result.name, text=detail)
