"""A recogniser behind `/v1/audio/transcriptions`: Speaches, vLLM, Antiphon or a hosted service."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Any

from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import RATE, Samples, Sound, is_silent, silence
from agent.characters.rules.hotwords import confirms, may_be_echo
from agent.engines.base import Hints, Recognizer, Transcript, Utterance
from agent.engines.openai import OpenAiEngine, OpenAiOptions
from agent.engines.options import EngineSpec
from agent.runtime.scheduler import Ticket
from agent.text.lipsync import Span

TRANSCRIPTIONS = "/audio/transcriptions"
MAX_PROMPT_CHARS = 800


class RecognizerOptions(OpenAiOptions):
    partials: bool = False  # each sends the whole turn so far again


class OpenAiRecognizer(OpenAiEngine, Recognizer):
    role = "asr"

    def __init__(self, options: RecognizerOptions, cache_dir: Path) -> None:
        super().__init__(options, cache_dir)
        self.options = options

    async def start(self) -> None:
        await super().start()
        await self._ask(silence(RATE), Hints("en"), {})  # a wrong model is told at the start

    def knows(self, language: str) -> bool:
        return True  # only the server can say

    def open(self, hints: Hints) -> Utterance:
        return _Utterance(self, hints)

    async def transcribe(
        self, audio: Samples, hints: Hints, ticket: Ticket, *, word_times: bool = False
    ) -> Transcript:
        if is_silent(audio):
            return Transcript("", hints.language)
        heard = await self._heard(audio, hints, word_times)
        if not may_be_echo(heard.text, hints.hotwords):
            return heard
        plain = await self._heard(audio, replace(hints, hotwords=()), word_times)
        return heard if confirms(plain.text, heard.text) else plain

    async def _heard(self, audio: Samples, hints: Hints, word_times: bool) -> Transcript:
        # Many models have no other format than `json`.
        timed = {"response_format": "verbose_json", "timestamp_granularities[]": "word"}
        answer = await self._ask(audio, hints, timed if word_times else {})
        with self.remote.expecting(TRANSCRIPTIONS):
            text, words = answer["text"].strip(), answer.get("words") or ()
            spans = tuple(Span(each["word"].strip(), each["start"], each["end"]) for each in words)
        whole = (Span(text, 0, len(audio) / RATE),) if text else ()
        return Transcript(text, hints.language, whole, spans)

    async def _ask(self, audio: Samples, hints: Hints, more: dict[str, str]) -> Any:
        prompt = ", ".join(hints.hotwords)[:MAX_PROMPT_CHARS]
        fields = {"model": self.model, "language": hints.language, "prompt": prompt}
        fields |= {"response_format": "json", **more, **self.options.extra}
        wav = await asyncio.to_thread(wav_bytes, Sound(audio, RATE))
        return await self.remote.json(
            "POST",
            TRANSCRIPTIONS,
            data={name: value for name, value in fields.items() if value not in (None, "")},
            files={"file": ("speech.wav", wav, "audio/wav")},
        )


class _Utterance(Utterance):
    def __init__(self, engine: OpenAiRecognizer, hints: Hints) -> None:
        self._engine, self._hints = engine, hints

    async def partial(self, audio: Samples, ticket: Ticket) -> Transcript:
        return await self.final(audio, ticket) if self._engine.options.partials else Transcript("")

    async def final(self, audio: Samples, ticket: Ticket) -> Transcript:
        return await self._engine.transcribe(audio, self._hints, ticket)


ENGINE = EngineSpec(RecognizerOptions, OpenAiRecognizer)
