"""The session's copy of the game's state."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agent.characters.rules.guard import Guard
from agent.characters.state.values import as_text, patch_between
from agent.conversation.state_view import baseline_for
from agent.errors import NamedError
from sessions.protocol.commands import Ref
from sessions.protocol.events import MAX_PATCH_BYTES, StatePatched
from sessions.protocol.outbox import Outbox
from sessions.settings import Limits

State = dict[str, Any]


class GameState:
    def __init__(self, state: State, limits: Limits, guard: Guard, outbox: Outbox) -> None:
        self.state = self.baseline = state
        self.version: Ref = 0
        # It is given the state as it was before the game changed it.
        self.on_games_change: Callable[[State], None] = lambda before: None
        self.on_change: Callable[[], None] = lambda: None
        self._limits, self._guard, self._outbox = limits, guard, outbox

    def set(self, state: State, version: Ref | None = None) -> None:
        self._from_client(self._guard.completed(self.state, state), version)

    def patch(self, patch: State, version: Ref | None = None) -> None:
        self._from_client(self.patched(patch), version)

    def patched(self, patch: State) -> State:
        """Raises `NamedError` if that would be too large. It changes nothing."""
        return self._limits.patched(self.state, patch)

    def patch_from_backend(self, patch: State) -> None:
        """It may change what is guarded. The versions are the client's, so they stay."""
        before = self.state
        self._change(self.patched(patch))
        self._outbox.put(StatePatched(patch))
        self.on_games_change(before)

    def resume_with(self, state: State) -> None:
        if self._guard.completed(self.state, state) != self.state:
            self.set(state)

    def check_room(self, state: State) -> None:
        """For a change by the agent's own `set`. Raises `ValueError` with the cause."""
        try:
            self._limits.check_json(state)
        except ValueError as error:
            raise ValueError(f"the state would be too large: {error}") from None
        if len(as_text(patch_between(self.state, state)).encode()) > MAX_PATCH_BYTES:
            raise ValueError(
                f"its change takes over {MAX_PATCH_BYTES} bytes, the most for one event"
            )

    def change_own(self, state: State, clients_patch: State | None = None) -> None:
        """By the agent's own `set`, and then by a patch that the client has applied already.

        Raises `NamedError` for a guarded key in that patch, once the rest has been taken.
        """
        clients = self.patched(clients_patch) if clients_patch else self.state
        self._change(state)
        try:
            if clients_patch is not None:
                self.patch(clients_patch)
        finally:
            if missed := patch_between(clients, self.state):
                self._outbox.put(StatePatched(missed))

    def _from_client(self, wanted: State, version: Ref | None) -> None:
        """The rest is taken even so, or a payment would be lost with a guarded key beside it."""
        before, refusal = self.state, None
        try:
            self._guard.check(before, wanted)
        except NamedError as error:
            wanted, refusal = self._guard.reverted(before, wanted), error
        self._change(wanted)
        if version is None:
            version = self.version + 1 if isinstance(self.version, int) else 0
        self.version = version
        self.on_games_change(before)
        if refusal:
            raise refusal

    def _change(self, state: State) -> None:
        if as_text(state) != as_text(self.state):  # an unchanged state keeps its draft and moves
            self.state, self.baseline = state, baseline_for(self.baseline, state)
            self.on_change()
