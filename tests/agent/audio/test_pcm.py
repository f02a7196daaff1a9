import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from agent.audio.file_reader import read_sound
from agent.audio.pcm import RATE, InputFormat, StreamDecoder, decode, encode
from agent.errors import NamedError


def tone(rate, seconds=0.5):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)).astype("f")


def audio_file(samples, rate, format, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=format, **options)
    return io.BytesIO(file.getvalue())


@given(
    st.sampled_from([8000, 11_025, 16_000, 44_100, 48_000, 96_000]),
    st.sampled_from(["pcm16", "float32", "mulaw", "alaw"]),
    st.integers(1, 2),
    st.integers(33, 3001),
)
def test_any_format_in_any_chunks_gives_the_same_sound(rate, encoding, channels, size):
    data = encode(np.repeat(tone(rate), channels), encoding)
    decoder = StreamDecoder(InputFormat(rate=rate, format=encoding, channels=channels))
    parts = [decoder.feed(data[i : i + size]) for i in range(0, len(data), size)]
    heard = np.concatenate([*parts, decoder.flush()])
    assert abs(len(heard) - RATE // 2) <= 1
    assert np.abs(heard[200:7800] - tone(RATE)[200:7800]).max() < 0.03


@pytest.mark.parametrize(("law", "subtype"), [("mulaw", "ULAW"), ("alaw", "ALAW")])
def test_g711_agrees_with_libsndfile(law, subtype):
    codes = bytes(range(256))
    expected, _ = soundfile.read(
        io.BytesIO(codes),
        dtype="float32",
        format="RAW",
        subtype=subtype,
        samplerate=8000,
        channels=1,
    )
    assert np.array_equal(decode(codes, law), expected)
    assert np.array_equal(decode(encode(expected, law), law), expected)


def test_floats_that_are_not_sound_are_tamed():
    data = np.float32([np.nan, np.inf, -7, 0.5]).tobytes()
    assert decode(data, "float32").tolist() == [0, 1, -1, 0.5]


@pytest.mark.parametrize(
    ("format", "rate"), [("WAV", 8000), ("FLAC", 96_000), ("MP3", 44_100), ("OGG", 22_050)]
)
def test_stereo_files_are_read_as_mono(format, rate):
    stereo = np.stack([tone(rate, 1), np.zeros(rate, "f")], axis=1)
    sound = read_sound(audio_file(stereo, rate, format), RATE, 10)
    assert sound.seconds == pytest.approx(1, abs=0.06)
    assert np.abs(sound.samples[2000:-2000]).max() == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("data", [b"", b"hello" * 100, b"RIFF\x00\x00\x00\x00WAVE"])
def test_what_is_not_audio_is_refused(data):
    with pytest.raises(NamedError, match="not audio"):
        read_sound(io.BytesIO(data), RATE, 10)


def test_a_playlist_cannot_name_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("private.wav", tone(RATE), RATE)
    with pytest.raises(NamedError, match="not audio"):
        read_sound(io.BytesIO(b"ffconcat version 1.0\nfile private.wav\n"), RATE, 10)


def test_long_audio_is_refused_before_it_is_all_decoded():
    file = audio_file(tone(RATE, 600), RATE, "WAV")
    with pytest.raises(NamedError, match="over 2 s"):
        read_sound(file, RATE, 2)
    assert file.tell() < len(file.getvalue()) / 2
