"""Audio files, in whatever container and codec people have them."""

from __future__ import annotations

import base64
import io
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soundfile

from agent.audio.pcm import Samples, Sound
from agent.errors import NamedError

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".webm")
# Playlists (HLS, concat) are left out: they would have FFmpeg open other paths and URLs.
_CONTAINERS = "wav,w64,flac,mp3,ogg,mov,mp4,m4a,matroska,webm,aac,aiff,au,caf"


def read_sound(file: BinaryIO, rate: int, max_seconds: float) -> Sound:
    """Decode to mono at `rate`, stopping as soon as the audio proves too long."""
    chunks: list[Samples] = []
    length = 0
    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
    try:
        with av.open(file, "r", container_options=options, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise NamedError("bad_audio", "The file has no audio track.")
            resampler = av.AudioResampler("fltp", rate=rate)
            for frame in container.decode(audio=0):
                for converted in resampler.resample(frame):
                    chunks.append(converted.to_ndarray().mean(axis=0, dtype=np.float32))
                    length += converted.samples
                if length > max_seconds * rate:
                    raise NamedError(
                        "audio_too_long", f"The audio is over {max_seconds:g} s long. Split it."
                    )
            chunks += [
                tail.to_ndarray().mean(axis=0, dtype=np.float32)
                for tail in resampler.resample(None)
            ]
    except (av.FFmpegError, ValueError, OSError) as error:
        raise NamedError(
            "bad_audio", "This is not audio that can be read. Use WAV, FLAC, MP3, OGG, M4A or WebM."
        ) from error
    if not chunks:
        raise NamedError("bad_audio", "The file holds no samples.")
    return Sound(np.nan_to_num(np.concatenate(chunks)).clip(-1, 1), rate)


def read_sound_file(path: Path, rate: int, max_seconds: float) -> Sound:
    try:
        with path.open("rb") as file:
            return read_sound(file, rate, max_seconds)
    except OSError as error:
        raise NamedError("bad_audio", f"{path}: {error.strerror}.") from None
    except NamedError as error:
        raise NamedError(error.code, f"{path}: {error}") from None


def wav_data_uri(sound: Sound) -> str:
    return f"data:audio/wav;base64,{base64.b64encode(wav_bytes(sound)).decode()}"


def wav_bytes(sound: Sound) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, sound.samples.clip(-1, 1), sound.rate, format="WAV", subtype="PCM_16")
    return file.getvalue()
