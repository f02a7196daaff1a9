"""Kyutai's Pocket TTS, which clones a voice on a CPU."""

from __future__ import annotations

import threading
import uuid
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from agent.audio.pcm import Sound
from agent.engines.base import CloningSynthesizer, Reference, Threaded
from agent.engines.options import EngineSpec
from agent.engines.tts.references import ReferenceOptions, load_references
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP, Ticket
from agent.text.languages import language_name

THREADS = 2  # its own: one plans, and one decodes


class PocketOptions(ReferenceOptions):
    model: Path | None = None  # a config file. Otherwise the makers' for the language

    def lacks_voice_for(self, language: str) -> bool:
        return language != self.language


@dataclass
class _Known:
    sound: Sound
    state: Any = None  # the model's, once it has heard the sound


class Pocket(Threaded, CloningSynthesizer):
    model = "pocket-tts"

    def __init__(self, options: PocketOptions, cache_dir: Path) -> None:
        super().__init__("synthesiser", THREADS, stage=2)
        self._options, self._cache_dir = options, cache_dir
        self._known: dict[str, _Known] = {}

    def load(self) -> None:
        from pocket_tts import TTSModel

        language = None if self._options.model else language_name(self._options.language).lower()
        refusal = NamedError(
            "model_unavailable",
            "Pocket TTS cannot load its cloning weights. They are gated: accept the terms of "
            "kyutai/pocket-tts on the hub, set HF_TOKEN, and check tts.language and tts.model.",
        )
        try:
            self._network = TTSModel.load_model(language, self._options.model)
        except Exception as error:
            refusal.add_note(repr(error)[:300])
            raise refusal from error
        if not self._network.has_voice_cloning:  # it has taken other weights in their place
            raise refusal

    async def start(self) -> None:
        await super().start()
        references = await load_references(self._options, self._cache_dir)
        self.voices = [replace(voice, language=self._options.language) for voice in references]
        for voice, reference in references.items():
            known = self._known[voice.id] = _Known(reference.sound)
            await self.worker.run(STARTUP, partial(self._state_of, known))

    async def sample(self, voice: str) -> Sound:
        return self._known[voice].sound

    def add_voice(self, reference: Reference) -> str:
        voice = f"caller-{uuid.uuid4().hex}"
        self._known[voice] = _Known(reference.sound)
        return voice

    def forget_voice(self, voice: str) -> None:
        self._known.pop(voice, None)

    async def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        if (known := self._known.get(voice)) is None:
            raise NamedError("unknown_voice", "That voice has been deleted.")
        stop = threading.Event()

        def sounds() -> Iterator[Sound]:
            for chunk in self._network.generate_audio_stream(
                self._state_of(known), text, stop=stop
            ):
                yield Sound(chunk.clamp(-1, 1).numpy(), self._network.sample_rate)

        try:
            async with aclosing(self.worker.stream(ticket, sounds)) as stream:
                async for sound in stream:
                    yield sound
        finally:
            stop.set()  # or its threads would finish the clause

    def _state_of(self, known: _Known) -> Any:
        import torch

        if known.state is None:
            audio = torch.tensor(known.sound.at_rate(self._network.sample_rate))[None]
            known.state = self._network.get_state_for_audio_prompt(audio)
        return known.state


ENGINE = EngineSpec(PocketOptions, Pocket, ("pocket_tts",))
