"""Builds the engine that each role's options name. Each import waits until it is chosen."""

from __future__ import annotations

from agent.engines import pools
from agent.engines.asr.qwen3_asr.backend import build_decoder
from agent.engines.base import (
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
    from agent.engines.vad.silero import Silero, Webrtc

    options = settings.vad
    return Silero(options) if isinstance(options, SileroOptions) else Webrtc(options)


def build_recognizer(settings: StackSettings) -> Recognizer:
    if settings.asr.engine == "whisper":
        from agent.engines.asr.whisper import Whisper

        return Whisper(settings.asr, settings.cache_dir)
    from agent.engines.asr.qwen3_asr.recognizer import QwenRecognizer

    if settings.asr.replicas:
        decoders = [build_decoder(each) for each in settings.asr.for_each_server()]
        return QwenRecognizer(settings.asr, pools.DecoderPool(decoders))
    return QwenRecognizer(settings.asr)


def build_chat_model(settings: StackSettings) -> ChatModel:
    if settings.llm.engine == "llama-cpp":
        from agent.engines.llm.llama_cpp.model import EmbeddedLlama

        return EmbeddedLlama(settings.llm, settings.cache_dir)
    from agent.engines.llm.llama_server.client import LlamaServer

    if settings.llm.replicas:
        servers = settings.llm.for_each_server()
        return pools.ChatPool([LlamaServer(each, settings.cache_dir) for each in servers])
    return LlamaServer(settings.llm, settings.cache_dir)


def build_synthesizer(settings: StackSettings) -> Synthesizer:
    if settings.tts.engine == "piper":
        from agent.engines.tts.piper.synthesizer import Piper

        return Piper(settings.tts, settings.cache_dir)
    from agent.engines.tts.fish.client import FishServer, OmniServer

    kind = FishServer if settings.tts.api == "fish" else OmniServer
    if settings.tts.replicas:
        pool = pools.CloningPool if kind is FishServer else pools.SynthesizerPool
        return pool([kind(each, settings.cache_dir) for each in settings.tts.for_each_server()])
    return kind(settings.tts, settings.cache_dir)


def build_embedder(settings: StackSettings) -> SpeakerEmbedder:
    options = settings.embedder
    if options.engine == "resemblyzer":
        from agent.engines.speaker.resemblyzer import Resemblyzer

        return Resemblyzer()
    from agent.engines.speaker.vibevoice import VibeVoiceLocal, VibeVoiceServer

    return VibeVoiceServer(options) if options.url else VibeVoiceLocal(options)


def build_sentence_encoder(settings: StackSettings) -> SentenceEncoder | None:
    if settings.grounding.engine == "none":
        return None
    from agent.engines.text.minilm import MiniLm

    return MiniLm(settings.grounding, settings.cache_dir)


def build_turn_model(settings: StackSettings) -> TurnModel | None:
    if settings.turn_model.engine == "none":
        return None
    from agent.engines.turn.smart_turn import SmartTurn

    return SmartTurn(settings.turn_model)
