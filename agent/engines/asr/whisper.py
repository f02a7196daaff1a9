"""Whisper on CTranslate2, int8."""

from __future__ import annotations

import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from agent.audio.pcm import RATE, Samples, is_silent, quietest_point
from agent.characters.rules.hotwords import confirms, may_be_echo
from agent.engines import hub
from agent.engines.base import Hints, Recognizer, Threaded, Transcript, Utterance
from agent.engines.options import (
    EngineOptions,
    EngineSpec,
    Threads,
)
from agent.runtime.scheduler import Ticket
from agent.text.languages import language_code
from agent.text.lipsync import Span
from agent.text.turn_phrases import is_wordless, words_in

CHECKPOINT_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
)

# The encoder's cost follows its window, but the decoder was trained on 30 s, and repeats itself
# unless it sees silence after the speech. That silence is encoded once, and a part of it appended.
FULL_WINDOW_S = 30
MIN_WINDOW_S = 5
TRAILING_S = 1
SILENCE_STRIDE = 4
POSITIONS_PER_S = 50
LOUDEST_FEATURE = 1.3  # how silence looks depends on the loudest sound, so that is made the same
# A word or two is heard well only among real silence.
SHORT_SPEECH_S = 2
SHORT_SPEECH_WINDOW_S = 10
PASSAGE_S = 20  # a longer turn is cut at a pause, and the part before it transcribed once

MAX_NEW_TOKENS = 224
MAX_HOTWORD_TOKENS = 160
SURE_OF_LANGUAGE = 0.9
# Whisper's own tests for a decode that loops, and for audio with no words in it.
MAX_COMPRESSION = 2.4
NO_SPEECH_CHANCE = 0.6
POOR_LOG_PROBABILITY = -1.0
DOUBTFUL_CHANCE, DOUBTFUL_SCORE = 0.3, -0.8
NOISE_TAG_TOKENS = 10
REPEATED_ENDING, REPEATED_RUN = 3, 5  # words. People often repeat fewer
_SOUND_TAG = re.compile(r"[(\[*♪][^)\]*♪]*")


class WhisperOptions(EngineOptions):
    model: str = "openai/whisper-base"
    threads: Threads


@dataclass(frozen=True)
class _Attempt:
    text: str
    language: str
    score: float  # the mean log probability of its tokens
    ran_on: bool
    no_speech: float

    @property
    def is_doubtful(self) -> bool:
        return bool(self.text) and (self.no_speech > DOUBTFUL_CHANCE or self.score < DOUBTFUL_SCORE)


