"""Piper voices on ONNX Runtime."""

from __future__ import annotations

import asyncio
import hashlib
import math
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from agent.audio.acoustics import measure
from agent.audio.adaptation import Adaptation, filtered
from agent.audio.file_reader import read_sound_file, wav_bytes
from agent.audio.pcm import RATE, Samples, Sound, joined, silence
from agent.engines import hub
from agent.engines.base import AdaptingSynthesizer, Threaded, TimedSound, Voice
from agent.engines.tts.piper.catalogue import card_of, described, files_of
from agent.engines.tts.piper.halves import halves_of
from agent.engines.tts.piper.network import PiperNetwork, Run
from agent.engines.tts.piper.options import PiperOptions
from agent.engines.tts.piper.pitch import PitchReader
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP, Priority, Ticket
from agent.runtime.tasks import all_of
from agent.text.clauses import clauses_of
from agent.text.lipsync import Span, is_sound, word_spans

# A voice's pitch depends on what it says, so this is varied, and like what an agent says.
SAMPLE_TEXT = (
    "Good morning, and thank you for calling. I can help you with that. What would you like? "
    "The old bridge is closed today. We should take the village path. That sounds good to me. "
    "Here is your change. I am not sure, but I think it was about noon. "
    "Most people judge the weather from the top of the hill. Let me know if you need more."
)
SHORT_SAMPLE_TEXT = SAMPLE_TEXT[: SAMPLE_TEXT.index(" We should")]
# These voices cannot read English.
OTHER_SAMPLE_TEXTS = {
    "zh": "早上好，谢谢你的来电。你想要点什么？那座旧桥今天关了，我们应该走村里的小路。",
    "ja": "おはようございます。何になさいますか。古い橋は今日は通れません。村の道を行きましょう。",
    "th": "สวัสดีตอนเช้า ขอบคุณที่โทรมา วันนี้สะพานเก่าปิด เราควรใช้ทางผ่านหมู่บ้าน นี่คือเงินทอนของคุณ",
    "he": "בוקר טוב, ותודה שהתקשרת. מה תרצה? הגשר הישן סגור היום. כדאי ללכת דרך הכפר.",
}
LEVEL_TEXT = "Ah, how are you?"

IDLE = Ticket("voices", Priority.BACKGROUND, due=math.inf)
MAX_RECORDING_S = 60
LOUDNESS = 0.6  # the peak of that text, which leaves room for louder words
AUDIBLE = 0.006
EDGE_S = 0.02
# From a clause's last phoneme to its end.
SENTENCE_PAUSE_S = 0.3
COMMA_PAUSE_S = 0.14
PHRASE_PAUSE_S = 0.04


@dataclass
class _Loaded:
    voice: Voice
    network: PiperNetwork
    version: str
    gain: float = 1
    pitch_reader: PitchReader | None = None
    usual_hz: float | None = None

    def text(self, english: str) -> str:
        return OTHER_SAMPLE_TEXTS.get(self.network.language, english)


