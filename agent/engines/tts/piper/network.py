"""One Piper voice, cut in two so that its sound can start before the sentence is finished.

The first half plans a whole run of phonemes. The second, which costs most, is a convolution, so it
can turn any part of that plan into sound.
"""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from piper import PiperConfig, PiperVoice

from agent.audio.pcm import Samples
from agent.engines.native import onnx_session
from agent.engines.tts.piper.halves import SPEAKER_INPUT
from agent.text.lipsync import Span

MAX_RUN_PHONEMES = 160  # memory grows with a run, and a few digits can make hundreds of phonemes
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
    def __init__(self, halves: tuple[Path, Path], settings: Path, threads: int) -> None:
        self._config = PiperConfig.from_dict(json.loads(settings.read_text(encoding="utf-8")))
        self.rate: int = self._config.sample_rate
        self.hop: int = self._config.hop_length
        self.espeak_voice: str = self._config.espeak_voice
        self._speaker = {}
        if self._config.num_speakers > 1:
            self._speaker = {SPEAKER_INPUT: np.array([self._config.default_speaker_id], np.int64)}
        planner, vocoder = halves
        self._planner = onnx_session(planner, threads)
        self._vocoder = onnx_session(vocoder, threads, optimise=True)
        self._voice = PiperVoice(self._planner, self._config)

    def phonemize(self, text: str) -> list[list[str]]:
        # Piper would read what follows two brackets as raw phonemes.
        return [each for each in self._voice.phonemize(text.replace("[[", "")) if each]

    def plan(self, text: str, stretch: float = 1, *, steady: bool = False) -> Iterator[Run]:
        config, noise = self._config, 0 if steady else 1
        scales = [config.noise_scale * noise, config.length_scale * stretch]
        scales.append(config.noise_w_scale * noise)
        for sentence in self.phonemize(text):
            runs = [sentence]
            if len(sentence) > MAX_RUN_PHONEMES:
                runs = [list(run) for run in textwrap.wrap("".join(sentence), MAX_RUN_PHONEMES)]
            for run in runs:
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
        table, spans, at = self._config.phoneme_id_map, [], 0
        for phoneme in ("^", *phonemes):  # each is followed by a pad, which counts as part of it
            after = min(len(ids), at + len(table[phoneme]) + len(table["_"]))
            spans.append(Span(phoneme, float(edges[at]), float(edges[after])))
            at = after
        return Run(latent, spans)
