"""The Qwen networks on vLLM in this process. Requests run side by side, and vLLM batches them."""

from __future__ import annotations

import asyncio
import logging
import os
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from agent.audio.pcm import Samples
from agent.engines import hub
from agent.engines.asr.qwen3_asr.backend import ALIGNER_MODEL, ASR_MODEL, Decoder, Timer
from agent.engines.asr.qwen3_asr.options import QwenModelOptions
from agent.engines.asr.qwen3_asr.text import render_prompt
from agent.engines.base import Engine
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import speculate

log = logging.getLogger(__name__)

MAX_MODEL_LEN = 4096  # the checkpoint's 65,536 would reserve memory that no passage needs


class _Network(Engine):
    default_model: str

    def __init__(self, options: QwenModelOptions) -> None:
        # Forking is unsafe once other engines have threads, or have touched CUDA.
        os.environ.setdefault("VLLM_WORKER_MULTIPROC_METHOD", "spawn")
        try:
            import vllm
            from vllm.v1.engine.async_llm import AsyncLLM
        except ImportError as error:
            raise NamedError(
                "engine_failed",
                "vLLM is not installed. Install the 'vllm' extra, set asr.url to a vLLM server, "
                "or set asr.backend to transformers.",
            ) from error
        self._vllm, self._engine_class = vllm, AsyncLLM
        self._options = options
        self._source = options.model or self.default_model
        self.model = hub.label(self._source)
        self._engine: Any = None
        self._restart: asyncio.Task[None] | None = None

    def engine_arguments(self) -> dict[str, Any]:
        return {
            "gpu_memory_utilization": self._options.gpu_memory_utilization,
            "tensor_parallel_size": self._options.tensor_parallel_size,
            "enforce_eager": self._options.enforce_eager,
            "dtype": self._options.dtype,
            "max_model_len": MAX_MODEL_LEN,
            "limit_mm_per_prompt": {"audio": 1},
            "mm_processor_cache_gb": 0,  # callers' audio never repeats, and should not be kept
            "disable_log_stats": True,
        }

    async def start(self) -> None:
        def load() -> Any:
            folder = str(hub.fetch_folder(self._source))
            arguments = self._vllm.AsyncEngineArgs(model=folder, **self.engine_arguments())
            return self._engine_class.from_engine_args(arguments)

        self._engine = await asyncio.to_thread(load)

    async def is_up(self) -> bool:
        """vLLM's engine is a process of its own, and stays dead unless it is started again."""
        if self._engine.errored and (self._restart is None or self._restart.done()):
            self._restart = speculate(self._start_again())
        return not self._engine.errored

    async def _start_again(self) -> None:
        log.error("The vLLM engine of %s has died. Restarting it.", self.model)
        await asyncio.to_thread(self._engine.shutdown)
        await self.start()

    async def close(self) -> None:
        if self._restart:
            self._restart.cancel()
        if self._engine:
            await asyncio.to_thread(self._engine.shutdown)

    async def _last_output(self, method: Any, audio: Samples, prompt: str, params: Any) -> Any:
        request = {"prompt": prompt, "multi_modal_data": {"audio": [audio]}}
        (rendered,) = await self._engine.renderer.render_cmpl_async([request])
        outputs: AsyncGenerator[Any] = method(rendered, params, uuid.uuid4().hex)
        async with aclosing(outputs):  # vLLM aborts a request whose generator is cancelled
            return [output async for output in outputs][-1]


class VllmDecoder(_Network, Decoder):
    default_model = ASR_MODEL

    async def complete(
        self, audio: Samples, context: str, prefix: str, max_tokens: int, ticket: Ticket
    ) -> str:
        params = self._vllm.SamplingParams(temperature=0, max_tokens=max_tokens)
        prompt = render_prompt(context, prefix)
        result = await self._last_output(self._engine.generate, audio, prompt, params)
        return str(result.outputs[0].text)

    async def tokenize(self, text: str) -> list[int]:
        return list(self._engine.get_tokenizer().encode(text, add_special_tokens=False))

    async def detokenize(self, tokens: list[int]) -> str:
        return str(self._engine.get_tokenizer().decode(tokens, skip_special_tokens=False))


class VllmTimer(_Network, Timer):
    default_model = ALIGNER_MODEL

    def engine_arguments(self) -> dict[str, Any]:
        return super().engine_arguments() | {
            "runner": "pooling",
            "hf_overrides": {"architectures": ["Qwen3ASRForcedAlignerForTokenClassification"]},
        }

    async def times(self, audio: Samples, prompt: str, ticket: Ticket) -> list[float]:
        params = self._vllm.PoolingParams(task="token_classify")
        result = await self._last_output(self._engine.encode, audio, prompt, params)
        config = self._engine.model_config.hf_config
        steps = result.outputs.data.argmax(-1).tolist()
        return [
            step * config.timestamp_segment_time
            for token, step in zip(result.prompt_token_ids, steps, strict=True)
            if token == config.timestamp_token_id
        ]
