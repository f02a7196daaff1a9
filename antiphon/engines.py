"""What a plug-in's engine is made of. Each name is also an attribute of `antiphon`."""

from agent.audio.pcm import Sound
from agent.engines.base import (
    ChatModel,
    CloningSynthesizer,
    Hints,
    Message,
    PromptTooLong,
    Recognizer,
    Reference,
    Scale,
    SentenceEncoder,
    SpeakerEmbedder,
    Synthesizer,
    Threaded,
    Token,
    Transcript,
    TurnModel,
    Utterance,
    Voice,
    VoiceDetector,
)
from agent.engines.options import EngineOptions
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.text.lipsync import Span

__all__ = [
    "ChatModel", "CloningSynthesizer", "EngineOptions", "Hints", "Message", "NamedError",
    "PromptTooLong", "Recognizer", "Reference", "Scale", "SentenceEncoder", "Sound",
    "Span", "SpeakerEmbedder", "Synthesizer", "Threaded", "Ticket", "Token", "Transcript",
    "TurnModel", "Utterance", "Voice", "VoiceDetector",
]  # fmt: skip
