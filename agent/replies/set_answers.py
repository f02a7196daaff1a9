"""What a character says in place of the model, where that would invent or has been stopped."""

from __future__ import annotations

from agent.characters.scripted import Line, Script
from agent.deciding.choosing.topics import Topic
from agent.deciding.context import Context
from agent.deciding.plan import Plan
from agent.recall.recaller import Recalled
from agent.replies.objections import Objection

MAX_WARES_SPOKEN = 6


def without_asking(
    context: Context, plan: Plan, recalled: Recalled, wares: list[str], script: Script
) -> Line | None:
    """For a question that the rules or a name answer, or that nothing in the prompt does."""
    if recalled.topic is Topic.ASKS_MAY and plan.refusal:
        return plan.refusal
    if recalled.topic is Topic.ASKS_NAME and recalled.is_sure and recalled.name:
        return script.default("remembered", [recalled.name])
    if plan.notes or recalled.is_covered or not recalled.is_sure:
        return None
    if recalled.topic is Topic.ASKS_STOCK and wares:
        return script.default("wares", wares[:MAX_WARES_SPOKEN])
    if recalled.topic is Topic.ASKS_WORLD and context.character.knowledge:
        return _no_answer(context, script)
    if recalled.topic is Topic.ASKS_PLAYER and context.memories:  # else the history may have it
        return script.default("no_memory")
    return None


def instead_of(
    objection: Objection,
    context: Context,
    plan: Plan,
    recalled: Recalled,
    wares: list[str],
    script: Script,
) -> Line:
    """When nothing of the model's could be said."""
    if objection is Objection.AGREES and plan.refusal:
        return plan.refusal
    if recalled.topic in (Topic.NAME, Topic.FACT) and not plan.notes:
        return script.default("noted")
    if objection in (Objection.MACHINE, Objection.RECITES, Objection.REPEATS):
        return script.default("puzzled")
    if plan.notes and plan.is_question:
        return Line(" ".join(f"{note[0].upper()}{note[1:]}." for note in plan.notes))
    if wares and (objection is Objection.OFFER or recalled.topic is Topic.ASKS_STOCK):
        return script.default("wares", wares[:MAX_WARES_SPOKEN])
    if objection in (Objection.CLAIM, Objection.PARROTS) or plan.notes:
        return script.default("not_done")
    if recalled.topic in (Topic.ASKS_PLAYER, Topic.ASKS_NAME):
        return script.default("no_memory")
    return _no_answer(context, script)


def _no_answer(context: Context, script: Script) -> Line:
    own = context.character.no_answer
    is_fit = own and script.authored_in in (None, script.language)
    return Line(own) if own and is_fit else script.default("no_answer")
