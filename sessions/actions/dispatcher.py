"""Checks and sends a call's actions, takes their results, and keeps the state true to both."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from agent.characters.rules.moves import Action, Obstacle
from agent.characters.state.effects import Changes, applied, changes_between, changes_by, reverted
from agent.characters.state.values import as_text
from agent.conversation.records import Answer, Record, Records, Status
from agent.conversation.reversals import obstacle_to_reversing, refunded
from agent.errors import NamedError
from sessions.actions.pending import PendingAction, new_action_id
from sessions.actions.waits import AnswerWaits
from sessions.conversation.characters import Character, Characters
from sessions.conversation.game_state import GameState, State
from sessions.conversation.memory import PlayerMemory
from sessions.protocol import events
from sessions.protocol.commands import ActionResult
from sessions.protocol.outbox import Outbox
from sessions.settings import TurnSettings

MAX_CHECKS = 3  # against a state that changes on every frame
MAX_FORGOTTEN = 100
MAX_OBSERVED_CHARS = 2000  # of one action, since the records are stored with each turn


class Dispatcher:
    def __init__(
        self,
        game: GameState,
        characters: Characters,
        memory: PlayerMemory | None,
        outbox: Outbox,
        turns: TurnSettings,
    ) -> None:
        self.waits = AnswerWaits(turns)
        # Of a conversation that a save file replaced: whether each has had its result.
        self.forgotten: dict[str, bool] = {}
        self._game, self._characters, self._memory, self._outbox = game, characters, memory, outbox
        self._before_last: tuple[str, State] = ("", {})  # the last one sent, and the state then
        # After a resume, a result may come again, and must not pass for that of its undo.
        self._may_repeat: dict[str, str] = {}  # by id, the turn that was the last then
        game.on_games_change = self._hear_change

    @property
    def records(self) -> Records:
        return self._characters.records

    def pending(self, record: Record) -> PendingAction:
        character = self._characters.members.get(record.character, self._characters.addressed)
        undoes = record.id if record.status is Status.UNDONE else None
        times = self.records.times_sent(record.character, record.action.name, record.id)
        return PendingAction(replace(record.action, undoes=undoes), character, record.id, times)

    def note(
        self, character: Character, planned: list[PendingAction], refused: Iterable[Action]
    ) -> None:
        """What a reply was asked for, as it begins."""
        turn, records = character.history.last_turn, self.records
        for each in planned:
            if self._may_repeat.get(each.id, turn) != turn:
                del self._may_repeat[each.id]
        for action in (each for each in refused if not each.undoes):
            records = records.add(
                Record(new_action_id(), action, character.name, turn, Status.FAILED)
            )
        for each in planned:
            records = records.add(Record(each.id, each.action, character.name, turn))
        self._characters.records = records

    def drop(self, unsent: Iterable[PendingAction]) -> None:
        for each in unsent:
            self._characters.records = self.records.drop(each.id)

    async def allows(self, pending: PendingAction) -> bool:
        """Once what the earlier actions did is known. It starts again if the state moves on."""
        await self.wait_for_earlier(pending)
        for _ in range(MAX_CHECKS):
            state, records = self._game.state, self.records
            await asyncio.to_thread(self._check, pending, state, records)
            if state is self._game.state and records is self.records:
                break
        pending.checked_at = self._game.version
        return pending.obstacle is None

    async def wait_for_earlier(self, later: PendingAction) -> None:
        keys = later.definition.keys_read(self._game.state)
        for earlier in filter(None, map(self.records.get, self.waits.open)):
            is_reversed = earlier.id == later.action.reverses
            if is_reversed or not await self._is_known(earlier, later, keys):
                await self.waits.wait(earlier.id, is_needed=is_reversed or bool(keys))

    def send(self, pending: PendingAction, reply_id: str) -> None:
        action, name = pending.action, pending.character.name
        earlier = self.records.get(action.amends)
        self.forgotten.pop(pending.id, None)
        if action.undoes:
            self._outbox.put(
                events.ActionUndone(pending.id, reply_id, action.name, action.args, name)
            )
            self._commit(self.records.undo(pending.id, pending.character.history.last_turn))
        else:
            needs_result = pending.definition.needs_result
            told = (action.name, action.args, pending.checked_at, needs_result, action.amends)
            amended = earlier.action.args if earlier else None
            self._outbox.put(events.ActionSent(pending.id, reply_id, *told, amended, name))
            self._commit(
                self.records.send(pending.id, action, () if needs_result else pending.changes)
            )
        before = reverted(self._game.state, earlier.observed) if earlier else self._game.state
        self._before_last = ("" if action.undoes else pending.id, before)
        self.waits.expect(pending.id, _kind_of(action))

    async def take_result(self, result: ActionResult) -> PendingAction | None:
        """What it answers. None for a repeat, or if a save file has replaced that action."""
        if result.id in self.forgotten:
            if not self.forgotten[result.id]:
                self._game.patched(result.patch or {})
                self.forgotten[result.id] = True
                self._commit(self.records, result)
            return None
        if (record := self.records.get(result.id)) is None:
            raise NamedError("unknown_action", f"No recent action has the id {result.id!r}.")
        answer = Answer(result.ok, _digest(result.result), _digest(result.patch))
        if result.id in self._may_repeat and record.answer and answer.repeats(record.answer):
            del self._may_repeat[result.id]
            return None
        sent = self.pending(record)
        changes = await self._awaited_changes(sent, result) if not record.answer else ()
        self._game.patched(result.patch or {})  # one that is too large may be sent again, smaller
        if (records := self.records.take_answer(result.id, answer, changes)) is self.records:
            return None
        self._commit(records, result)
        self.waits.hear_result(result.id, _kind_of(sent.action))
        return sent

    def expire(self, sent: PendingAction) -> None:
        self._commit(self.records.expire(sent.id))

    def forget(self) -> None:
        """Before a save file replaces the records."""
        self.forgotten |= {each.id: each.answer is not None for each in self.records}
        self.forgotten = dict(list(self.forgotten.items())[-MAX_FORGOTTEN:])

    def resume(self, forgotten: dict[str, bool]) -> None:
        """An answer may have been lost with the connection."""
        self.forgotten = dict(forgotten)
        sent = [each for each in self.records if each.status is not Status.WAITING]
        self.waits.answered |= {each.action.name for each in sent if each.answer}
        self._characters.records = Records(tuple(sent))
        self._may_repeat = {
            e.id: self.pending(e).character.history.last_turn for e in sent if e.answer
        }
        for each in sent:
            is_undo_open = each.status is Status.UNDONE and not each.undo_answer
            if is_undo_open or each.status is Status.SENT:
                self.waits.expect(each.id, _kind_of(self.pending(each).action))

    def _check(self, pending: PendingAction, state: State, records: Records) -> None:
        """Off the event loop."""
        action, rules = pending.action, pending.character.rules
        earlier = records.get(action.reverses)
        pending.changes, pending.error, pending.needs_refund = (), None, False
        try:
            pending.obstacle = obstacle_to_reversing(action, records, rules, state)
            if pending.obstacle or action.undoes:
                return
            # The server reverses its own part of a corrected action as it sends the correction.
            own = reverted(state, earlier.changes) if earlier else state
            pending.obstacle = rules.obstacle(action, own)
            if not pending.obstacle:
                pending.changes = self._changes(pending, own)
            elif earlier and earlier.observed and pending.definition.undo:
                pending.needs_refund = not rules.obstacle(action, refunded(state, [earlier]))
        except NamedError as error:  # or too costly to check
            pending.obstacle = Obstacle()
            pending.error = error if error.code == "set_failed" else None

    def _changes(self, pending: PendingAction, state: State) -> Changes:
        try:
            if changes := changes_by(pending.definition.set, pending.action.args, state):
                self._game.check_room(applied(state, changes))
        except ValueError as error:
            raise NamedError(
                "set_failed", f"In the set of {pending.action.name}, {error}."
            ) from None
        return changes

    async def _awaited_changes(self, sent: PendingAction, result: ActionResult) -> Changes:
        try:
            if result.ok and sent.definition.needs_result and sent.definition.set:
                return await asyncio.to_thread(self._changes, sent, self._game.state)
        except NamedError as error:
            self._outbox.put(events.Error.of(error, result.ref))
        return ()

    async def _is_known(self, earlier: Record, later: PendingAction, keys: frozenset[str]) -> bool:
        """Whether a `set` tells all, in a game that has never answered an action."""
        own_keys = later.character.rules.character.keys_set
        if self.waits.answered or earlier.action.amends or not (earlier.effect and keys & own_keys):
            return False
        # The game may yet refuse it, so what it brought in is not spent.
        without, state = reverted(self._game.state, earlier.effect), self._game.state
        probes = [PendingAction(later.action, later.character) for _ in range(2)]
        for probe, each in zip(probes, (without, state), strict=True):
            await asyncio.to_thread(self._check, probe, each, self.records)
        return not probes[0].obstacle or bool(probes[1].obstacle)

    def _commit(self, records: Records, result: ActionResult | None = None) -> None:
        """The state and the memories follow the records."""
        before, state = {each.id: each for each in self.records}, self._game.state
        moved = [(before[new.id], new) for new in records if new != before[new.id]]
        for old, new in moved:
            state = reverted(state, old.effect) if old.effect != new.effect else state
        for old, new in moved:
            state = applied(state, new.effect) if old.effect != new.effect else state
            if self._memory and old.stands != new.stands:
                self._memory.keep_deed(self.pending(new).character, new)
        self._characters.records = records
        try:
            self._game.change_own(state, result.patch if result else None)
        except NamedError as error:
            self._outbox.put(events.Error.of(error, result.ref if result else None))

    def _hear_change(self, before: State) -> None:
        if not (unanswered := self.waits.open):
            return
        state, members = self._game.state, self._characters.members.values()
        actions = (action for each in members for action in each.rules.character.actions.values())
        keys = {key for action in actions for key in action.keys_read(state)}
        self.waits.hear_change({key for key in keys if before.get(key) != state.get(key)})
        last, then = self._before_last
        if last in unanswered:
            old, new = ({key: each.get(key) for key in keys} for each in (then, state))
            if len(str(observed := tuple(changes_between(old, new)))) <= MAX_OBSERVED_CHARS:
                self._characters.records = self.records.observe(last, observed)


def _kind_of(action: Action) -> str:
    """A game may answer an action in one way, and its undoing in another."""
    return f"undo {action.name}" if action.undoes else action.name


def _digest(value: Any) -> str:
    return "" if value is None else hashlib.sha256(as_text(value).encode()).hexdigest()[:12]
