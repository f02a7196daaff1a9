"""The Qwen networks on vLLM servers.

The transcription route takes no prefix and the checkpoint's chat template drops one, so streaming
uses the chat route with a template of ours.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from agent.audio.file_reader import wav_data_uri
from agent.audio.pcm import RATE, Samples, Sound
from agent.engines.asr.qwen3_asr import text
from agent.engines.asr.qwen3_asr.aligner import AUDIO, TIMESTAMP
from agent.engines.asr.qwen3_asr.backend import Decoder, Timer
from agent.engines.asr.qwen3_asr.options import QwenModelOptions
from agent.engines.base import Engine
from agent.engines.remote import Remote
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket

CHAT = "/v1/chat/completions"
ALIGNER_STEP_MS = 80  # the server does not expose the checkpoint's timestamp_segment_time
ALIGNER_TEMPLATE = "{{- aligner_prompt -}}"


class _Client(Engine):
    role: str

    def __init__(self, options: QwenModelOptions) -> None:
        self._options = options
        self._remote = Remote("The vLLM server", self.role, options)

    async def start(self) -> None:
        await self._remote.wait_until_up("/health")
        loaded = await self._remote.json("GET", "/v1/models")
        with self._remote.expecting("/v1/models"):
            self._served = self._options.model or loaded["data"][0]["id"]
        is_path = self._served.startswith("/")
        self.model = self._served.rstrip("/").rpartition("/")[2] if is_path else self._served

    async def is_up(self) -> bool:
        return await self._remote.is_up("/health")

    async def close(self) -> None:
        await self._remote.close()

    async def tokenize(self, text: str) -> list[int]:
        return await self._tokens(prompt=text, add_special_tokens=False)

    async def _tokens(self, **request: Any) -> list[int]:
        with self._remote.expecting("/tokenize"):
            return list((await self._post("/tokenize", **request))["tokens"])

    async def _post(self, path: str, **request: Any) -> Any:
        return await self._remote.json("POST", path, json={"model": self._served, **request})


class ServerDecoder(_Client, Decoder):
    role = "asr"

    async def start(self) -> None:
        await super().start()
        # With the checkpoint's own template, language, hotwords and prefix would vanish silently.
        rendered = await self._tokens(
            messages=[{"role": "user", "content": ""}],
            chat_template_kwargs={"asr_context": "context", "asr_prefix": "prefix"},
        )
        if rendered != await self.tokenize(text.render_prompt("context", "prefix")):
            failure = NamedError(
                "engine_failed",
                "The vLLM server lacks Antiphon's prompt. Start it with --chat-template set to a "
                "copy of agent/engines/asr/qwen3_asr/prompt.jinja.",
            )
            failure.add_note(str(text.TEMPLATE_FILE))
            raise failure

    async def complete(
        self, audio: Samples, context: str, prefix: str, max_tokens: int, ticket: Ticket
    ) -> str:
        answer = await self._post(
            CHAT,
            messages=_audio_message(audio),
            chat_template_kwargs={"asr_context": context, "asr_prefix": prefix},
            temperature=0,
            max_completion_tokens=max_tokens,
        )
        with self._remote.expecting(CHAT):
            return str(answer["choices"][0]["message"]["content"] or "")

    async def detokenize(self, tokens: list[int]) -> str:
        with self._remote.expecting("/detokenize"):
            return str((await self._post("/detokenize", tokens=tokens))["prompt"])


class ServerTimer(_Client, Timer):
    role = "asr.aligner"

    async def times(self, audio: Samples, prompt: str, ticket: Ticket) -> list[float]:
        answer = await self._post(
            "/pooling",
            task="token_classify",
            messages=_audio_message(audio),
            chat_template=ALIGNER_TEMPLATE,
            chat_template_kwargs={"aligner_prompt": prompt},
        )
        # The answer has no token ids. The words end the prompt, so their rows end the answer.
        timestamp = await self.tokenize(TIMESTAMP)
        tokens = await self.tokenize(prompt.removeprefix(AUDIO))
        with self._remote.expecting("/pooling"):
            rows = answer["data"][0]["data"][-len(tokens) :]
            return [
                float(np.argmax(row)) * ALIGNER_STEP_MS
                for token, row in zip(tokens, rows, strict=True)
                if [token] == timestamp
            ]


def _audio_message(audio: Samples) -> list[dict[str, Any]]:
    part = {"type": "audio_url", "audio_url": {"url": wav_data_uri(Sound(audio, RATE))}}
    return [{"role": "user", "content": [part]}]
