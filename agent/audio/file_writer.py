"""Speech as a file that can be sent while it is still being made."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, Literal

import av
import av.filter

from agent.audio.pcm import Sound, encode

FileFormat = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]

RATE = 24_000
MEDIA_TYPES: dict[FileFormat, str] = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}
_CONTAINERS_AND_CODECS = {
    "mp3": ("mp3", "libmp3lame"),
    "opus": ("ogg", "libopus"),
    "aac": ("adts", "aac"),
    "flac": ("flac", "flac"),
    "wav": ("wav", "pcm_s16le"),
    "pcm": ("s16le", "pcm_s16le"),
}


class _Pipe:
    """It cannot seek, so FFmpeg writes headers that need no later correction."""

    def __init__(self) -> None:
        self.data = b""

    def write(self, data: bytes) -> int:
        self.data += data
        return len(data)


class FileEncoder:
    """Mono at 24 kHz. `speed` changes the pace and not the pitch."""

    def __init__(self, file_format: FileFormat, speed: float = 1) -> None:
        container, codec = _CONTAINERS_AND_CODECS[file_format]
        self._pipe: Any = _Pipe()
        self._file = av.open(self._pipe, "w", container, container_options={"flush_packets": "1"})
        self._stream: Any = self._file.add_stream(codec, rate=RATE, layout="mono")
        self._speed = speed
        self._graph: av.filter.Graph | None = None
        self._position = 0

    def feed(self, sound: Sound) -> bytes:
        frame = av.AudioFrame("s16", "mono", len(sound.samples))
        frame.planes[0].update(encode(sound.samples, "pcm16"))
        frame.sample_rate, frame.pts = sound.rate, self._position
        self._position += len(sound.samples)
        self._graph = self._graph or self._filters(sound.rate)
        self._graph.push(frame)
        self._encode_filtered(self._graph)
        return self._take()

    def finish(self) -> bytes:
        if self._graph:
            self._graph.push(None)
            self._encode_filtered(self._graph)
        self._file.mux(self._stream.encode(None))
        self._file.close()
        return self._take()

    def _filters(self, rate: int) -> av.filter.Graph:
        graph = av.filter.Graph()
        source = graph.add_abuffer(
            sample_rate=rate, format="s16", layout="mono", time_base=Fraction(1, rate)
        )
        # One atempo covers 0.5 to 2 well, so two share the change.
        tempo = [graph.add("atempo", str(self._speed**0.5)) for _ in range(2 * (self._speed != 1))]
        resample = graph.add("aresample", str(RATE))
        graph.link_nodes(source, *tempo, resample, graph.add("abuffersink")).configure()
        return graph

    def _encode_filtered(self, graph: av.filter.Graph) -> None:
        while True:
            try:
                frame = graph.pull()
            except (BlockingIOError, EOFError):
                return
            self._file.mux(self._stream.encode(frame))

    def _take(self) -> bytes:
        data, self._pipe.data = self._pipe.data, b""
        return bytes(data)
