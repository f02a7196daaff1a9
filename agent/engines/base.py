"""What the pipeline asks of each kind of engine.

Every method that computes is a coroutine. An engine in this process hands the work to its own
`Worker`; one on a server awaits the network. Cancelling the caller stops the work.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from agent.audio.adaptation import Adaptation
from agent.audio.pcm import Samples, Sound
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP, Ticket
from agent.runtime.workers import Worker
from agent.text.lipsync import Span

VAD_FRAME = 512  # samples, or 32 ms


class Engine(ABC):
    model: str  # as `session.ready` names it: never a path
    notice: str | None = None  # set when this is not the model that was asked for
    advice: str | None = None  # for `antiphon doctor`: what it runs on, and how to get more
    details: Mapping[str, Any] = MappingProxyType({})  # more for `/v1/models`

    @abstractmethod
    async def start(self) -> None:
        """Fetch and load the model."""

    async def is_up(self) -> bool:
        """Whether it can take work now. Asked every second."""
        return True

    @abstractmethod
    async def close(self) -> None:
        """Release threads, processes and connections. Safe after a failed `start`."""


class Threaded(Engine):
    """An engine whose model lives in this process, on a thread of its own."""

    def __init__(self, name: str, cores: int = 0, stage: int = 0) -> None:
        self.worker = Worker(name, cores, stage)

    @abstractmethod
    def load(self) -> None:
        """Runs on the worker's thread."""

    async def start(self) -> None:
        await self.worker.run(STARTUP, self.load)

    async def is_up(self) -> bool:
        return not self.worker.is_stuck

    async def close(self) -> None:
        self.worker.close()


class VoiceDetector(Threaded):
    @abstractmethod
    def open(self, threshold: float | None = None) -> Callable[[Samples], bool]:
        """One stream's detector. Call it on `worker` with each `VAD_FRAME`, in order."""


@dataclass(frozen=True)
class Hints:
    language: str | None = None  # None to detect it
    hotwords: tuple[str, ...] = ()
    usual_language: str = "en"  # for speech too short to tell


@dataclass(frozen=True)
class Transcript:
    text: str
    language: str | None = None
    segments: tuple[Span, ...] = ()
    words: tuple[Span, ...] = ()


class Utterance(ABC):
    """The streaming state of one turn. Each call gets all of the turn's audio so far."""

    @abstractmethod
    async def partial(self, audio: Samples, ticket: Ticket) -> Transcript: ...

    @abstractmethod
    async def final(self, audio: Samples, ticket: Ticket) -> Transcript:
        """The transcript if the turn ends here. It may yet go on, so the state stays usable."""


class Recognizer(Engine):
    punctuates = False  # it ends a whole sentence with a mark
    starts_alone = False  # it measures free memory, which other engines would move meanwhile

    @abstractmethod
    def knows(self, language: str) -> bool: ...

    @abstractmethod
    def open(self, hints: Hints) -> Utterance: ...

    @abstractmethod
    async def transcribe(
        self, audio: Samples, hints: Hints, ticket: Ticket, *, word_times: bool = False
    ) -> Transcript:
        """A whole recording of any length, with its segments."""

    def check_language(self, language: str | None) -> None:
        if language and not self.knows(language):
            raise NamedError(
                "unsupported", f"{self.model} does not know the language {language!r}."
            )


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    only_speech: bool = False  # on a chat's first: no answer to this chat will be JSON


class PromptTooLong(NamedError):
    def __init__(self, tokens: int | None = None, room: int | None = None) -> None:
        sizes = f"takes {tokens} tokens and the model has room for {room}"
        super().__init__(
            "prompt_too_long",
            f"The prompt {sizes if tokens else 'does not fit the model'}. "
            "Shorten the instructions or the state, or raise the model's context.",
        )


class CutOff(NamedError):
    """An answer reached the limit on its tokens."""

    def __init__(self, *, has_words: bool = True) -> None:
        cause = "was cut off" if has_words else "never began, as thinking used up its tokens"
        message = f"The model's answer {cause}. Raising llm.max_tokens may help."
        super().__init__("bad_model_output", message)
        self.has_words = has_words


@dataclass(frozen=True)
class Token:
    text: str
    # Of the likeliest tokens in its place, by their text. Empty if the engine does not say.
    probabilities: Mapping[str, float] = field(default_factory=dict)


def cache_key(messages: Sequence[Message], ticket: Ticket) -> str:
    """Each prompt of a character needs a cache, and they open differently."""
    return f"{ticket.owner} {messages[0].content[:40]}"


