"""Who is there, whom a turn is for, and what the others hear of it."""

from __future__ import annotations

import asyncio
from typing import Any

from agent.characters.lines.script import spoken_action
from agent.characters.state.jsonpath import StateQueries
from agent.conversation.context import Context, Trigger
from agent.conversation.history import ActionCall, CallerTurn, CharacterTurn, Entry, Overheard
from agent.deciding.decider import Decider
from agent.deciding.plan import Kind, Label
from agent.deciding.requests import asked_for
from agent.errors import NamedError, named
from agent.scenes.address import namings
from agent.scenes.floor import who_answers
from sessions.conversation.characters import Character, Characters
from sessions.conversation.game_state import GameState
from sessions.conversation.user_turn import UserTurn

Present = tuple[Character, ...]


def absent(character: Character) -> NamedError:
    return NamedError("character_absent", f"{character.label} is not present in this state.")


class Scene:
    """Without `scene: true` only `present` counts, and nobody overhears."""

    def __init__(self, characters: Characters, game: GameState, decider: Decider) -> None:
        self.characters = characters
        self._game, self._decider = game, decider
        everyone = tuple(characters.members.values())
        self._present: tuple[dict[str, Any] | None, Present] = (None, everyone)

    @property
    def last_present(self) -> Present:
        return self._present[1]

    async def present(self) -> Present:
        state, members = self._game.state, self.characters.members.values()

        def test() -> Present:
            queries = StateQueries(state)
            tests = ((each, each.rules.character.present) for each in members)
            return tuple(each for each, test in tests if not test or queries.holds(test))

        if self._present[0] is not state and any(c.rules.character.present for c in members):
            self._present = (state, await asyncio.to_thread(test))
        return self.last_present

    def others(self, character: Character, present: Present) -> Present:
        return tuple(each for each in present if each is not character and self.characters.is_scene)

    async def called(self, partial: str, floor: Character) -> Character:
        """A quick guess at who will answer, from the first words."""
        names = {each: each.rules.character.names for each in self.others(floor, self.last_present)}
        found = await asyncio.to_thread(namings, partial, names) if names and partial else []
        return found[0].who if found and found[0].is_plain else floor

    def context(
        self, character: Character, trigger: Trigger, language: str, without: tuple[Entry, ...]
    ) -> Context:
        present, game = self.last_present, self._game
        everyone = (
            each for each in self.characters.members.values() if each in (character, *present)
        )
        cast = tuple((each.label, each.rules) for each in everyone)
        history, has_company = character.history.without(without), self.others(character, present)
        return Context(
            character.rules,
            history,
            game.state,
            trigger,
            language,
            game.baseline,
            cast=cast if has_company else (),
            name=character.name,
            records=self.characters.records,
            told=self.characters.told,
            zone=self.characters.zone,
        )

    async def direct(self, turn: UserTurn, text: str, language: str) -> None:
        """Sets who answers the turn and who hears it. Raises `NamedError` if nobody does."""
        turn.present = present = await self.present()
        if self.characters.is_scene and present:
            floor = who_answers(present, self.characters.addressed, (), ())
            if turn.directed != (basis := (text, floor, present, floor.history.entries)):
                try:
                    await self._read(turn, turn.entry(text), floor, language)
                except Exception as error:
                    raise named(error, "chat model") from None
                turn.directed = basis
        if turn.character not in present:
            raise absent(turn.character)

    async def _read(
        self, turn: UserTurn, entry: CallerTurn, floor: Character, language: str
    ) -> None:
        """One reading says who is called and what is asked for, and serves the reply too."""
        names = {each: each.rules.character.names for each in turn.present}
        found = await asyncio.to_thread(namings, entry.text, names)
        called = [each.who for each in found[:1] if each.is_plain]
        set_off = [each.who for each in found if each.is_called]
        heard = {each.heard: each.who for each in found if each.is_called is None and not set_off}
        floor = who_answers(turn.present, floor, set_off, ())
        context = self.context(floor, Trigger(entry, may_act=True), language, turn.continues)
        definitions = [each.rules.character for each in turn.present]
        is_needed = heard or any(each.actions or each.topics for each in definitions)
        reading = await self._decider.read(context, turn.ticket, list(heard)) if is_needed else None
        label = (reading and reading.label) or Label(Kind.REMARK)
        floor = heard.get(label.to or "", floor)  # less sure than a name that opens the turn
        calls = label.calls if label.kind is Kind.LATER else asked_for(label)
        able = [
            each
            for call in calls
            for each in (floor, *turn.present)
            if call.name in each.rules.character.actions
        ]
        # "Rupert, you are under arrest" is an order to whoever can arrest.
        values = {str(value) for call in calls for value in call.values.values() if able}
        called = [each for each in called if values.isdisjoint(names[each])]
        turn.character = who_answers(turn.present, floor, called, able)
        turn.why = (
            "The turn opens with their name." if called
            else "They can carry out the order." if turn.character is not floor
            else "The turn calls them by name." if set_off or label.to in heard
            else "Nobody was called, and they were selected or spoke last."
        )  # fmt: skip
        turn.reading = (turn.character.history.entries, reading) if reading else None

    def overheard(self, entry: Entry, of: Character) -> Entry | None:
        """An entry of one character's history, as the others know it."""
        if isinstance(entry, CallerTurn):
            return Overheard(
                None, entry.text, of.label, id=entry.id, label=entry.label, shown=entry.shown
            )
        if isinstance(entry, CharacterTurn):
            return Overheard(of.label, entry.speech) if entry.speech else None
        if isinstance(entry, ActionCall):
            deed = ("took back " if entry.action.undoes else "") + spoken_action(entry.action)
            is_seen = not of.rules.character.actions[entry.action.name].lookup
            return Overheard(of.label, deed, is_deed=True) if is_seen else None
        return entry if entry.kind == "event" else None

    def record(self, entry: Entry, of: Character, present: Present) -> None:
        of.history.add(entry)
        if (others := self.others(of, present)) and (heard := self.overheard(entry, of)):
            for other in others:
                other.history.add(heard)