class Piper(Threaded, AdaptingSynthesizer):
    def __init__(self, options: PiperOptions, cache_dir: Path) -> None:
        super().__init__("synthesiser", options.threads, stage=2)
        self.model = hub.label(options.model)
        self._options = options
        self._cache_dir = cache_dir
        self._loaded: dict[str, _Loaded] = {}

    async def start(self) -> None:
        await super().start()
        await all_of(*map(self._measure, list(self._loaded)))

    def load(self) -> None:
        self.voices = [self._load(name) for name in self._options.voice_ids()]

    async def more_voices(self, language: str | None = None) -> AsyncIterator[Voice | str]:
        options = self._options
        for name in filter(
            None, [options.unasked_voice(language)] if language else options.voice_ids()
        ):
            try:
                if name not in self._loaded:  # off the worker, which replies need meanwhile
                    await asyncio.to_thread(self._load, name)
                    await self._measure(name)
            except NamedError as error:
                yield f"The voice {name} is left out. {error.message}"
                continue
            own = self._loaded[name]
            yield (voice := own.voice)
            for number in own.network.other_speakers:
                # The pitch reader is fitted to the default speaker.
                speaker = _Loaded(voice, own.network.as_speaker(number), own.version, own.gain)
                self._loaded[f"{name}:{number}"] = speaker
                yield replace(voice, id=f"{name}:{number}", name=f"{voice.name or name} {number}")

    def _load(self, name: str) -> Voice:
        weights, settings = files_of(self._options.model, name)
        version = f"{weights.resolve()} {weights.stat().st_mtime_ns}"
        halves = halves_of(weights, self._cache_dir / "piper-2" / _cache_name(name, version))
        network = PiperNetwork(halves, settings, self._options.threads, self._cache_dir)
        voice = described(name, network.language, card_of(self._options.model, name))
        own = _Loaded(
            replace(voice, sex=None) if network.other_speakers else voice, network, version
        )
        own.gain, own.pitch_reader = self._gain(name, own), self._pitch_reader(name, own)
        self._loaded[name] = own
        return own.voice

    async def _measure(self, voice: str) -> None:
        sample = await self.sample(voice)
        traits = await asyncio.to_thread(lambda: measure(sample.at_rate(RATE)))
        self._loaded[voice].usual_hz = traits.pitch_hz

    def version_of(self, voice: str) -> str:
        return self._loaded[voice].version

    def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        return self.worker.stream(ticket, lambda: self._synthesize(text, voice, None))

    def speak_adapted(
        self, text: str, voice: str, ticket: Ticket, adaptation: Adaptation
    ) -> AsyncGenerator[Sound]:
        return self.worker.stream(ticket, lambda: self._synthesize(text, voice, adaptation))

    def sample_text(self, voice: str) -> str:
        own = self._loaded[voice]
        return own.text(SAMPLE_TEXT if own.pitch_reader else SHORT_SAMPLE_TEXT)

    async def sample(self, voice: str) -> Sound:
        if self._loaded[voice].pitch_reader:
            return await self.recording(self.sample_text(voice), voice)
        return await self._read(self.sample_text(voice), voice, IDLE)  # one of hundreds

    async def recording(self, text: str, voice: str) -> Sound:
        """Made once and kept on disk, since Piper never reads a text twice alike."""
        own = self._loaded[voice]
        path = self._kept_file(voice, own, text, "wav")
        if not path.exists():
            wav = wav_bytes(await self._read(text, voice, STARTUP))
            await asyncio.to_thread(hub.made_once, path, lambda partial: partial.write_bytes(wav))
        return await asyncio.to_thread(read_sound_file, path, own.network.rate, MAX_RECORDING_S)

    async def _read(self, text: str, voice: str, ticket: Ticket) -> Sound:
        clauses = clauses_of(text, verbatim=True)
        return await joined(
            s for clause in clauses async for s in self.speak(clause, voice, ticket)
        )

    def _gain(self, voice: str, own: _Loaded) -> float:
        def find(partial: Path) -> None:
            runs = own.network.plan(own.text(LEVEL_TEXT), steady=True)
            peak = max(np.abs(chunk).max() for run in runs for chunk in own.network.sound(run))
            partial.write_text(str(LOUDNESS / max(float(peak), 0.01)))

        path = self._kept_file(voice, own, LEVEL_TEXT, "gain")
        return float(hub.made_once(path, find).read_text())

    def _pitch_reader(self, voice: str, own: _Loaded) -> PitchReader:
        def fit(partial: Path) -> None:
            clauses = clauses_of(own.text(SAMPLE_TEXT), verbatim=True)
            runs = [run for clause in clauses for run in own.network.plan(clause)]
            with partial.open("wb") as file:  # given a path, numpy would add its own suffix
                np.save(file, PitchReader.fit(own.network, runs).weights)

        path = self._kept_file(voice, own, SAMPLE_TEXT, "pitch.npy")
        return PitchReader(np.load(hub.made_once(path, fit)))

    def _kept_file(self, voice: str, own: _Loaded, text: str, suffix: str) -> Path:
        return self._cache_dir / "recordings" / f"{_cache_name(voice, own.version, text)}.{suffix}"

    def _plan_adapted(
        self, text: str, voice: str, adaptation: Adaptation
    ) -> tuple[list[Run], Adaptation]:
        """The runs, and the adaptation with the pitch that these very runs need."""
        own = self._loaded[voice]
        runs = list(own.network.plan(text, adaptation.pitch * adaptation.stretch))
        if not (runs and own.pitch_reader and own.usual_hz):
            return runs, adaptation
        correction = own.pitch_reader.correction(runs, own.usual_hz)
        runs = [run.stretched(correction) for run in runs]  # so that the pace stays
        return runs, replace(adaptation, pitch=adaptation.pitch * correction)

    def _synthesize(self, text: str, voice: str, adaptation: Adaptation | None) -> Iterator[Sound]:
        network, gain = self._loaded[voice].network, np.float32(self._loaded[voice].gain)
        if adaptation:
            runs, adaptation = self._plan_adapted(text, voice, adaptation)
            rate = round(network.rate * adaptation.pitch)
        else:
            runs, rate = list(network.plan(text)), network.rate
        chunks: Iterator[Samples] = (chunk * gain for run in runs for chunk in network.sound(run))
        if adaptation:
            chunks = filtered(chunks, rate, adaptation)
        first = next(chunks, silence())
        # A soft consonant may be below any level, so no more than the opening pause is cut.
        start = min(_onset(first, rate), int(runs[0].phonemes[0].end)) if runs else 0
        phonemes, offset = [], -start
        for run in runs:
            for each in run.phonemes:
                edges = (max(0, offset + edge) / rate for edge in (each.start, each.end))
                phonemes.append(Span(each.text, *edges))
            offset += run.frames * network.hop
        ends = [each.end for each in phonemes if is_sound(each.text)]
        if not ends:
            return
        seconds = ends[-1] + _pause_after(text)
        phonemes = [Span(p.text, min(p.start, seconds), min(p.end, seconds)) for p in phonemes]
        words = word_spans(text.split(), phonemes, lambda word: _sounds_in(network, word))
        fitted = _fitted(chain([first[start:]], chunks), round(seconds * rate), rate)
        yield TimedSound(next(fitted), rate, seconds, words, tuple(phonemes))
        yield from (Sound(chunk, rate) for chunk in fitted)


