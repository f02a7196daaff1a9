"""The second judge: what of the reader's answers stands, by the encoder and the evidence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from agent.characters.rules import Move, Moves
from agent.characters.scripted import spoken
from agent.conversation.context import Context
from agent.conversation.history import ActionCall
from agent.deciding import corrections, reader_prompt
from agent.deciding.evidence import Evidence, is_brief
from agent.deciding.plan import Call, Kind, Request
from agent.deciding.ranking import shortlist
from agent.deciding.reader import Reader
from agent.deciding.review import missing
from agent.deciding.slots import flat, slots_of
from agent.deciding.values.mentions import find, folded_words, found_in
from agent.text.clauses import ends_question

# Scores of the encoder.
NEAR = 0.6  # a turn this like an action's examples may ask for it, whatever kind it seems
FAR = 0.4  # one less like them does not, unless it goes on with what was said
AHEAD = 0.1  # by this much, the encoder's choice of two like actions beats the reader's


def needs_restating(kind: Kind, context: Context, moves: Moves) -> bool:
    """A turn that is brief, or mostly values, is clear, unless it may accept an offer."""
    if context.pending or kind not in (Kind.REQUEST, Kind.CORRECTION, Kind.REMARK):
        return False
    named = set(map(str, named_values(context.trigger.text, moves.all.values())))
    words = folded_words(context.trigger.text)
    if named and (is_brief(context) or 2 * len(found_in(words, " ".join(named))) >= len(words)):
        return False
    return context.question is not None or not (kind is Kind.REMARK or is_brief(context))


class Judge:
    """Of one turn."""

    def __init__(
        self,
        reader: Reader,
        evidence: Evidence,
        context: Context,
        moves: Moves,
        scores: dict[str, float],
    ) -> None:
        self.remarks: list[str] = []  # for the trace
        self._reader, self._evidence, self._context = reader, evidence, context
        self._moves, self._scores = moves, scores
        self._shown = shortlist(context, moves, scores)

    async def requests(self, kind: Kind) -> list[Request]:
        context = self._context
        is_named = kind is Kind.UNDO and named_values(context.trigger.text, self._shown)
        if is_named and not corrections.named_calls(context):  # "forget that, give me the axe"
            kind = Kind.REQUEST
        is_fresh = not (self._done or context.pending or context.last_answer.refused)
        if kind is Kind.CORRECTION and is_fresh:  # there is nothing to correct
            kind = Kind.REMARK
        among = [move for move in self._shown if self._may_ask_for(kind, move)]
        requests = await self._read(among) if among else []
        if overlooked := await self._overlooked(requests, among, kind):
            self.remarks.append(f"Read again, with {overlooked.name}.")
            names = {overlooked.name, *(each.action.name for each in requests)}
            requests = await self._read([move for move in among if move.name in names], must=True)
        elif requests and (rivals := self._rivals(requests, among)):
            self.remarks.append(f"Read again, for {', '.join(move.name for move in rivals)}.")
            is_near = all(self._scores[move.name] >= NEAR for move in rivals)
            is_far = self._scores[requests[0].action.name] < FAR
            must = is_near and (is_far or not self._lacks(requests[0]))
            again = await self._read(rivals, must=must)
            requests = again if again and not any(map(self._lacks, again)) else requests
        if not context.trigger.must_act:
            requests = [each for each in requests if await self._is_asked_for(each, kind)]
        if kind is Kind.UNDO and not requests:
            return corrections.undoing(context)
        if kind is Kind.CORRECTION:
            requests = corrections.amending(requests, context)
        return [self._going_on(request) for request in requests]

    def _may_ask_for(self, kind: Kind, move: Move) -> bool:
        context, definition = self._context, move.definition
        is_near = self._scores[move.name] >= NEAR
        if context.trigger.must_act or kind is Kind.CORRECTION:
            return True
        if kind is Kind.REQUEST:
            return self._reader.order != "" or definition.lookup
        if kind is Kind.EVENT:  # only a description can say that an event calls for it
            return not (definition.lookup or definition.examples)
        if kind in (Kind.REFUSAL, Kind.RETRACTED, Kind.CONDITIONAL):
            return False
        if kind is Kind.UNDO:  # "cancel booking 12" may be an action of its own
            return is_near and all(call.action.name != move.name for call in self._done)
        if context.pending and context.pending.name == move.name:  # an answer is any kind
            is_aside = kind is Kind.QUESTION and "?" in context.trigger.text
            return definition.lookup or (bool(missing(move, context.pending.args)) and not is_aside)
        if kind is Kind.QUESTION:
            return definition.lookup or (is_near and any(map(ends_question, definition.examples)))
        if kind is Kind.LATER:
            kinds = {slot.kind for slot in slots_of(move.conceivable)}
            is_timed = any(slot.unit for slot in slots_of(move.conceivable))
            return (
                definition.lookup or is_timed or bool(kinds & {"date", "time", "date-time", "text"})
            )
        return is_near or not definition.examples

    async def _read(self, among: Sequence[Move], *, must: bool = False) -> list[Request]:
        written = await self._reader.calls(self._shown, among, must=must)
        written = [each for call in written for each in _apart(call, self._moves.all[call.name])]
        calls = [call for at, call in enumerate(written) if call not in written[:at]]
        requests: list[Request] = []
        for call in calls:
            others = [each for each in calls if each is not call]
            request = await self._evidence.request(call, self._moves.all[call.name], others)
            is_surplus = requests and not request.unknown and self._lacks(request)
            if not is_surplus and all(request.action != each.action for each in requests):
                requests.append(request)
        return requests

    async def _overlooked(
        self, requests: list[Request], among: Sequence[Move], kind: Kind
    ) -> Move | None:
        """The nearest action, if the reader wrote none for a wish that it grants."""
        reader, chosen = self._reader, {each.action.name for each in requests}
        others = (move for move in among if move.name not in chosen)
        nearest = max(others, key=lambda move: self._scores[move.name], default=None)
        if not nearest or (nearest.definition.examples and self._scores[nearest.name] < FAR):
            return None
        is_wanted = kind is Kind.REQUEST or (kind is Kind.QUESTION and nearest.definition.lookup)
        wish = reader.wish or ("" if requests else reader.order or self._context.trigger.text)
        return nearest if is_wanted and wish and await reader.grants(nearest, wish) else None

    def _rivals(self, requests: list[Request], among: Sequence[Move]) -> list[Move]:
        """The actions to choose among, if the encoder doubts the reader's first choice."""
        first, scores = requests[0], self._scores
        chosen, pending = self._moves.all[first.action.name], self._context.pending
        if len({each.action.name for each in requests}) > 1 or (
            pending and pending.name == chosen.name
        ):
            return []
        others = [move for move in among if move is not chosen]
        last = {call.action.name for call in self._done}
        if is_brief(self._context) and scores[chosen.name] < FAR and chosen.name not in last:
            # The words are like another action, or else can only go on with the last.
            like = [move for move in others if scores[move.name] >= NEAR]
            return like or [move for move in others if move.name in last]
        lead = {move.name: scores[move.name] - scores[chosen.name] for move in others}
        ahead = [m for m in others if lead[m.name] >= AHEAD and scores[m.name] >= NEAR]
        if self._lacks(first):
            easier = (m for m in others if lead[m.name] > -AHEAD and _needs(m) <= _needs(chosen))
            return ahead or ([] if first.action.args else list(easier))
        is_unnamed = self._is_unnamed(chosen)
        return [m for m in ahead if _needs(m) == _needs(chosen) or (is_unnamed and not _needs(m))]

    async def _is_asked_for(self, request: Request, kind: Kind) -> bool:
        action, context = request.action, self._context
        move, lacks = self._moves.all[action.name], self._lacks(request)
        if move.definition.lookup or (context.pending and context.pending.name == action.name):
            return True
        if _is_reverse(self._reader.order or context.trigger.text, action.name):
            self.remarks.append(f"The words ask for the reverse of {action.name}.")
            return False
        if kind is Kind.REMARK and lacks:  # a question about it would take over the talk
            return False
        if request.unknown:  # it is only refused
            return True
        may_lean = is_brief(context) or kind is Kind.CORRECTION
        last = (*(call.action for call in self._done), *context.last_answer.refused)
        goes_on = may_lean and not lacks and any(each.name == action.name for each in last)
        # A number, a text or a second value is evidence, and makes the words unlike any example.
        slots = list(slots_of(move.conceivable))
        given = [slot for slot in slots if slot.name in flat(action.args, slots)]
        is_borne_out = goes_on or len(given) > 1 or any(slot.kind != "enum" for slot in given)
        is_borne_out = is_borne_out or (
            kind is Kind.REQUEST and await self._evidence.is_bare(action)
        )
        if move.definition.examples and self._scores[action.name] < FAR and not is_borne_out:
            self.remarks.append(f"The words are too far from {action.name}.")
            return False
        order, is_near = self._reader.order, self._scores[action.name] >= NEAR
        is_offered = self._is_unnamed(move) and named_values(context.last_answer.speech, [move])
        if order and is_offered and not (is_near or goes_on):  # both action and value are guesses
            return await self._reader.grants(move, order)
        return True

    def _going_on(self, request: Request) -> Request:
        """With a request that was asked about. All of the reader's answers must make a yes."""
        action, pending = request.action, self._context.pending
        if not (pending and pending.name == action.name and not action.undoes):
            return request
        agrees = self._reader.has_consent and pending.args | action.args == pending.args
        action = pending if agrees else replace(action, amends=action.amends or pending.amends)
        return replace(request, action=action, is_confirmed=agrees)

    def _lacks(self, request: Request) -> bool:
        return bool(missing(self._moves.all[request.action.name], request.action.args))

    def _is_unnamed(self, move: Move) -> bool:
        """It takes only listed values, and the words have none of them."""
        kinds = {slot.kind for slot in slots_of(move.conceivable)}
        return kinds == {"enum"} and not named_values(self._context.trigger.text, [move])

    @property
    def _done(self) -> list[ActionCall]:
        return corrections.latest(reader_prompt.recent(self._context))


def _is_reverse(text: str, name: str) -> bool:
    """Both the model and the encoder take "lock" for "unlock", and "equip" for "unequip"."""
    said, own = set(folded_words(text)), set(folded_words(name))
    return any({f"un{word}", word.removeprefix("un")} & (said - own) for word in own - said)


def named_values(text: str, moves: Iterable[Move]) -> list[Any]:
    values = [v for move in moves for slot in slots_of(move.conceivable) for v in slot.values]
    return [each.value for each in find(text, values)]


def _apart(call: Call, move: Move) -> list[Call]:
    """A model may write "stew and bread" for one value."""
    for slot in (each for each in slots_of(move.conceivable) if not each.is_list):
        found = find(spoken(call.values.get(slot.name)), slot.values)
        values = {each.start: each.value for each in found if not each.partial}
        if len(values) > 1:
            return [Call(call.name, call.values | {slot.name: each}) for each in values.values()]
    return [call]


def _needs(move: Move) -> set[str]:
    return {slot.name for slot in slots_of(move.conceivable) if slot.required}
