"""What the holder of a credential may do."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

from agent.errors import NamedError

Grant = Literal["inline_agents", "enroll", "voices", "engines", "trace", "secrets"]


@dataclass(frozen=True)
class Permissions:
    """With no arguments: everything, as the key has it."""

    token_id: str | None = None
    agents: Collection[str] = ()
    grants: Collection[str] = ()
    expired: bool = False  # good only for resuming the call that it opened
    player: str | None = None

    @property
    def allowed(self) -> tuple[Grant, ...]:
        implied = {*self.grants, *(["enroll"] if "voices" in self.grants else [])}
        return tuple(grant for grant in get_args(Grant) if grant in implied or not self.token_id)

    def owner(self, player: str | None) -> str | None:
        """Whose an enrolled voice is. A token decides that; the key may name any player."""
        if player := self.player if self.token_id else player:
            return f"player {player}"
        return self.token_id and f"token {self.token_id}"

    def check(self, grant: Grant | None) -> None:
        """None is what only the key may do."""
        if self.token_id and grant not in self.allowed:
            needs = f"the key, or a token with the grant {grant!r}" if grant else "the key itself"
            raise NamedError("forbidden", f"This needs {needs}.")

    def check_agent(self, name: str) -> None:
        if self.token_id and name not in self.agents:
            raise NamedError("forbidden", f"This token is not for the agent {name!r}.")

    def check_player(self, player: str) -> None:
        if self.token_id and player != self.player:
            raise NamedError("forbidden", "This needs the key, or a token of that player's.")

    def check_fresh(self) -> None:
        if self.expired:
            raise NamedError("unauthorized", "The token has expired. Get a new one.")
