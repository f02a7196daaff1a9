"""From the best-supported action to a plan: do it, ask for what is missing, or decline."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from agent.characters import scripted
from agent.characters.rules import Action, Moves, closed_object
from agent.characters.schemas import violation
from agent.deciding.arguments import Slot, fill, free_text, options_of
from agent.deciding.clauses import Form
from agent.deciding.context import Context
from agent.deciding.facts import facts_about
from agent.deciding.history import CharacterTurn, Input
from agent.deciding.mentions import Lexicon
from agent.deciding.plan import Plan, Style, WholeGrammar
from agent.deciding.profile import Profiles
from agent.deciding.ranking import Candidate, best_of, candidates, score, texts_to_encode
from agent.deciding.reading import Reading, readings_of, with_antecedent
from agent.deciding.words import words_of
from agent.engines.base import SentenceEncoder
from agent.runtime.workers import Ticket

# Left free, a tiny model will as soon refuse or repeat the order as confirm it.
AGREEING = r"^(I'll [a-gi-z]|Here's |Here is |Your )[^.!?\n]{3,160}[.!]$"  # not "I'll have"
MAX_VALUES_REPEATED = 2  # it words a longer order better, and sooner, from the request alone
# A lookup wants "London" out of "raining in London", unless its argument is a whole phrase.
NAME = re.compile(r"\b[A-Z0-9][\w-]+(?: [A-Z0-9][\w-]*)*")
WHOLE_PHRASES = re.compile(r"(?i)query|question|text|message|term|topic|^q$")


class Grounder:
    def __init__(self, encoder: SentenceEncoder, *, tiny_model: bool = False) -> None:
        self._encoder = encoder
        self._style = Style.TINY if tiny_model else Style.WORDS

    def style(self, language: str | None) -> Style:
        return self._style if language in (None, "en") else Style.CHOOSES

    async def prepare(self, moves: Moves, ticket: Ticket) -> None:
        profiles = await _profiles_of(moves)
        await self._encoder.encode({text for each in profiles.all for text in each.texts}, ticket)

    async def plan(self, context: Context, moves: Moves, ticket: Ticket) -> Plan:
        if self.style(context.language) is Style.CHOOSES:
            return await WholeGrammar().plan(context, moves, ticket)
        if not context.trigger.from_caller:
            return Plan()
        chosen = await self._choose(context, moves, ticket) if moves.all else None
        if chosen is None:
            return await asyncio.to_thread(self._conversation, context)
        if not context.trigger.may_act:
            return Plan(line=scripted.STILL_BUSY)
        plan = carry_out(chosen)
        if plan.must_act and self._style is Style.TINY:
            values = [*plan.decided.args.values()] if plan.decided else []
            if len(values) > MAX_VALUES_REPEATED:
                values = []
            deed = f"{scripted.spoken(chosen.profile.move.name)}: {scripted.spoken(values)}"
            return replace(plan, facts=deed.rstrip(": "), speech_pattern=AGREEING)
        return plan

    def _conversation(self, context: Context) -> Plan:
        """A tiny model gets facts wrong, so the grammar holds it to the one that was asked for."""
        text = context.trigger.text
        readings = readings_of(text, Lexicon(()))
        if Form.QUESTION not in {reading.form for reading in readings}:
            forbids = any([w.plain for w in r.words[:2]] == ["do", "not"] for r in readings)
            agrees = self._style is Style.TINY and forbids and context.character.actions
            return Plan(line=scripted.AS_YOU_WISH if agrees else None)
        facts = facts_about(text, context.character.visible(context.state))
        plan = Plan(facts=" ".join(fact.sentence for fact in facts))
        if self._style is not Style.TINY or not facts:
            return plan
        value = facts[0].value if len(facts) == 1 else None
        if isinstance(value, str):
            return replace(plan, line=facts[0].sentence)
        number = re.escape(str(value)).replace("\\-", "-") if type(value) in (int, float) else None
        words = "[A-Za-z' ,]"
        if number:
            return replace(
                plan, speech_pattern=f"^[A-Z]{words}{{0,60}} {number}( {words}{{1,40}})?[.]$"
            )
        return replace(plan, speech_pattern=f"^[A-Z]{words}{{0,120}}[.!]$")

    async def _choose(self, context: Context, moves: Moves, ticket: Ticket) -> Candidate | None:
        profiles = await _profiles_of(moves)

        def read() -> tuple[list[Reading], list[Candidate], set[str]]:
            readings = readings_of(context.trigger.text, profiles.lexicon, profiles.known)
            earlier = [entry.text for entry in context.history if isinstance(entry, Input)]
            # "It" is what this turn has named, or else the one before.
            named_here = any(reading.mentions for reading in readings)
            before = context.trigger.text if named_here else "".join(earlier[-1:])
            resolved = [with_antecedent(r, before, profiles.lexicon) for r in readings[:1]]
            found = candidates([*readings, *(r for r in resolved if r not in readings)], profiles)
            return readings, found, set(texts_to_encode(found))

        readings, found, texts = await asyncio.to_thread(read)
        vectors = await self._encoder.encode(texts, ticket)
        scores = await asyncio.to_thread(lambda: [score(c, profiles, vectors) for c in found])
        best = best_of(found, scores)
        if best and best.profile.move.definition.lookup:  # "What is my horoscope? I am a Leo."
            for reading in readings:
                told = fill(best.profile.slots, reading, best.profile.keywords).args
                best.filling.args = told | best.filling.args
        completed = _completion(context, readings, profiles)
        # An answer to our question finishes that action, unless it plainly asks for another.
        if completed and not (best and best.own_words and best.profile is not completed.profile):
            return completed
        return best


_profiles: WeakKeyDictionary[Moves, Profiles] = WeakKeyDictionary()


async def _profiles_of(moves: Moves) -> Profiles:
    if moves not in _profiles:
        _profiles[moves] = await asyncio.to_thread(Profiles, moves)
    return _profiles[moves]


def _completion(context: Context, readings: list[Reading], profiles: Profiles) -> Candidate | None:
    answers = [entry for entry in context.history if not isinstance(entry, Input)]
    unfinished = (
        answers[-1].unfinished if answers and isinstance(answers[-1], CharacterTurn) else None
    )
    profile = next((p for p in profiles.all if unfinished and p.move.name == unfinished.name), None)
    if not (unfinished and profile and readings):  # the tools may have changed since the question
        return None
    reading = readings[0]
    open_slots = [slot for slot in profile.slots if slot.name not in unfinished.args]
    asked = next((slot for slot in open_slots if slot.required), None)
    filling = fill(open_slots, reading, profile.keywords)
    candidate = Candidate(profile, reading, filling)
    if asked and asked.kind == "text" and reading.form not in (Form.QUESTION, Form.REFUSAL):
        filling.args[asked.name] = " ".join(w.text for w in reading.words if w.text)
    is_answer = reading.form in (Form.REQUEST, Form.FRAGMENT) or (
        reading.form is not Form.REFUSAL
        and not candidate.own_words
        and reading.words[0].plain
        not in ("what", "how", "which", "is", "are", "do", "where", "who")
    )
    if not is_answer or not (filling.args or filling.unclear):
        return None
    filling.args = unfinished.args | filling.args
    return candidate


def carry_out(chosen: Candidate) -> Plan:
    move, slots = chosen.profile.move, chosen.profile.slots
    args = _with_implied(chosen)
    if move.legal is None:
        return Plan(line=scripted.refusal(move.definition, args))
    if "properties" not in move.legal:  # a shape that only the model can fill
        return Plan({move.name: move.legal}, must_act=True)
    legal = move.legal["properties"]
    for name, value in args.items():
        if name not in legal or violation(value, legal[name]):
            return Plan(line=scripted.refusal(move.definition, args, value))
    missing = [slot for slot in slots if slot.required and slot.name not in args]
    if unknown := [slot for slot in missing if slot.kind != "other"]:
        return _ask(chosen, args, unknown[0], legal[unknown[0].name])
    narrowed = {
        slot.name: {"const": args[slot.name]} if slot.name in args else legal[slot.name]
        for slot in slots
        if slot.name in args or slot in missing
    }
    decided = None if missing else Action(move.name, {name: args[name] for name in narrowed})
    if decided and violation(decided.args, move.legal):
        return Plan(line=scripted.refusal(move.definition, args))
    return Plan({move.name: closed_object(narrowed)}, must_act=True, decided=decided)


def _with_implied(chosen: Candidate) -> dict[str, Any]:
    """The arguments heard, with free text and defaults."""
    profile, args = chosen.profile, dict(chosen.filling.args)
    legal = (profile.move.legal or {}).get("properties", {})
    for slot in profile.slots:
        if slot.name in args:
            continue
        unclear = chosen.filling.unclear.get(slot.name, [])
        if unclear and not set(unclear) & set(options_of(legal.get(slot.name)) or ()):
            args[slot.name] = unclear[0]
        elif slot.kind == "text" and slot.required:
            if text := free_text(chosen.reading, chosen.filling.used, profile.keywords):
                is_name = profile.move.definition.lookup and not WHOLE_PHRASES.search(slot.name)
                said = " ".join(word.text for word in chosen.reading.words[1:] if word.text)
                names = [name for name in NAME.findall(said) if is_name and name in text]
                args[slot.name] = names[0] if names else text
                chosen = replace(chosen, reading=replace(chosen.reading, words=()))
        elif slot.required and slot.name not in chosen.filling.unclear:
            for keyword in slot.schema.keys() & {"default", "const"}:
                args[slot.name] = slot.schema[keyword]
    return args


def _ask(chosen: Candidate, args: dict[str, Any], slot: Slot, legal: dict[str, Any]) -> Plan:
    move = chosen.profile.move
    options = options_of(legal) if slot.kind == "choice" else None
    if options and (unclear := chosen.filling.unclear.get(slot.name)):
        options = [option for option in options if option in unclear]
    about = " ".join(word.plain for word in words_of(slot.name))
    line = scripted.question(move.definition, args, about, options)
    if chosen.names_unknown:
        line = f"Sorry, that isn't available. {line}"
    return Plan(line=line, unfinished=Action(move.name, args))
