"""One Piper voice, cut in two so that its sound can start before the sentence is finished.

The first half plans a whole run of phonemes. The second, which costs most, is a convolution, so it
can turn any part of that plan into sound.
"""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from piper import PiperConfig, PiperVoice

from agent.audio.pcm import Samples
from agent.engines.native import onnx_session
from agent.engines.tts.piper.halves import SPEAKER_INPUT
from agent.errors import NamedError
from agent.text.languages import language_code
from agent.text.lipsync import Span

MAX_RUN_PHONEMES = 160  # memory grows with a run, and a few digits can make hundreds of phonemes
OWN_PHONEMIZERS = {"pinyin": "zh", "japanese": "ja", "thai": "th", "hebrew": "he"}
CONTEXT_FRAMES = 12  # how far the vocoder looks to each side
FIRST_CHUNK_FRAMES, LARGEST_CHUNK_FRAMES = 28, 112


@dataclass(frozen=True, eq=False)
class Run:
    latent: Samples  # one column a frame
    phonemes: list[Span]  # in samples

    @property
    def frames(self) -> int:
        return int(self.latent.shape[-1])

    def stretched(self, ratio: float) -> Run:
        """Longer or shorter at the same pitch, by repeating or leaving out a few frames."""
        count = max(1, round(self.frames * ratio))
        picked = ((np.arange(count) + 0.5) * self.frames / count).astype(int)
        ratio = count / self.frames
        phonemes = [Span(each.text, each.start * ratio, each.end * ratio) for each in self.phonemes]
        return Run(self.latent[..., picked], phonemes)


class PiperNetwork:
    def __init__(
        self, halves: tuple[Path, Path], settings: Path, threads: int, downloads: Path
    ) -> None:
        self._config = PiperConfig.from_dict(json.loads(settings.read_text(encoding="utf-8")))
        self.rate: int = self._config.sample_rate
        self.hop: int = self._config.hop_length
        own = OWN_PHONEMIZERS.get(self._config.phoneme_type.value)
        self.language = own or language_code(self._config.espeak_voice.split("-")[0])
        self._speaker = {}
        speakers = range(self._config.num_speakers)
        self.other_speakers = [n for n in speakers if n != self._config.default_speaker_id]
        if self._config.num_speakers > 1:
            self._speaker = {SPEAKER_INPUT: np.array([self._config.default_speaker_id], np.int64)}
        planner, vocoder = halves
        self._planner = onnx_session(planner, threads)
        self._vocoder = onnx_session(vocoder, threads, optimise=True)
        self._voice = PiperVoice(self._planner, self._config, download_dir=downloads)

    def as_speaker(self, number: int) -> PiperNetwork:
        """It shares the weights."""
        other = copy.copy(self)
        other._speaker = {SPEAKER_INPUT: np.array([number], np.int64)}
        return other

    def phonemize(self, text: str) -> list[list[str]]:
        # Piper would read what follows two brackets as raw phonemes.
        try:
            return [each for each in self._voice.phonemize(text.replace("[[", "")) if each]
        except ImportError as error:
            raise NamedError(
                "model_unavailable",
                f"This voice needs {error.name}. The extra `cjk` has it for Chinese and Japanese, "
                f"or: pip install 'piper-tts[{self.language}]'",
            ) from None

    def plan(self, text: str, stretch: float = 1, *, steady: bool = False) -> Iterator[Run]:
        config, noise = self._config, 0 if steady else 1
        scales = [config.noise_scale * noise, config.length_scale * stretch]
        scales.append(config.noise_w_scale * noise)
        for sentence in self.phonemize(text):
            for run in _runs(sentence):
                yield self._plan([each for each in run if each in config.phoneme_id_map], scales)

    def sound(self, run: Run) -> Iterator[Samples]:
        """A small chunk first, then larger ones, which waste less on their context."""
        start, size = 0, FIRST_CHUNK_FRAMES
        while start < run.frames:
            lead = min(start, CONTEXT_FRAMES)
            latent = run.latent[..., start - lead : start + size + CONTEXT_FRAMES]
            inputs = {self._vocoder.get_inputs()[0].name: np.ascontiguousarray(latent)}
            (audio,) = self._vocoder.run(None, inputs | self._speaker)
            yield audio.ravel()[lead * self.hop : (lead + size) * self.hop]
            start, size = start + size, min(2 * size, LARGEST_CHUNK_FRAMES)

    def _plan(self, phonemes: list[str], scales: list[float]) -> Run:
        ids = self._voice.phonemes_to_ids(phonemes)
        inputs = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array(scales, np.float32),
        }
        latent, durations = self._planner.run(None, inputs | self._speaker)
        edges = np.cumsum([0, *durations.ravel()]) * self.hop
        # A phoneme's pad counts as part of it. Pinyin has one only after a whole syllable.
        bare = len(self._voice.phonemes_to_ids([]))
        lengths = (len(self._voice.phonemes_to_ids([each])) - bare for each in phonemes)
        opening = bare - len(self._config.phoneme_id_map["$"])
        bounds = pairwise(edges[[0, *accumulate(lengths, initial=opening)]].tolist())
        spans = [Span(each, *edge) for each, edge in zip(["^", *phonemes], bounds, strict=True)]
        return Run(latent, spans)


def _runs(phonemes: list[str]) -> Iterator[list[str]]:
    """Cut between words, or after a tone. A phoneme may have several letters."""
    while len(phonemes) > MAX_RUN_PHONEMES:
        gaps = [at for at in range(1, MAX_RUN_PHONEMES) if phonemes[at] in tuple(" 12345")]
        cut = max(gaps, default=MAX_RUN_PHONEMES - 1) + 1
        yield phonemes[:cut]
        phonemes = phonemes[cut:]
    yield phonemes
