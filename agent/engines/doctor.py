"""A real request through each configured engine, one engine at a time."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from agent.audio.pcm import RATE, Sound, joined
from agent.characters.rules.moves import closed_object
from agent.characters.schemas.schema import checked_json
from agent.engines.base import (
    VAD_FRAME,
    ChatModel,
    Hints,
    Message,
    Recognizer,
    SentenceEncoder,
    SpeakerEmbedder,
    Synthesizer,
    TurnModel,
    VoiceDetector,
)
from agent.engines.settings import EngineSettings
from agent.errors import NamedError, missing_extra
from agent.runtime.scheduler import STARTUP
from agent.runtime.tasks import ms_since, now
from agent.text.turn_phrases import words_in

SENTENCE = "The weather is lovely this morning."


@dataclass(frozen=True)
class Finding:
    role: str
    ok: bool
    model: str
    outcome: str  # what the engine answered, or the cause and the remedy
    load_ms: int | None = None
    request_ms: int | None = None


class Examination:
    """The synthesiser goes first, so that the listening engines get speech to work on."""

    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._has_speech = False
        self._sound = Sound((np.sin(np.arange(2 * RATE) / 10) / 4).astype(np.float32), RATE)

    async def findings(self) -> AsyncIterator[Finding]:
        requests: dict[str, Callable[[Any], Awaitable[str]]] = {
            "tts": self._speak,
            "vad": self._detect,
            "asr": self._recognise,
            "llm": self._answer,
            "embedder": self._embed,
            "grounding": self._encode,
            "turn_model": self._judge,
        }
        for role, request in requests.items():
            if getattr(self._settings, role).engine != "none":
                yield await self._check(role, request)

    async def _check(self, role: str, request: Callable[[Any], Awaitable[str]]) -> Finding:
        engine, began = None, now()
        try:
            engine = await asyncio.to_thread(self._settings.build, role)
            await engine.start()
            load_ms, began = ms_since(began), now()
            outcome = " ".join(filter(None, [await request(engine), engine.notice, engine.advice]))
            return Finding(role, True, engine.model, outcome, load_ms, ms_since(began))
        except NamedError as error:
            cause = error.for_operator
        except Exception as error:
            cause = f"{type(error).__name__}: {error}. Check the settings under '{role}'."
            cause = str(missing_extra(error) or cause)
        finally:
            if engine:
                await engine.close()
        model = getattr(engine, "model", getattr(self._settings, role).engine)
        return Finding(role, False, model, cause)

    async def _speak(self, tts: Synthesizer) -> str:
        sound = await joined(tts.speak(SENTENCE, tts.voices[0].id, STARTUP))
        self._sound, self._has_speech = sound, True
        return f"{sound.seconds:.1f} s of speech; {len(tts.voices)} voices."

    async def _detect(self, vad: VoiceDetector) -> str:
        audio = self._sound.at_rate(RATE)
        frames = audio[: len(audio) - len(audio) % VAD_FRAME].reshape(-1, VAD_FRAME)
        voiced = await vad.worker.run(STARTUP, lambda: sum(map(vad.open(), frames)))
        if self._has_speech and not voiced:
            raise NamedError("engine_failed", "It found no speech in the synthesiser's audio.")
        return f"Speech in {voiced} of {len(frames)} frames."

    async def _recognise(self, asr: Recognizer) -> str:
        heard = (await asr.open(Hints()).final(self._sound.at_rate(RATE), STARTUP)).text
        if not self._has_speech:
            return "It answered, but was given only a tone, as the synthesiser failed."
        said = set(words_in(SENTENCE))
        if len(said & set(words_in(heard))) < len(said) / 2:  # a healthy pair may lose a word
            raise NamedError(
                "engine_failed", f"It heard {heard!r} for {SENTENCE!r}. Check asr.model and tts."
            )
        return f"Heard {heard!r}"

    async def _answer(self, llm: ChatModel) -> str:
        # No model would write this by itself, so it shows that the grammar is in force.
        schema = closed_object({"zq": {"enum": ["kx1", "kx2"]}})
        pieces = llm.generate([Message("user", "Say hello.")], schema, STARTUP)
        checked_json("".join([piece async for piece in pieces]), schema)
        return "The grammar is enforced."

    async def _embed(self, embedder: SpeakerEmbedder) -> str:
        vector = await embedder.embed(self._sound, STARTUP)
        if not np.isfinite(vector).all() or not vector.any():
            raise NamedError("engine_failed", "Its vector is unusable. Try embedder.dtype float32.")
        return f"{len(vector)} dimensions."

    async def _encode(self, encoder: SentenceEncoder) -> str:
        return f"{len((await encoder.encode([SENTENCE], STARTUP))[SENTENCE])} dimensions."

    async def _judge(self, model: TurnModel) -> str:
        return f"{await model.finished(self._sound.at_rate(RATE), STARTUP):.0%} sure of the end."
