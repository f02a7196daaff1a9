"""The life of one reply, as a pure state machine: events and the time in, effects out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from agent.replies.reply import Clause
from sessions.actions.pending import PendingAction
from sessions.protocol.events import Status
from sessions.replying.playback import Playback


class State(Enum):
    DRAFTED = auto()  # being made for a turn that may still go on
    COMMITTED = auto()  # wanted, and being made
    HOLDING = auto()  # its action waits for the caller's silence, and for the check
    SPEAKING = auto()  # from here on the client knows of it
    PAUSED = auto()  # the caller may be interrupting
    AWAITING_RESULT = auto()  # over for the client, but nothing may follow it yet
    DONE = auto()


@dataclass(frozen=True)
class Started:
    pass


@dataclass(frozen=True)
class Acted:
    action: PendingAction


@dataclass(frozen=True)
class Refused:
    action: PendingAction


@dataclass(frozen=True)
class Paused:
    pass


@dataclass(frozen=True)
class Resumed:
    pass


@dataclass(frozen=True)
class Ended:
    status: Status
    heard: str


@dataclass(frozen=True)
class Withdrawn:
    """It ends with no word to the client or the history."""

    remake: bool  # its action failed the check


Effect = Started | Acted | Refused | Paused | Resumed | Ended | Withdrawn


class ReplyMachine:
    def __init__(self) -> None:
        self.state = State.DRAFTED
        self.playback = Playback()
        self.unsent: list[PendingAction] = []
        self.awaited: PendingAction | None = None  # sent, and its result has not come
        self._paused_in = State.DONE
        self._is_ready = self._is_settled = False

    @classmethod
    def awaiting(cls, action: PendingAction) -> ReplyMachine:
        """For a call that is resumed."""
        machine = cls()
        machine.state, machine.awaited = State.AWAITING_RESULT, action
        return machine

    @property
    def is_running(self) -> bool:
        return self.state not in (State.DRAFTED, State.AWAITING_RESULT, State.DONE)

    @property
    def is_speaking(self) -> bool:
        """Or paused after it began to."""
        return (self._paused_in if self.state is State.PAUSED else self.state) is State.SPEAKING

    @property
    def may_start(self) -> bool:
        if self.state is State.HOLDING:
            return self._is_settled
        return self.state is State.COMMITTED and self._is_ready

    @property
    def may_act(self) -> bool:
        return self.state is State.SPEAKING and bool(self.unsent) and not self.awaited

    def heard(self, now: float) -> str:
        return self.playback.text_until(self.playback.heard_ms(now))

    def commit(self) -> list[Effect]:
        return self._go_on(State.COMMITTED) if self.state is State.DRAFTED else []

    def settle(self) -> list[Effect]:
        """The caller has been silent for long enough that an action may be sent."""
        self._is_settled = True
        return []

    def ready(self, actions: Sequence[PendingAction]) -> list[Effect]:
        """It has been decided, and its first clause is there."""
        if not self._is_ready:
            self._is_ready, self.unsent = True, list(actions)
        return self._go_on(self.state)

    def start(self, *, allowed: bool = True, is_worded: bool = True) -> list[Effect]:
        """`allowed` is whether its first action passed the check against the latest state.

        A reply that `is_worded` already tells of that action, and is no use without it.
        """
        if not self.may_start:
            return []
        if is_worded and not allowed:
            return self.withdraw(remake=True)
        self.state = State.SPEAKING
        return [Started(), *self.act(allowed=allowed)]

    def act(self, *, allowed: bool = True) -> list[Effect]:
        """Send the next action, or pass over it."""
        if not self.may_act:
            return []
        action = self.unsent.pop(0)
        self.awaited = action if allowed and action.definition.needs_result else None
        return [Acted(action) if allowed else Refused(action)]

    def pause(self, now: float) -> list[Effect]:
        if not self.is_running or self.state is State.PAUSED:
            return []
        self._paused_in, self.state = self.state, State.PAUSED
        self.playback.pause(now)
        return [Paused()] if self.is_speaking else []

    def resume(self, now: float) -> list[Effect]:
        if self.state is not State.PAUSED:
            return []
        self._go_on(self._paused_in)
        self.playback.resume(now)
        return [Resumed()] if self.is_speaking else []

    def clause(self, clause: Clause) -> list[Effect]:
        if self.state is State.SPEAKING:
            self.playback.begin_clause(clause)
        return []

    def finish(self, *, failed: bool = False) -> list[Effect]:
        """All of it has had time to play. One that fails before it starts does nothing."""
        if not (self.state is State.SPEAKING or (failed and self.may_start)):
            return []
        return self._end("failed" if failed else "completed", self.playback.text)

    def interrupt(self, now: float) -> list[Effect]:
        return self._end("interrupted", self.heard(now)) if self.is_running else []

    def withdraw(self, *, remake: bool = False) -> list[Effect]:
        """Only what the client has not been told of can be taken back."""
        if self.is_speaking or self.state in (State.AWAITING_RESULT, State.DONE):
            return []
        self.state = State.DONE
        return [Withdrawn(remake)]

    def stop_awaiting(self) -> list[Effect]:
        """The result has come, or never will."""
        self.awaited = None
        return self._go_on(State.DONE) if self.state is State.AWAITING_RESULT else []

    def _go_on(self, state: State) -> list[Effect]:
        self.state = State.HOLDING if state is State.COMMITTED and self.unsent else state
        return []

    def _end(self, status: Status, heard: str) -> list[Effect]:
        opening: list[Effect] = [] if self.is_speaking else [Started()]
        self.state = State.AWAITING_RESULT if self.awaited else State.DONE
        return [*opening, Ended(status, heard)]
