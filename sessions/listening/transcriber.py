"""Recognition of the caller's open turn: its partial transcripts, and readings of the whole."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agent.audio.pcm import Samples, is_silent
from agent.engines.base import Recognizer, Transcript
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import ms_since, now, speculate
from sessions.conversation.channel import Channel
from sessions.conversation.characters import Character
from sessions.conversation.user_turn import MAX_TRANSCRIPT_CHARS, UserTurn, new_turn_id
from sessions.protocol.events import Transcribed

# A partial transcript cannot be stopped, so one that is running delays the final one. They are
# spaced to take at most half of the time, which also thins them out on a busy server.
REST_FACTOR = 1
MAX_REST_S = 4


class Transcriber:
    def __init__(
        self, asr: Recognizer, channel: Channel, on_words: Callable[[Character, str], None]
    ) -> None:
        self.usual_language = "en"  # that of the last turn
        self._asr = asr
        self._channel = channel
        self._partial: asyncio.Task[None] | None = None
        self._rested_at = 0.0
        self._on_words = on_words

    def open_turn(self, character: Character, state: dict[str, Any]) -> None:
        self.turn_id = new_turn_id()
        self._character = character
        self._rested_at = 0.0
        self._utterance = self._asr.open(character.hints(state, self.usual_language))

    def caption(self, audio: Samples, *, at_once: bool) -> None:
        """Send a partial transcript: `at_once`, or only if the last one was long enough ago."""
        is_rested = (self._partial is None or self._partial.done()) and now() >= self._rested_at
        if at_once or is_rested:
            self.stop_captions()
            self._partial = self._channel.tasks.spawn(self._caption(audio))

    def stop_captions(self) -> None:
        if self._partial:
            self._partial.cancel()

    def read(self, audio: Samples) -> UserTurn:
        self.stop_captions()
        ticket, utterance, began = Ticket(self._channel.id, Priority.DRAFT), self._utterance, now()

        async def transcribe() -> Transcript:
            if is_silent(audio):
                return Transcript("", turn.character.language)
            transcript = await utterance.final(audio, ticket)
            turn.timings["asr"] = ms_since(began)
            return replace(transcript, text=transcript.text[:MAX_TRANSCRIPT_CHARS])

        turn = UserTurn(self.turn_id, self._character, ticket, speculate(transcribe()), audio=audio)
        return turn

    def announce(self, turn: UserTurn, transcript: Transcript) -> None:
        if transcript.text and transcript.language:
            self.usual_language = transcript.language
        self._channel.outbox.put(
            Transcribed(turn.turn_id, transcript.text, True, transcript.language, turn.ref)
        )

    async def _caption(self, audio: Samples) -> None:
        began = now()
        try:
            heard = await self._utterance.partial(
                audio, Ticket(self._channel.id, Priority.BACKGROUND)
            )
        except Exception:
            return  # the final transcript tells the client of a failing recogniser
        self._rested_at = now() + min(MAX_REST_S, REST_FACTOR * (now() - began))
        if text := heard.text[:MAX_TRANSCRIPT_CHARS]:
            self._channel.outbox.put(Transcribed(self.turn_id, text, False, heard.language))
            self._on_words(self._character, text)
