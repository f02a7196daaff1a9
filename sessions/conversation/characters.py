"""The characters of one call, each with its own rules, history and voice."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from agent.audio.adaptation import Manner
from agent.characters.files.definition import CALLERS_OWN, CharacterDefinition
from agent.characters.files.library import LoadedAgent
from agent.characters.rules.hotwords import hotwords_for
from agent.characters.rules.moves import Rules
from agent.characters.rules.story import Told
from agent.conversation.history import Entry
from agent.conversation.records import Record, Records, Status
from agent.engines.base import Hints
from agent.errors import NamedError
from agent.stack import Stack
from sessions.conversation.history import History
from sessions.persistence.snapshot import MAX_SAVED_ENTRIES, Conversation, SavedCharacter
from sessions.protocol.commands import Start


@dataclass(frozen=True)
class Policy:
    """How a character takes part. Only a client that steers the conversation changes it."""

    answers: bool = True  # of its own accord, when a turn ends
    interruptible: bool = True
    acts: Literal["freely", "never", "always"] = "freely"
    is_silent: bool = False


@dataclass(eq=False)
class Character:
    name: str | None  # None for the agent itself
    rules: Rules
    voice: str  # an id, or one of CALLERS_OWN
    language: str | None
    cast: Manner | None = None  # how its voice is bent, unless one was named
    history: History = field(default_factory=History)
    greeted: bool = False
    head_state: dict[str, Any] | None = None  # in its prompts' heads, if those may be kept
    policy: Policy = Policy()
    called: tuple[str, ...] = ()  # that a caller may call, of itself and its scene
    _hotwords: tuple[Any, tuple[str, ...]] = (None, ())

    @property
    def label(self) -> str:
        return self.rules.character.label(self.name)

    def redefine(self, definition: CharacterDefinition) -> None:
        self.rules, self.language = Rules(definition), definition.language
        self._hotwords, self.head_state = (None, ()), None  # such instructions may be personal

    def hints(self, state: dict[str, Any], usual_language: str) -> Hints:
        if self._hotwords[0] is not state:
            definition, moves = self.rules.character, self.rules.cached(state)
            # Until this state's tests have run, off the event loop, every secret counts as locked.
            known = moves.known if moves else [s for s in definition.knowledge if not s.when]
            hotwords = (*self.called, *hotwords_for(definition, state, known))
            is_final = moves or len(known) == len(definition.knowledge)
            self._hotwords = (state if is_final else None, hotwords)
        return Hints(self.language, self._hotwords[1], usual_language)


class Characters:
    def __init__(
        self, loaded: LoadedAgent, start: Start, stack: Stack, cast: Mapping[str | None, Manner]
    ) -> None:
        self.members: dict[str | None, Character] = {}
        agent = loaded.agent
        # An inline agent or a call's own state may be personal, so neither is kept on disk.
        state = agent.first_state if loaded.name else None
        for name, part in agent.members.items():
            language = start.language or part.language or agent.language
            stack.asr.check_language(language)
            own = cast[name].voice if name in cast else str(part.voice or "match")
            voice = (None if self.members else start.voice) or own
            if voice not in CALLERS_OWN:
                stack.library.check(voice)
            manner = None if start.voice and not self.members else cast.get(name)
            self.members[name] = Character(
                name, Rules(part), voice, language, manner, head_state=state
            )
        name, part = next(iter(agent.members.items()))
        self.own_voice = (
            cast[name].voice if name in cast else str(part.voice or "match"),
            cast.get(name),
        )
        self.is_scene, self.zone = agent.scene, start.time_zone
        self.told: Told = {}
        self.records = Records()  # of their actions. Only the dispatcher changes them
        for each in self.members.values():
            heard = self.members.values() if agent.scene else [each] * bool(each.name)
            each.called = tuple(other.label for other in heard)
        self.is_selected = False  # by the game, so the floor stays until the caller has spoken
        self._first = self.addressed = next(iter(self.members.values()))

    @property
    def own_name(self) -> str | None:
        """Of the agent itself, if it speaks and has to be told from others."""
        return self._first.label if None in self.members and self.names else None

    @property
    def names(self) -> list[str]:
        return [name for name in self.members if name]

    def named(self, name: str | None) -> Character:
        """None is whoever is addressed at the start. The agent itself also goes by its name."""
        if None in self.members and name not in self.members and name == self._first.label:
            return self._first
        if name is not None and name not in self.members:
            names = ", ".join(self.names) or "none"
            raise NamedError("unknown_character", f"There is no {name!r}. The characters: {names}.")
        return self.members[name] if name else self._first

    def give_floor(self, character: Character, *, by_caller: bool) -> None:
        """In a scene, whoever spoke or was spoken to last answers a turn that names nobody."""
        if self.is_scene and (by_caller or not self.is_selected):
            self.addressed, self.is_selected, character.greeted = character, False, True

    def saved(self, unwritten: Mapping[Character, tuple[Entry, ...]]) -> Conversation:
        """`unwritten` is what a running reply has yet to add to a history."""
        characters = [
            SavedCharacter(
                name=each.name,
                history=(each.history.entries + unwritten.get(each, ()))[-MAX_SAVED_ENTRIES:],
                greeted=each.greeted,
            )
            for each in self.members.values()
        ]
        return Conversation(
            characters=characters,
            addressed=self.addressed.name,
            records=self.records.all,
            told=dict(self.told),
        )

    def restore(self, conversation: Conversation) -> None:
        """The agent may have changed since: what it no longer has is left out."""
        saved = {each.name: each for each in conversation.characters}
        for name, character in self.members.items():
            character.history.entries = saved[name].history if name in saved else ()
            character.greeted = name in saved and saved[name].greeted
        self.addressed = self.members.get(conversation.addressed, self._first)
        self.records, self.told = Records(conversation.records), conversation.told

    def load(self, save_file: Conversation) -> None:
        """A player can edit it, so nothing in it may ever be written to the state."""
        self.restore(save_file)
        self.records = Records(
            tuple(
                replace(each, changes=(), is_final=each.is_final or self._sets(each))
                for each in self.records
                if each.status is not Status.WAITING
            )
        )

    def _sets(self, record: Record) -> bool:
        character = self.members.get(record.character)
        action = character.rules.character.actions.get(record.action.name) if character else None
        return bool(action and action.set)
