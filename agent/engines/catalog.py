"""Builds the engine that each role's options name. Each import waits until it is chosen."""

from __future__ import annotations

from agent.engines import pools
from agent.engines.qwen.backend import build_decoder
from agent.engines.roles import (
    ChatModel,
    Recognizer,
    SentenceEncoder,
    SpeakerEmbedder,
    Synthesizer,
    TurnModel,
    VoiceDetector,
)
from agent.engines.settings import SileroOptions, StackSettings


def build_detector(settings: StackSettings) -> VoiceDetector:
    from agent.engines.vad import Silero, Webrtc

    options = settings.vad
    return Silero(options) if isinstance(options, SileroOptions) else Webrtc(options)


def build_recognizer(settings: StackSettings) -> Recognizer:
    if settings.asr.engine == "whisper":
        from agent.engines.whisper import Whisper

        return Whisper(settings.asr, settings.cache_dir)
    from agent.engines.qwen.recognizer import QwenRecognizer

    if settings.asr.replicas:
        decoders = [build_decoder(each) for each in settings.asr.for_each_server()]
        return QwenRecognizer(settings.asr, pools.DecoderPool(decoders))
    return QwenRecognizer(settings.asr)


def build_chat_model(settings: StackSettings) -> ChatModel:
    if settings.llm.engine == "llama-cpp":
        from agent.engines.llama.embedded import EmbeddedLlama

        return EmbeddedLlama(settings.llm, settings.cache_dir)
    from agent.engines.llama.server import LlamaServer

    if settings.llm.replicas:
        servers = settings.llm.for_each_server()
        return pools.ChatPool([LlamaServer(each, settings.cache_dir) for each in servers])
    return LlamaServer(settings.llm, settings.cache_dir)


def build_synthesizer(settings: StackSettings) -> Synthesizer:
    if settings.tts.engine == "piper":
        from agent.engines.piper_tts import Piper

        return Piper(settings.tts, settings.cache_dir)
    from agent.engines.fish.client import FishServer, OmniServer

    kind = FishServer if settings.tts.api == "fish" else OmniServer
    if settings.tts.replicas:
        pool = pools.CloningPool if kind is FishServer else pools.SynthesizerPool
        return pool([kind(each, settings.cache_dir) for each in settings.tts.for_each_server()])
    return kind(settings.tts, settings.cache_dir)


def build_embedder(settings: StackSettings) -> SpeakerEmbedder:
    options = settings.embedder
    if options.engine == "resemblyzer":
        from agent.engines.resemblyzer_encoder import Resemblyzer

        return Resemblyzer()
    from agent.engines.vibevoice import VibeVoiceLocal, VibeVoiceServer

    return VibeVoiceServer(options) if options.url else VibeVoiceLocal(options)


def build_sentence_encoder(settings: StackSettings) -> SentenceEncoder | None:
    if settings.grounding.engine == "none":
        return None
    from agent.engines.minilm import MiniLm

    return MiniLm(settings.grounding, settings.cache_dir)


def build_turn_model(settings: StackSettings) -> TurnModel | None:
    if settings.turn_model.engine == "none":
        return None
    from agent.engines.smart_turn import SmartTurn

    return SmartTurn(settings.turn_model)
