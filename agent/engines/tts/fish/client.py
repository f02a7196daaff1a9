"""Fish S2-Pro on its own server (stock or NVFP4), or on vLLM-Omni."""

from __future__ import annotations

import asyncio
import logging
import uuid
from abc import abstractmethod
from collections.abc import AsyncGenerator, Coroutine
from pathlib import Path
from typing import Any

import msgpack

from agent.audio.file_reader import wav_bytes, wav_data_uri
from agent.audio.pcm import Sound, joined
from agent.engines.base import CloningSynthesizer, Reference, Synthesizer
from agent.engines.remote import Refused, Remote
from agent.engines.tts.fish.gate import Gate
from agent.engines.tts.fish.options import FishOptions
from agent.engines.tts.fish.stream import frame_budget, plain, sounds_of, tagged
from agent.engines.tts.references import load_references
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP, Priority, Ticket
from agent.runtime.tasks import speculate

log = logging.getLogger(__name__)

STOCK_MODEL = "fishaudio/s2-pro"
SHOWN_DETAILS = ("quantization", "policy", "release", "sampling", "device", "cache_length")
JSON = {"Accept": "application/json"}
CLOSE_TIMEOUT_S = 10


class _Fish(Synthesizer):
    health: str
    is_multilingual = True

    def __init__(self, options: FishOptions, cache_dir: Path) -> None:
        self._options = options
        self._cache_dir = cache_dir
        self._remote = Remote("The Fish server", "tts", options)

    @abstractmethod
    async def _identify(self) -> None: ...

    async def start(self) -> None:
        await self._remote.wait_until_up(self.health)
        await self._identify()
        references = await load_references(self._options, self._cache_dir)
        self.voices = list(references)
        self._library = {voice.id: reference for voice, reference in references.items()}
        for voice in self._library:  # the server encodes a reference when it first sees it
            await joined(self.speak("Hello.", voice, STARTUP))

    async def is_up(self) -> bool:
        return await self._remote.is_up(self.health, may_stall=isinstance(self, FishServer))

    async def close(self) -> None:
        await self._remote.close()

    async def sample(self, voice: str) -> Sound:
        return self._library[voice].sound


class FishServer(_Fish, CloningSynthesizer):
    """The server finishes every request, whoever has hung up, so only one is sent at a time."""

    health = "/v1/health"

    def __init__(self, options: FishOptions, cache_dir: Path) -> None:
        super().__init__(options, cache_dir)
        self._gate = Gate()
        self._callers: dict[str, Reference] = {}
        self._running: set[asyncio.Task[None]] = set()

    async def _identify(self) -> None:
        try:
            about = await self._remote.json("GET", "/v1/model")
        except Refused as refusal:
            if refusal.status != 404:  # only the NVFP4 server has this route
                raise
            about = {"model": STOCK_MODEL}
        with self._remote.expecting("/v1/model"):
            self.model = str(about["model"])
            self.details = {key: about[key] for key in SHOWN_DETAILS if key in about}

    async def close(self) -> None:
        for voice in list(self._callers):
            self.forget_voice(voice)
        if self._running:
            await asyncio.wait(self._running, timeout=CLOSE_TIMEOUT_S)
        for task in self._running:
            task.cancel()
        await super().close()

    async def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        sounds: asyncio.Queue[Sound | None] = asyncio.Queue()  # one clause, within its budget

        async def fetch() -> None:
            try:
                async for sound in self._request(tagged(text, mood), voice):
                    sounds.put_nowait(sound)
            finally:
                self._gate.leave()
                sounds.put_nowait(None)

        await self._gate.enter(ticket)
        # It outlives a cancelled caller, and holds the gate until the server is really free.
        fetching = self._detach(fetch())
        while sound := await sounds.get():
            yield sound
        await asyncio.shield(fetching)

    def add_voice(self, reference: Reference) -> str:
        voice = f"caller-{uuid.uuid4().hex}"
        self._callers[voice] = reference
        return voice

    def forget_voice(self, voice: str) -> None:
        if self._callers.pop(voice, None):
            self._detach(self._delete(voice))

    async def _request(self, text: str, voice: str) -> AsyncGenerator[Sound]:
        frames = frame_budget(text)
        request = await self._reference_fields(voice) | {
            "text": text,
            "streaming": True,
            "format": "wav",
            "use_memory_cache": "on",
            "max_new_tokens": frames,
            "temperature": float(self._options.temperature),
            "top_p": float(self._options.top_p),
        }
        body = {
            "content": msgpack.packb(request),
            "headers": {"Content-Type": "application/msgpack"},
        }
        async with self._remote.stream("POST", "/v1/tts", **body) as response:
            async for sound in sounds_of(response.aiter_bytes(), frames):
                yield sound

    async def _reference_fields(self, voice: str) -> dict[str, Any]:
        """A library clip goes inline. The server keeps those for good, so a caller's never does."""
        if reference := self._library.get(voice):
            return {
                "references": [{"audio": wav_bytes(reference.sound), "text": plain(reference.text)}]
            }
        reference = self._callers[voice]
        # Asked every time: with an id that it has lost, the server would speak in a random voice.
        if voice not in await self._stored():
            await self._remote.json(
                "POST",
                "/v1/references/add",
                data={"id": voice, "text": plain(reference.text)},
                files={"audio": ("reference.wav", wav_bytes(reference.sound), "audio/wav")},
                headers=JSON,
            )
        return {"reference_id": voice}

    async def _stored(self) -> list[str]:
        loaded = await self._remote.json("GET", "/v1/references/list", headers=JSON)
        with self._remote.expecting("/v1/references/list"):
            return list(loaded["reference_ids"])

    async def _delete(self, voice: str) -> None:
        await self._gate.enter(Ticket(voice, Priority.COMMITTED))
        try:
            request = {"json": {"reference_id": voice}, "headers": JSON}
            await self._remote.json("DELETE", "/v1/references/delete", **request)
        except NamedError as error:
            if not (isinstance(error, Refused) and error.status == 404):  # it was never used
                log.error("Delete %s from the Fish server by hand: %s", voice, error.for_operator)
        finally:
            self._gate.leave()

    def _detach(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = speculate(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task


class OmniServer(_Fish):
    """Streams within a clause, batches callers, and stops when the connection closes."""

    health = "/health"

    async def _identify(self) -> None:
        loaded = await self._remote.json("GET", "/v1/models")
        with self._remote.expecting("/v1/models"):
            self.model = str(loaded["data"][0]["id"])

    async def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        reference, text = self._library[voice], tagged(text, mood)
        frames = frame_budget(text)
        request = {
            "input": text,
            "voice": "default",
            "response_format": "pcm",
            "stream": True,
            "stream_format": "audio",
            "ref_audio": wav_data_uri(reference.sound),
            "ref_text": plain(reference.text),
            "max_new_tokens": frames,
        }
        async with self._remote.stream("POST", "/v1/audio/speech", json=request) as response:
            async for sound in sounds_of(response.aiter_bytes(), frames):
                yield sound