def _cache_name(voice: str, version: str, text: str = "") -> str:
    return f"{voice}-{hashlib.sha256(f'{version} {text}'.encode()).hexdigest()[:16]}"


def _sounds_in(network: PiperNetwork, word: str) -> int:
    return sum(is_sound(phoneme) for sentence in network.phonemize(word) for phoneme in sentence)


def _onset(samples: Samples, rate: int) -> int:
    """Silence before a reply is latency."""
    audible = np.flatnonzero(np.abs(samples) > AUDIBLE)
    return max(0, int(audible[0]) - int(EDGE_S * rate)) if len(audible) else 0


def _pause_after(text: str) -> float:
    if re.search(r"[.!?…。！？]\W*$", text):
        return SENTENCE_PAUSE_S
    return PHRASE_PAUSE_S if text[-1].isalnum() else COMMA_PAUSE_S


def _fitted(chunks: Iterator[Samples], length: int, rate: int) -> Iterator[Samples]:
    """Padded or faded out to a length, since voices differ in what they leave after a clause."""
    for chunk in chunks:
        left = length - np.arange(min(length, len(chunk)), dtype=np.float32)
        yield chunk[:length] * np.minimum(1, left / np.float32(EDGE_S * rate))
        if (length := length - len(chunk)) <= 0:
            return
    yield silence(length)
