"""Qwen3-ASR and its forced aligner: one recogniser over three backends."""

from __future__ import annotations

from pathlib import Path

from agent.engines.asr.qwen3_asr.aligner import Aligner
from agent.engines.asr.qwen3_asr.backend import Decoder, DecoderPool, Timer
from agent.engines.asr.qwen3_asr.options import AlignerOptions, QwenOptions
from agent.engines.asr.qwen3_asr.recognizer import QwenRecognizer
from agent.engines.base import Engine
from agent.engines.options import EngineSpec


def build(options: QwenOptions, cache_dir: Path) -> Engine:
    decoders = list(map(_decoder, options.for_each_server() if options.replicas else [options]))
    decoder = DecoderPool(decoders) if options.replicas else decoders[0]
    return QwenRecognizer(options, decoder, Aligner(lambda: _timer(options.aligner)))


def _decoder(options: QwenOptions) -> Decoder:
    if options.backend == "server":
        from agent.engines.asr.qwen3_asr.on_server import ServerDecoder

        return ServerDecoder(options)
    if options.backend == "vllm":
        from agent.engines.asr.qwen3_asr.on_vllm import VllmDecoder

        return VllmDecoder(options)
    from agent.engines.asr.qwen3_asr.on_transformers import TransformersDecoder

    return TransformersDecoder(options)


def _timer(options: AlignerOptions) -> Timer:
    if options.backend == "server":
        from agent.engines.asr.qwen3_asr.on_server import ServerTimer

        return ServerTimer(options)
    if options.backend == "vllm":
        from agent.engines.asr.qwen3_asr.on_vllm import VllmTimer

        return VllmTimer(options)
    from agent.engines.asr.qwen3_asr.on_transformers import TransformersTimer

    return TransformersTimer(options)


ENGINE = EngineSpec(QwenOptions, build)
