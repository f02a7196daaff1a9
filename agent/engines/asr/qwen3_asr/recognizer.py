"""Qwen3-ASR's streaming state and whole-file transcription, the same on every backend."""

from __future__ import annotations

import asyncio
import math
from dataclasses import dataclass, replace

from agent.audio.pcm import RATE, Samples, is_silent, quietest_point
from agent.characters.rules.hotwords import confirms, may_be_echo
from agent.engines.asr.qwen3_asr import text
from agent.engines.asr.qwen3_asr.aligner import Aligner
from agent.engines.asr.qwen3_asr.backend import Decoder
from agent.engines.asr.qwen3_asr.options import QwenOptions
from agent.engines.base import Hints, Recognizer, Transcript, Utterance
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import all_of
from agent.text.lipsync import Span
from agent.text.numbers import with_digits

TOKENS_PER_SECOND = 16  # 32 for a chunk of the published 2 s
SPARE_TOKENS = 16  # the language header, and what was rolled back
PASSAGE_S = 120  # within the aligner's range, and a 4,096-token context


@dataclass(frozen=True)
class Hypothesis:
    raw: str = ""  # as the model wrote it, with the header unless the language was forced
    samples: int = 0
    transcript: Transcript = Transcript("")  # noqa: RUF009 (it is frozen)


class QwenRecognizer(Recognizer):
    punctuates = True

    def __init__(self, options: QwenOptions, decoder: Decoder, aligner: Aligner) -> None:
        self.options = options
        self.decoder = decoder
        self._aligner = aligner
        self.starts_alone = options.backend == "vllm"

    async def start(self) -> None:
        await self.decoder.start()
        self.model = self.decoder.model
        self.details = {**self.decoder.details, "backend": self.options.backend}

    async def is_up(self) -> bool:
        return await self.decoder.is_up()

    async def close(self) -> None:
        await self._aligner.close()
        await self.decoder.close()

    def knows(self, language: str) -> bool:
        return language in text.LANGUAGES

    def open(self, hints: Hints) -> Utterance:
        return _Utterance(self, hints)

    async def transcribe(
        self, audio: Samples, hints: Hints, ticket: Ticket, *, word_times: bool = False
    ) -> Transcript:
        async def passage(start: int, end: int) -> Transcript:
            clip = audio[start:end]
            if is_silent(clip):
                return Transcript("")
            heard = await self.polish((await self.read(clip, hints, ticket)).transcript)
            words = await self._aligner.align(clip, heard, ticket, start) if word_times else ()
            span = Span(heard.text, start / RATE, end / RATE)
            return replace(heard, segments=(span,), words=words)

        cuts = [0]
        while len(audio) - cuts[-1] > PASSAGE_S * RATE:
            limit = cuts[-1] + PASSAGE_S * RATE
            cuts.append(quietest_point(audio, limit - 10 * RATE, limit))
        parts = await all_of(*map(passage, cuts, [*cuts[1:], len(audio)]))
        parts = [part for part in parts if part.text]
        return Transcript(
            " ".join(part.text for part in parts),
            parts[0].language if parts else hints.language,
            tuple(span for part in parts for span in part.segments),
            tuple(word for part in parts for word in part.words),
        )

    async def read(
        self, audio: Samples, hints: Hints, ticket: Ticket, prefix: str = "", known: int = 0
    ) -> Hypothesis:
        """Decode all the audio. `prefix` is the answer so far, for its first `known` samples."""
        reading = await self._decode(audio, hints, ticket, prefix, known)
        if not may_be_echo(reading.transcript.text, hints.hotwords):
            return reading
        # Without hotwords or a forced language, the model is free to say that nobody spoke.
        unprompted = await self._decode(audio, Hints(), ticket)
        plain = unprompted.transcript
        if confirms(plain.text, reading.transcript.text):
            return reading
        return Hypothesis("", len(audio), replace(plain, language=hints.language or plain.language))

    async def polish(self, transcript: Transcript) -> Transcript:
        if not self.options.itn:
            return transcript
        written = await asyncio.to_thread(with_digits, transcript.text, transcript.language)
        return replace(transcript, text=written)

    async def _decode(
        self, audio: Samples, hints: Hints, ticket: Ticket, prefix: str = "", known: int = 0
    ) -> Hypothesis:
        unheard_s = (len(audio) - (known if prefix else 0)) / RATE
        raw = prefix + await self.decoder.complete(
            audio,
            text.context_of(hints.hotwords),
            text.language_header(hints.language) + prefix,
            SPARE_TOKENS + math.ceil(unheard_s * TOKENS_PER_SECOND),
            ticket,
        )
        return Hypothesis(raw, len(audio), text.read_output(raw, hints.language))


class _Utterance(Utterance):
    """Each step hears all the audio again, and continues the last answer less its last tokens."""

    def __init__(self, recognizer: QwenRecognizer, hints: Hints) -> None:
        self._recognizer = recognizer
        self._hints = hints
        self._chunk = int(recognizer.options.chunk_s * RATE)
        self._last = Hypothesis()

    async def partial(self, audio: Samples, ticket: Ticket) -> Transcript:
        # Several new chunks are taken in one step: the steps between would be out of date.
        whole_chunks = audio[: len(audio) - len(audio) % self._chunk]
        if len(whole_chunks) > self._last.samples:
            self._last = await self._step(whole_chunks, ticket, keep_at_least=0)
        return self._last.transcript

    async def final(self, audio: Samples, ticket: Ticket) -> Transcript:
        reading = self._last
        if len(audio) > reading.samples:
            reading = await self._step(audio, ticket, keep_at_least=1)
        return await self._recognizer.polish(reading.transcript)

    async def _step(self, audio: Samples, ticket: Ticket, keep_at_least: int) -> Hypothesis:
        last, prefix = self._last, ""
        is_fixed = last.samples // self._chunk >= self._recognizer.options.unfixed_chunks
        if is_fixed and last.transcript.text and last.raw:
            prefix = await self._rolled_back(last.raw, keep_at_least)
        return await self._recognizer.read(audio, self._hints, ticket, prefix, last.samples)

    async def _rolled_back(self, raw: str, keep_at_least: int) -> str:
        decoder = self._recognizer.decoder
        tokens = await decoder.tokenize(raw)
        most = max(keep_at_least, len(tokens) - self._recognizer.options.unfixed_tokens)
        for keep in range(most, 0, -1):
            prefix = await decoder.detokenize(tokens[:keep])
            if "\ufffd" not in prefix:  # the cut fell inside a character
                return prefix
        return ""
