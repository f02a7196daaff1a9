"""Reading a clause's pitch from its plan, on a real voice with seeded noise."""

import numpy as np
import onnxruntime
import pytest

from agent.audio.acoustics import measure, pitches_at
from agent.audio.pcm import RATE, Sound
from agent.engines.hub import fetch_file
from agent.engines.tts.piper.halves import halves_of
from agent.engines.tts.piper.network import PiperNetwork
from agent.engines.tts.piper.pitch import PitchReader
from agent.engines.tts.piper.synthesizer import SAMPLE_TEXT
from tests.conftest import FEMALE

pytestmark = pytest.mark.slow
LINES = [
    "Yes, of course!",
    "Would you like anything else?",
    "Nobody has crossed the river since last winter.",
    "One ale, coming up.",
    "She went home early because it was raining.",
    "Hello there!",
]


@pytest.fixture
def network(tmp_path):
    onnxruntime.set_seed(0)
    file = f"en/en_US/ljspeech/medium/{FEMALE}.onnx"
    weights, settings = (fetch_file("rhasspy/piper-voices", f) for f in (file, f"{file}.json"))
    return PiperNetwork(halves_of(weights, tmp_path / "halves"), settings, 2, tmp_path)


def sound_of(network, run):
    return Sound(np.concatenate(list(network.sound(run))), network.rate)


def pitch_of(network, run):
    return measure(sound_of(network, run).at_rate(RATE)).pitch_hz


def melody_of(network, run):
    speech = sound_of(network, run).at_rate(RATE)
    return pitches_at(speech, np.linspace(0, len(speech), 200).astype(int), 0.3)


def test_corrected_clauses_are_nearer_to_one_pitch(network):
    reader = PitchReader.fit(network, list(network.plan(SAMPLE_TEXT)))
    runs = [next(network.plan(line)) for line in LINES * 4]
    plain = np.array([pitch_of(network, run) for run in runs])
    usual = np.median(plain)
    corrected = plain * [reader.correction([run], usual) for run in runs]
    before, after = (np.abs(12 * np.log2(each / usual)).mean() for each in (plain, corrected))
    assert after < 0.75 * before


@pytest.mark.parametrize("ratio", [0.8, 1.25])
def test_a_stretched_run_keeps_its_pitch_and_its_phonemes_follow(network, ratio):
    run = next(network.plan(LINES[2], steady=True))
    stretched = run.stretched(ratio)
    length = len(sound_of(network, stretched).samples)
    assert length == pytest.approx(ratio * len(sound_of(network, run).samples), rel=0.01)
    assert stretched.phonemes[-1].end / length == pytest.approx(
        run.phonemes[-1].end / (run.frames * network.hop)
    )
    before, after = (melody_of(network, each) for each in (run, stretched))
    is_voiced = (before > 0) & (after > 0)
    assert np.median(after[is_voiced] / before[is_voiced]) == pytest.approx(1, abs=0.03)
