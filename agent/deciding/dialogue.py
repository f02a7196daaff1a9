"""Reads the parts of a turn as requests, in the light of the conversation so far."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from datetime import date

from agent.characters.rules import Action, Moves
from agent.characters.state import merge_patch
from agent.deciding.arguments.evidence import arguments_in
from agent.deciding.arguments.filler import ArgumentFiller
from agent.deciding.arguments.repeats import times_asked
from agent.deciding.arguments.slots import slots_of
from agent.deciding.choosing.interpreter import Interpreter, Part
from agent.deciding.choosing.speech_acts import Act, CharacterAct
from agent.deciding.context import Context
from agent.deciding.history import ActionCall, CallerTurn, CharacterTurn
from agent.deciding.review import Request, missing
from agent.deciding.values.mentions import find
from agent.runtime.scheduler import Ticket
from agent.text.clauses import clauses_of, sentences_of

AMENDABLE_TURNS = 2  # after more of the caller's turns, an action is no longer being discussed
LEAST_OFFER, OFFER_SENTENCES = 0.5, 2
LEAST_CHOICE, LEAST_AGAIN = 0.4, 0.5
NOT_ANSWERS = (Act.QUESTION, Act.NEGATED, Act.NO)


class Dialogue:
    """For one turn."""

    def __init__(
        self,
        interpreter: Interpreter,
        filler: ArgumentFiller,
        context: Context,
        moves: Moves,
        ticket: Ticket,
    ) -> None:
        self.requests: list[Request] = []
        self.is_withdrawn = False  # the caller took a request back
        self._interpreter, self._filler = interpreter, filler
        self._context, self._moves, self._ticket = context, moves, ticket
        self._said = self._heard = ""  # the last exchange
        self.pending: Action | None = None  # what the character has just asked about
        self._last: ActionCall | None = None
        self._turns_since_last = 0
        self._sent_times = 0  # of the last action, in its reply
        for entry in context.history:
            if isinstance(entry, CallerTurn):
                self._heard, self._said, self.pending = entry.text, "", None
                self._turns_since_last += 1
            elif isinstance(entry, CharacterTurn):
                self._said, self.pending = entry.speech, entry.unfinished or self.pending
            elif isinstance(entry, ActionCall) and entry.action.name in moves.all:
                is_repeat = self._last is not None and self._last.action == entry.action
                self._sent_times = (
                    self._sent_times + 1 if is_repeat and not self._turns_since_last else 1
                )
                self._last, self._turns_since_last = entry, 0
        known = {*moves.all, None}  # the tools may have changed
        if self.pending and not {self.pending.name, self.pending.rival} <= known:
            self.pending = None

    async def read(self, part: Part) -> None:
        if self.pending and await self._confirms(part, self.pending):
            # Only a question that was heard can be agreed to.
            self.requests.append(Request(self.pending, is_confirmed=bool(self._said)))
            self.pending = None
            return None
        if part.act in (Act.NO, Act.NEGATED) and not part.action:
            return await self._take_back(part)
        for reading in (self._as_answer, self._as_amendment, self._as_repeat, self._as_consent):
            if request := await reading(part):
                return self.requests.append(request)
        if part.action:
            earlier = self.pending if self.pending and self.pending.name == part.action else None
            request = await self._filled(earlier or Action(part.action, {}), part.text)
            confirmed = [each.action for each in self.requests if each.is_confirmed]
            if not any(
                each.name == part.action and request.action.args.items() <= each.args.items()
                for each in confirmed
            ):
                self.requests.append(
                    replace(request, action=replace(request.action, rival=part.rival))
                )
        return None

    async def _confirms(self, part: Part, pending: Action) -> bool:
        """ "Yes", or "yes, cancel it", and no other value."""
        if pending.rival or missing(self._moves.all[pending.name], pending.args):
            return False
        opening, *rest = clauses_of(part.text, verbatim=True) or [""]
        is_restated = rest and part.act is not Act.NEGATED and part.candidates[0][0] == pending.name
        if not (part.act is Act.YES or (is_restated and await self._act_of(opening) is Act.YES)):
            return False
        is_plain = not await self._arguments_in(pending, part.text)
        return is_plain or (await self._filled(pending, part.text)).action == pending

    async def _take_back(self, part: Part) -> None:
        """A refusal that names nothing else is of the request before it."""
        latest = self.requests[-1].action if self.requests else self.pending
        if latest is None:
            return
        is_about_it = part.act is Act.NO or not self.requests
        if is_about_it and not await self._arguments_in(latest, part.text):
            self.is_withdrawn = True
            if self.requests:
                self.requests.pop()
            elif not self._context.trigger.text.removeprefix(part.text).strip():
                self.pending = None  # otherwise what follows may yet correct it

    async def _as_answer(self, part: Part) -> Request | None:
        pending = self.pending
        if pending is None or (part.act in NOT_ANSWERS and part.action != pending.name):
            return None
        if pending.rival:
            return await self._as_choice(part, pending)
        if self._is_another(part, pending):
            return None
        slots = missing(self._moves.all[pending.name], pending.args)
        request = await self._filled(pending, part.text, slots[0].name if slots else None)
        is_news = request.action != pending or request.ambiguous
        is_attempt = part.act is Act.YES or (request.names_unknown and part.act is Act.FRAGMENT)
        if not (is_news or is_attempt or part.action == pending.name):
            return None
        self.pending = None
        return request

    async def _as_choice(self, part: Part, pending: Action) -> Request | None:
        """After "which do you mean?", the arguments are in the turn before."""
        name, score = part.candidates[0]
        if name not in (pending.name, pending.rival) or score < LEAST_CHOICE:
            return Request(pending) if part.act is Act.YES else None
        self.pending = None
        earlier = await self._filled(Action(name, {}), self._heard)
        return await self._filled(earlier.action, part.text)

    async def _as_amendment(self, part: Part) -> Request | None:
        is_correction = part.act is Act.AMEND or (self.is_withdrawn and part.act is Act.FRAGMENT)
        if not is_correction:
            return None
        if self.requests:
            earlier, sent = self.requests[-1].action, 0
        elif self._last and self._turns_since_last < AMENDABLE_TURNS:
            earlier, sent = replace(self._last.action, amends=self._last.id), self._sent_times
        else:
            return None
        if self._is_another(part, earlier):
            request = await self._filled(Action(str(part.action), {}, earlier.amends), part.text)
        else:
            request = await self._filled(earlier, part.text, alone=True)
            if request.action == earlier and not request.ambiguous:
                # Without a count among its arguments, "make that two" asks for one more.
                if request.times <= max(1, sent):
                    return None
                request = Request(replace(earlier, amends=None), request.times - sent)
        del self.requests[-1:]
        return request

    async def _as_repeat(self, part: Part) -> Request | None:
        """ "Another one", "the same upstairs", or just "and the bedroom"."""
        if self.requests:
            earlier, is_recent = self.requests[-1].action, True
        elif self._last:
            earlier, is_recent = replace(self._last.action, amends=None), not self._turns_since_last
        else:
            return None
        values = [
            v for slot in slots_of(self._moves.all[earlier.name].conceivable) for v in slot.values
        ]
        names_a_thing = bool(await asyncio.to_thread(find, part.text, values))
        if part.act is Act.FRAGMENT:
            repeats = (
                is_recent and names_a_thing and part.action in (None, earlier.name, part.rival)
            )
        elif part.act is not Act.AGAIN or part.act_chance < LEAST_AGAIN:
            repeats = False
        else:  # after "tell me a joke", another one is a joke
            is_about_it = is_recent or await self._act_of(self._heard) is not Act.REQUEST
            repeats = names_a_thing or (is_about_it and not self._is_another(part, earlier))
        return await self._filled(earlier, part.text, alone=True) if repeats else None

    async def _as_consent(self, part: Part) -> Request | None:
        """ "Yes, please", to an offer of the character's own."""
        if part.act is not Act.YES or not self._said or self.requests:
            return None
        for offer in reversed(sentences_of(self._said)[-OFFER_SENTENCES:]):
            acts = await self._interpreter.character_acts(offer, self._ticket)
            if acts[CharacterAct.OFFER] < LEAST_OFFER:
                continue
            # An offer is not worded as a request, so only its topic counts.
            for each in await self._interpreter.parts(offer, self._moves, self._ticket):
                name, score = each.candidates[0]
                if score >= LEAST_OFFER:
                    return await self._filled(Action(name, {}), offer)
        return None

    def _is_another(self, part: Part, action: Action) -> bool:
        """Whether it plainly asks for a different action."""
        is_plain = part.is_sure or part.act is Act.REQUEST
        return part.action not in (None, action.name) and is_plain and part.act is not Act.FRAGMENT

    async def _arguments_in(self, action: Action, text: str) -> set[str]:
        move, language = self._moves.all[action.name], self._context.language
        return await asyncio.to_thread(arguments_in, move, text, language, date.today())

    async def _act_of(self, text: str) -> Act | None:
        parts = await self._interpreter.parts(text, self._moves, self._ticket)
        return parts[-1].act if parts else None

    async def _filled(
        self, earlier: Action, text: str, asked: str | None = None, *, alone: bool = False
    ) -> Request:
        """`alone` lets a number without a thing after it count the action."""
        move, context = self._moves.all[earlier.name], self._context
        # "It" is what this turn has named, or else the exchange before.
        opening = context.trigger.text.partition(text)[0] if text in context.trigger.text else ""
        is_named = opening and await self._arguments_in(earlier, opening)
        filling = await self._filler.fill(
            move,
            text,
            self._ticket,
            state=context.character.visible(context.state),
            language=context.language,
            today=date.today(),
            earlier=earlier.args,
            asked=asked,
            before=opening if is_named else f"{self._heard}\n{self._said}".strip(),
        )
        # What the caller tried to change must not go out with its old value.
        doubted = {name.partition(".")[0] for name in (*filling.unknown, *filling.ambiguous)}
        kept = {name: value for name, value in earlier.args.items() if name not in doubted}
        return Request(
            replace(earlier, args=merge_patch(kept, filling.args)),
            await asyncio.to_thread(times_asked, move, text, context.language, alone=alone),
            names_unknown=bool(filling.unknown),
            ambiguous=filling.ambiguous,
        )