class Whisper(Threaded, Recognizer):
    punctuates = True

    def __init__(self, options: WhisperOptions, cache_dir: Path) -> None:
        super().__init__("recogniser", options.threads)
        self.model = hub.label(options.model)
        self._options = options
        self._cache_dir = cache_dir
        self._by_threads: dict[int, Any] = {}

    def load(self) -> None:
        source = self._options.model
        folder = Path(source).expanduser()
        if not (folder / "model.bin").exists():
            folder = hub.convert_once(source, CHECKPOINT_FILES, "ctranslate2", self._cache_dir)
        self._folder = folder
        self._own_codes = {
            language_code(code): code
            for code in self._whisper.supported_languages
            if self._whisper.hf_tokenizer.token_to_id(f"<|{code}|>") is not None
        }
        version = f"{folder.resolve()} {(folder / 'model.bin').stat().st_mtime_ns}"
        kept = self._cache_dir / "silence" / f"{zlib.crc32(version.encode()):08x}.npy"
        self._silence = np.load(hub.made_once(kept, self._encode_silence))

    def _encode_silence(self, path: Path) -> None:
        burst = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32)
        with path.open("wb") as file:
            np.save(file, self._encode(burst, FULL_WINDOW_S))

    @property
    def _whisper(self) -> Any:
        """Its threads are fixed when it loads, so a second copy serves while cores are taken."""
        from faster_whisper import WhisperModel

        threads = self._options.threads if self.worker.threads > self._options.threads / 2 else 1
        if threads not in self._by_threads:
            self._by_threads[threads] = WhisperModel(
                str(self._folder), "cpu", compute_type="int8", cpu_threads=threads
            )
        return self._by_threads[threads]

    def knows(self, language: str) -> bool:
        return language in self._own_codes

    def open(self, hints: Hints) -> Utterance:
        return _Utterance(self, hints)

    async def transcribe(
        self, audio: Samples, hints: Hints, ticket: Ticket, *, word_times: bool = False
    ) -> Transcript:
        if is_silent(audio):
            return Transcript("", hints.language)
        pending, info = await self.worker.run(
            ticket,
            lambda: self._whisper.transcribe(
                audio,
                language=hints.language and self._own_codes[hints.language],
                hotwords=", ".join(hints.hotwords).replace("<|", "") or None,
                beam_size=1,
                condition_on_previous_text=False,
                word_timestamps=word_times,
                vad_filter=True,
            ),
        )
        segments, words = [], []
        # One job a segment, so that calls in progress get the model in between.
        while segment := await self.worker.run(ticket, lambda: next(pending, None)):
            segments.append(_span(segment.text, segment))
            words += [_span(word.word, word) for word in segment.words or ()]
        text = " ".join(segment.text for segment in segments)
        language = language_code(info.language) if text else hints.language
        return Transcript(text, language, tuple(segments), tuple(words))

    def read(self, audio: Samples, hints: Hints, *, careful: bool) -> Transcript:
        """Transcribe up to 30 s. If `careful`, a decode that runs on is redone on a full window."""
        attempt = self._decode(audio, self._encode_briefly(audio), hints)
        if attempt.ran_on and not careful:
            return Transcript("", attempt.language)
        if attempt.ran_on or (careful and repeats_itself(attempt.text)):
            attempt = self._decode(audio, self._encode(audio, FULL_WINDOW_S), hints)
        return Transcript(attempt.text, attempt.language)

    def _encode_briefly(self, audio: Samples) -> Samples:
        if (seconds := len(audio) / RATE) < SHORT_SPEECH_S:
            return self._encode(audio, SHORT_SPEECH_WINDOW_S)
        speech = self._encode(audio, min(FULL_WINDOW_S, max(MIN_WINDOW_S, seconds + TRAILING_S)))
        return np.concatenate([speech, self._silence[:, speech.shape[1] :: SILENCE_STRIDE]], axis=1)

    def _encode(self, audio: Samples, window_s: float) -> Samples:
        length = math.ceil(window_s * POSITIONS_PER_S) * RATE // POSITIONS_PER_S
        features = self._whisper.feature_extractor(np.pad(audio, (0, length - len(audio))), 0)
        return np.array(self._whisper.encode(features - features.max() + LOUDEST_FEATURE))

    def _decode(self, audio: Samples, positions: Samples, hints: Hints) -> _Attempt:
        from ctranslate2 import StorageView

        encoded = StorageView.from_array(positions)
        usual = hints.language or hints.usual_language
        # Even a confident detection can be an accent, so a new language must also read better.
        languages = {usual, hints.language or self._detect(encoded, usual)}
        attempts = [self._generate(encoded, len(audio), each, hints.hotwords) for each in languages]
        best = max(attempts, key=lambda attempt: (not attempt.ran_on, attempt.score))
        is_short = len(audio) < SHORT_SPEECH_S * RATE
        needs_check = best.is_doubtful or (is_short and hints.hotwords)  # they make it too sure
        if needs_check and self._is_noise(encoded, best.language, is_short):
            return replace(best, text="", ran_on=False)
        if may_be_echo(best.text, hints.hotwords):
            plain = self._generate(encoded, len(audio), best.language, ())
            if not confirms(plain.text, best.text):
                return plain
        return best

    def _generate(
        self, encoded: Any, samples: int, language: str, hotwords: Sequence[str]
    ) -> _Attempt:
        tokenizer = self._tokenizer(language)
        prompt = self._prompt(tokenizer, hotwords)
        budget = min(MAX_NEW_TOKENS, 16 + 12 * samples // RATE)
        (result,) = self._whisper.model.generate(
            encoded,
            [prompt],
            beam_size=1,
            # CTranslate2 allows half of this for new tokens, and counts the prompt in the whole.
            max_length=max(2 * budget, len(prompt) + budget),
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens, score = result.sequences_ids[0], result.scores[0]
        if result.no_speech_prob > NO_SPEECH_CHANCE and score < POOR_LOG_PROBABILITY:
            return _Attempt("", language, score, False, result.no_speech_prob)
        text = tokenizer.decode(tokens).strip()
        repetitive = len(text.encode()) > MAX_COMPRESSION * len(zlib.compress(text.encode()))
        ran_on = repetitive or len(tokens) >= budget
        return _Attempt(text, language, score, ran_on, result.no_speech_prob)

    def _is_noise(self, encoded: Any, language: str, is_short: bool) -> bool:
        """Forbidden to write "[Music]", Whisper invents words instead. So here it is allowed to."""
        tokenizer = self._tokenizer(language)
        (result,) = self._whisper.model.generate(
            encoded,
            [self._prompt(tokenizer, ())],
            beam_size=1,
            max_length=2 * NOISE_TAG_TOKENS,
            suppress_tokens=[],
            return_scores=True,
            return_no_speech_prob=True,
        )
        words = _SOUND_TAG.sub("", tokenizer.decode(result.sequences_ids[0]))
        if result.no_speech_prob > NO_SPEECH_CHANCE and is_short:
            return True
        if result.scores[0] < DOUBTFUL_SCORE:
            return bool(result.no_speech_prob > NO_SPEECH_CHANCE) or is_wordless(words)
        return not re.search(r"\w", words)

    def _detect(self, encoded: Any, usual: str) -> str:
        if not self._whisper.model.is_multilingual:
            return "en"
        token, chance = self._whisper.model.detect_language(encoded)[0][0]
        return language_code(token[2:-2]) if chance >= SURE_OF_LANGUAGE else usual

    def _tokenizer(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        multilingual = self._whisper.model.is_multilingual
        code = self._own_codes[language]
        return Tokenizer(self._whisper.hf_tokenizer, multilingual, "transcribe", code)

    @staticmethod
    def _prompt(tokenizer: Any, hotwords: Sequence[str]) -> list[int]:
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        if not hotwords:
            return prompt
        tokens = tokenizer.encode(f" {', '.join(hotwords)}.")
        text_tokens = [token for token in tokens if token < tokenizer.eot]
        return [tokenizer.sot_prev, *text_tokens[:MAX_HOTWORD_TOKENS], *prompt]


def repeats_itself(text: str) -> bool:
    """As the decoder may after a short window. Only a full one tells if the caller did that."""
    words = tuple(words_in(text))
    if any(words[:count] == words[-count:] for count in range(2, len(words) // 2 + 1)):
        return True
    endings, runs = (
        [words[at : at + length] for at in range(len(words) - length + 1)]
        for length in (REPEATED_ENDING, REPEATED_RUN)
    )
    return words[-REPEATED_ENDING:] in endings[:-1] or len(set(runs)) < len(runs)


def _span(text: str, timed: Any) -> Span:
    return Span(text.strip(), float(timed.start), float(timed.end))


class _Utterance(Utterance):
    def __init__(self, whisper: Whisper, hints: Hints) -> None:
        self._whisper = whisper
        self._hints = hints
        self._settled: list[str] = []  # the state is touched on the worker's thread only
        self._settled_samples = 0

    async def partial(self, audio: Samples, ticket: Ticket) -> Transcript:
        return await self._whisper.worker.run(ticket, lambda: self._read(audio, careful=False))

    async def final(self, audio: Samples, ticket: Ticket) -> Transcript:
        return await self._whisper.worker.run(ticket, lambda: self._read(audio, careful=True))

    def _read(self, audio: Samples, *, careful: bool) -> Transcript:
        while len(rest := audio[self._settled_samples :]) > PASSAGE_S * RATE:
            cut = quietest_point(rest, PASSAGE_S * RATE // 2, (PASSAGE_S - 2) * RATE)
            self._settled.append(self._whisper.read(rest[:cut], self._hints, careful=True).text)
            self._settled_samples += cut
        last = self._whisper.read(rest, self._hints, careful=careful)
        return Transcript(" ".join(filter(None, [*self._settled, last.text])), last.language)


ENGINE = EngineSpec(WhisperOptions, Whisper, ("faster_whisper",))
