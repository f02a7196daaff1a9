"""The Qwen networks on Transformers' own classes, for machines without vLLM."""

from __future__ import annotations

import threading
from typing import Any

import torch
import transformers

from agent.audio.pcm import Samples
from agent.engines import hub
from agent.engines.asr.qwen3_asr.backend import ALIGNER_MODEL, ASR_MODEL, Decoder, Timer
from agent.engines.asr.qwen3_asr.options import QwenModelOptions
from agent.engines.asr.qwen3_asr.text import render_prompt
from agent.engines.base import Threaded
from agent.engines.native import torch_device
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket


class _Network(Threaded):
    default_model: str
    network_class: str

    def __init__(self, options: QwenModelOptions) -> None:
        self._source = options.model or f"{self.default_model}-hf"
        self.model = hub.label(self._source)
        super().__init__(self.model)
        self._options = options

    def load(self) -> None:
        folder = hub.fetch_folder(self._source)
        # The original layout would load without complaint, as random weights.
        if "thinker_config" in (folder / "config.json").read_text(encoding="utf-8"):
            raise NamedError(
                "model_unavailable", f"Transformers needs the -hf edition of {self.model}."
            )
        self._processor = transformers.AutoProcessor.from_pretrained(folder)
        network = getattr(transformers, self.network_class).from_pretrained(
            folder, dtype=self._options.dtype
        )
        self._network = network.to(torch_device(self._options.device)).eval()

    def _inputs(self, audio: Samples, prompt: str) -> Any:
        inputs = self._processor(text=[prompt], audio=[audio])
        return inputs.to(self._network.device, self._network.dtype)


class TransformersDecoder(_Network, Decoder):
    default_model = ASR_MODEL
    network_class = "Qwen3ASRForConditionalGeneration"

    def load(self) -> None:
        super().load()
        # The event loop gets a copy: a tokenizer cannot be shared between threads.
        backend = self._processor.tokenizer.backend_tokenizer
        self._tokenizer = backend.from_str(backend.to_str())

    async def complete(
        self, audio: Samples, context: str, prefix: str, max_tokens: int, ticket: Ticket
    ) -> str:
        cancelled = threading.Event()

        def generate() -> list[int]:
            inputs = self._inputs(audio, render_prompt(context, prefix))
            output = self._network.generate(
                **inputs,
                max_new_tokens=max_tokens,
                do_sample=False,
                stopping_criteria=[lambda *_, **__: cancelled.is_set()],
            )
            return list(output[0, inputs["input_ids"].shape[1] :].tolist())

        try:
            tokens = await self.worker.run(ticket, generate)
        finally:
            cancelled.set()
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    async def tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    async def detokenize(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=False))


class TransformersTimer(_Network, Timer):
    default_model = ALIGNER_MODEL
    network_class = "Qwen3ASRForTokenClassification"

    async def times(self, audio: Samples, prompt: str, ticket: Ticket) -> list[float]:
        def classify() -> list[float]:
            inputs = self._inputs(audio, prompt)
            with torch.inference_mode():
                steps = self._network(**inputs).logits[0].argmax(dim=-1)
            asked = inputs["input_ids"][0] == self._network.config.timestamp_token_id
            return list((steps[asked] * self._processor.timestamp_segment_time).tolist())

        return await self.worker.run(ticket, classify)