class ChatModel(Engine):
    """Message contents are text: an engine never lets them be read as control tokens.

    Each method raises `PromptTooLong` before any work if the prompt leaves no room to answer.
    """

    context = 32_768  # the tokens that a prompt and its answer may take

    @abstractmethod
    async def prefill(self, messages: Sequence[Message], ticket: Ticket) -> None:
        """Cache a prompt whose last message will grow."""

    @abstractmethod
    def generate(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        ticket: Ticket,
        *,
        greedy: bool = False,
    ) -> AsyncGenerator[str]:
        """Pieces of one JSON text, decoded under the schema's grammar. `greedy` never samples."""

    async def generate_scored(
        self, messages: Sequence[Message], schema: dict[str, Any], ticket: Ticket
    ) -> list[Token]:
        """A greedy `generate`. Without probabilities, every answer counts as sure."""
        async with aclosing(self.generate(messages, schema, ticket, greedy=True)) as pieces:
            return [Token(piece) async for piece in pieces]

    def release(self, call: str) -> None:
        """The call of this `Ticket.call` is over, so others may have its caches."""


class CompletionModel(ChatModel):
    """One that can continue a text, with no chat template around it. A call has one such text."""

    @abstractmethod
    async def prefill_text(self, text: str, ticket: Ticket) -> None:
        """Cache a text that will grow."""

    @abstractmethod
    async def complete(
        self, text: str, grammar: str, ticket: Ticket, drafts: Sequence[str] = ()
    ) -> list[Token]:
        """The rest of its line, greedily, under a GBNF grammar. Raises `CutOff` if it is too long.

        `drafts` are texts that it may well copy from. They can save time, and change nothing.
        """


class PlainChatModel(ChatModel):
    """One that can answer without JSON, which is sooner, and truer if the model is small."""

    @abstractmethod
    def write(
        self, messages: Sequence[Message], max_chars: int, ticket: Ticket, *, greedy: bool = False
    ) -> AsyncGenerator[Token]:
        """One paragraph of speech."""


@dataclass(frozen=True)
class Voice:
    id: str
    language: str
    name: str = ""  # for people, if the id is not
    accent: str = ""
    licence: str | None = None
    sex: str | None = None  # `female` or `male`. If it is not given, the pitch tells
    region: str | None = None  # of its accent, as in `PT`


@dataclass(frozen=True, eq=False)
class TimedSound(Sound):
    """A clause's first chunk, from a synthesiser that knows when it will say what."""

    clause_seconds: float = 0
    words: tuple[Span, ...] = ()
    phonemes: tuple[Span, ...] = ()  # in IPA


class Synthesizer(Engine):
    voices: Sequence[Voice]  # known after `start`; the first is the default
    is_multilingual = False  # each voice can read any language

    @abstractmethod
    def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        """One clause, in chunks that share a rate. An engine without emotions ignores `mood`."""

    @abstractmethod
    async def sample(self, voice: str) -> Sound:
        """Several seconds of a voice, to compare callers with."""

    def version_of(self, voice: str) -> str:
        """What is measured of one of `more_voices` is kept until this changes."""
        return self.model

    async def more_voices(self, language: str | None = None) -> AsyncIterator[Voice | str]:
        """Those that the start does not wait for, or else a language's. Text is a notice."""
        none: tuple[Voice, ...] = ()
        for voice in none:
            yield voice


@dataclass(frozen=True)
class Reference:
    """A recording to imitate, and its exact words."""

    sound: Sound
    text: str


class CloningSynthesizer(Synthesizer):
    @abstractmethod
    def add_voice(self, reference: Reference) -> str:
        """A private voice id for `speak`, which is never listed in `voices`."""

    @abstractmethod
    def forget_voice(self, voice: str) -> None:
        """Delete the recording here, and start deleting every copy."""


class AdaptingSynthesizer(Synthesizer):
    """One that cannot clone, but can bend its voices."""

    @abstractmethod
    def sample_text(self, voice: str) -> str:
        """What `sample` says, which tells the voice's pace."""

    @abstractmethod
    def speak_adapted(
        self, text: str, voice: str, ticket: Ticket, adaptation: Adaptation
    ) -> AsyncGenerator[Sound]: ...


def unit(vectors: Samples) -> Samples:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))


@dataclass(frozen=True, eq=False)
class Scale:
    """What an embedder's cosines mean."""

    same_person: float  # from here on a caller is named
    new_person: float  # below this a turn is someone else's
    centre: Samples | None = None  # what all voices share
    cohort: float | None = None  # between a caller and the library voices nearest to them

    def unit(self, vectors: Samples) -> Samples:
        return unit(vectors if self.centre is None else vectors - self.centre)

    def cosine(self, one: Samples, other: Samples) -> float:
        return float(self.unit(one) @ self.unit(other))


class SpeakerEmbedder(Engine):
    scale: Scale | None = None  # None: nobody is named until it has been calibrated
    # How far another voice's cosine must lead before a reply changes to it. None means that this
    # model's scale is unknown: its vectors are centred on the library, and the margin measured.
    switch_margin: float | None = None

    @abstractmethod
    async def embed(self, sound: Sound, ticket: Ticket) -> Samples: ...


class TurnModel(Engine):
    @abstractmethod
    async def finished(self, audio: Samples, ticket: Ticket) -> float:
        """The chance that a speaker who pauses after this audio has finished."""


class SentenceEncoder(Engine):
    @abstractmethod
    async def encode(self, texts: Collection[str], ticket: Ticket) -> dict[str, Samples]:
        """A unit vector for each text."""
