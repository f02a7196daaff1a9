"""Piper voices on ONNX Runtime."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import langcodes
import numpy as np

from agent.audio.acoustics import Traits, measure
from agent.audio.adaptation import Adaptation, adapt, filtered
from agent.audio.file_reader import read_sound_file, wav_bytes
from agent.audio.pcm import RATE, Samples, Sound, joined, silence
from agent.engines import hub
from agent.engines.base import AdaptingSynthesizer, Threaded, TimedSound, Voice
from agent.engines.tts.piper.halves import halves_of
from agent.engines.tts.piper.network import PiperNetwork, Run
from agent.engines.tts.piper.options import DEFAULT_VOICES, PiperOptions
from agent.engines.tts.piper.pitch import PitchReader
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP, Ticket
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
# These voices cannot read English.
OTHER_SAMPLE_TEXTS = {
    "zh": "早上好，谢谢你的来电。你想要点什么？那座旧桥今天关了，我们应该走村里的小路。",
    "ja": "おはようございます。何になさいますか。古い橋は今日は通れません。村の道を行きましょう。",
    "th": "สวัสดีตอนเช้า ขอบคุณที่โทรมา วันนี้สะพานเก่าปิด เราควรใช้ทางผ่านหมู่บ้าน นี่คือเงินทอนของคุณ",
    "he": "בוקר טוב, ותודה שהתקשרת. מה תרצה? הגשר הישן סגור היום. כדאי ללכת דרך הכפר.",
}
LEVEL_TEXT = "Ah, how are you?"

VOICE_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")
MAX_RECORDING_S = 60
LOUDNESS = 0.6  # the peak of that text, which leaves room for louder words
AUDIBLE = 0.006
EDGE_S = 0.02
# From a clause's last phoneme to its end.
SENTENCE_PAUSE_S = 0.3
COMMA_PAUSE_S = 0.14
PHRASE_PAUSE_S = 0.04


class Piper(Threaded, AdaptingSynthesizer):
    def __init__(self, options: PiperOptions, cache_dir: Path) -> None:
        super().__init__("synthesiser", options.threads, stage=2)
        self.model = hub.label(options.model)
        self._options = options
        self._cache_dir = cache_dir
        self._versions: dict[str, str] = {}
        self._networks: dict[str, PiperNetwork] = {}
        self._gains: dict[str, float] = {}
        self._traits: dict[str, Traits] = {}
        self._pitch_readers: dict[str, PitchReader] = {}

    async def start(self) -> None:
        await super().start()
        await all_of(*map(self._measure, self._networks))

    async def _measure(self, voice: str) -> None:
        sample = await self.sample(voice)
        traits = await asyncio.to_thread(lambda: measure(sample.at_rate(RATE)))
        self._traits[voice] = traits.saying(self._text(voice, SAMPLE_TEXT))

    def load(self) -> None:
        voices = []
        for name, weights, settings in self._voice_files():
            self._versions[name] = f"{weights.resolve()} {weights.stat().st_mtime_ns}"
            halves = halves_of(weights, self._cache_dir / "piper-2" / self._cache_name(name))
            network = self._networks[name] = PiperNetwork(
                halves, settings, self._options.threads, self._cache_dir
            )
            self._gains[name] = self._gain(name)
            self._pitch_readers[name] = self._pitch_reader(name)
            voices.append(_described(name, network.language))
        self.voices = voices

    def speak(
        self, text: str, voice: str, ticket: Ticket, mood: str | None = None
    ) -> AsyncGenerator[Sound]:
        return self.worker.stream(ticket, lambda: self._synthesize(text, voice, None))

    def adapt(self, voice: str, caller: Traits) -> Adaptation:
        return adapt(self._traits[voice], caller)

    def speak_adapted(
        self, text: str, voice: str, ticket: Ticket, adaptation: Adaptation
    ) -> AsyncGenerator[Sound]:
        return self.worker.stream(ticket, lambda: self._synthesize(text, voice, adaptation))

    async def sample(self, voice: str) -> Sound:
        return await self.recording(self._text(voice, SAMPLE_TEXT), voice)

    async def recording(self, text: str, voice: str) -> Sound:
        """Made once and kept on disk, since Piper never reads a text twice alike."""
        path = self._kept_file(voice, text, "wav")
        if not path.exists():
            clauses = clauses_of(text, verbatim=True)
            sounds = (s for clause in clauses async for s in self.speak(clause, voice, STARTUP))
            wav = wav_bytes(await joined(sounds))
            await asyncio.to_thread(hub.made_once, path, lambda partial: partial.write_bytes(wav))
        rate = self._networks[voice].rate
        return await asyncio.to_thread(read_sound_file, path, rate, MAX_RECORDING_S)

    def _text(self, voice: str, english: str) -> str:
        return OTHER_SAMPLE_TEXTS.get(self._networks[voice].language, english)

    def _gain(self, voice: str) -> float:
        def find(partial: Path) -> None:
            network = self._networks[voice]
            runs = network.plan(self._text(voice, LEVEL_TEXT), steady=True)
            peak = max(np.abs(chunk).max() for run in runs for chunk in network.sound(run))
            partial.write_text(str(LOUDNESS / max(float(peak), 0.01)))

        return float(hub.made_once(self._kept_file(voice, LEVEL_TEXT, "gain"), find).read_text())

    def _pitch_reader(self, voice: str) -> PitchReader:
        def fit(partial: Path) -> None:
            network, clauses = (
                self._networks[voice],
                clauses_of(self._text(voice, SAMPLE_TEXT), verbatim=True),
            )
            runs = [run for clause in clauses for run in network.plan(clause)]
            with partial.open("wb") as file:  # given a path, numpy would add its own suffix
                np.save(file, PitchReader.fit(network, runs).weights)

        path = self._kept_file(voice, SAMPLE_TEXT, "pitch.npy")
        return PitchReader(np.load(hub.made_once(path, fit)))

    def _kept_file(self, voice: str, text: str, suffix: str) -> Path:
        return self._cache_dir / "recordings" / f"{self._cache_name(voice, text)}.{suffix}"

    def _cache_name(self, voice: str, text: str = "") -> str:
        key = hashlib.sha256(f"{self._versions[voice]} {text}".encode()).hexdigest()[:16]
        return f"{voice}-{key}"

    def _plan_adapted(
        self, text: str, voice: str, adaptation: Adaptation
    ) -> tuple[list[Run], Adaptation]:
        """The runs, and the adaptation with the pitch that these very runs need."""
        runs = list(self._networks[voice].plan(text, adaptation.pitch * adaptation.stretch))
        if not (runs and (usual_hz := self._traits[voice].pitch_hz)):
            return runs, adaptation
        correction = self._pitch_readers[voice].correction(runs, usual_hz)
        runs = [run.stretched(correction) for run in runs]  # so that the pace stays
        return runs, replace(adaptation, pitch=adaptation.pitch * correction)

    def _synthesize(self, text: str, voice: str, adaptation: Adaptation | None) -> Iterator[Sound]:
        network, gain = self._networks[voice], np.float32(self._gains[voice])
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

    def _voice_files(self) -> Iterator[tuple[str, Path, Path]]:
        source = self._options.model
        if not hub.is_local(source):
            for name in self._options.voice_ids():
                file = _hub_path(name)
                yield name, hub.fetch_file(source, file), hub.fetch_file(source, f"{file}.json")
            return
        found = {path.stem: path for path in sorted(Path(source).expanduser().rglob("*.onnx"))}
        for name in self._options.voices or found or ["VOICE"]:
            if name not in found or not Path(f"{found[name]}.json").exists():
                raise NamedError(
                    "model_unavailable", f"{source} needs {name}.onnx and {name}.onnx.json."
                )
            yield name, found[name], Path(f"{found[name]}.json")


def _described(name: str, language: str) -> Voice:
    if not (parts := VOICE_NAME.fullmatch(name)):
        return Voice(name, language)
    accent = langcodes.get(parts[1]).territory_name() or ""
    return Voice(name, language, parts[3].replace("_", " ").title(), accent)


def _hub_path(name: str) -> str:
    if not (parts := VOICE_NAME.fullmatch(name)):
        raise NamedError(
            "model_unavailable", f"{name!r} is not a Piper voice name, like {DEFAULT_VOICES[0]}."
        )
    locale, family, speaker, quality = parts.groups()
    return f"{family}/{locale}/{speaker}/{quality}/{name}.onnx"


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
