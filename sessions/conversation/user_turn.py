"""One reading of a caller's turn. If they go on speaking it is dropped, and another is made."""

from __future__ import annotations

import asyncio
import uuid
from dataclasses import dataclass, field

from agent.audio.pcm import Samples
from agent.conversation.history import CallerTurn, Entry
from agent.deciding.plan import Reading
from agent.engines.base import Transcript
from agent.runtime.scheduler import Ticket
from agent.voices.voiceprint import Voiceprint
from sessions.conversation.characters import Character
from sessions.protocol.commands import Ref

MAX_TRANSCRIPT_CHARS = 3000  # keeps the event within one message


def new_turn_id() -> str:
    return f"turn_{uuid.uuid4().hex[:16]}"


@dataclass(eq=False)
class UserTurn:
    turn_id: str
    character: Character  # whom the caller addressed
    ticket: Ticket
    transcript: asyncio.Future[Transcript]
    ref: Ref | None = None
    audio: Samples | None = None  # None for a typed turn
    voiceprint: asyncio.Task[Voiceprint] | None = None
    stopped_at: float = 0.0  # when the caller fell silent
    timings: dict[str, int] = field(default_factory=dict)
    is_settled: bool = False  # an action may be sent
    drafting: asyncio.Task[None] | None = None
    judging: asyncio.Task[None] | None = None
    during_action: bool = False  # spoken while an action waited for its result
    over_reply: bool = False  # begun while a character was making a statement
    continues: tuple[Entry, ...] = ()  # the history of a turn that was answered too soon
    dropped: bool = False
    present: tuple[Character, ...] = ()  # as it was spoken
    directed: object = None  # what `character` was worked out from, in a scene
    why: str | None = None  # that character got it
    reading: tuple[tuple[Entry, ...], Reading] | None = None  # with the history that it holds for

    def entry(self, heard: str) -> CallerTurn:
        if self.continues and isinstance(earlier := self.continues[0], CallerTurn):
            # A recogniser may end a pause with a full stop. A typed message is whole.
            first = earlier.text if self.audio is None else earlier.text.rstrip(".")
            first += "." * (self.audio is None and first[-1:].isalnum())
            heard = f"{first} {heard}"[-MAX_TRANSCRIPT_CHARS:]
        return CallerTurn(heard, id=self.turn_id)

    def drop(self) -> None:
        self.dropped = True
        self.transcript.cancel()
        for work in filter(None, (self.drafting, self.judging)):
            work.cancel()
