"""What the client was sent to play, as the microphone's side needs it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence

from agent.audio.pcm import InputFormat, OutputFormat, Samples, StreamDecoder

BATCH_FRAMES = 12
MAX_FRAMES = 256  # ten seconds, for a client that sends no audio


class Loudspeaker:
    """Frames are added on the event loop, and decoded together on the detector's thread."""

    def __init__(
        self, audio_out: OutputFormat, listeners: Sequence[Callable[[Samples, float], None]]
    ) -> None:
        self._format = InputFormat(**audio_out.model_dump())
        self._decoder = StreamDecoder(self._format)
        self._listeners = listeners
        self._sent: deque[tuple[bytes, float]] = deque(maxlen=MAX_FRAMES)

    def add(self, frame: bytes, now: float) -> None:
        self._sent.append((frame, now))

    def catch_up(self, *, at_once: bool) -> None:
        if not (at_once or len(self._sent) >= BATCH_FRAMES):
            return
        while self._sent:
            run, began = self._sent.popleft()
            while self._sent and self._sent[0][1] <= began + self._format.seconds_in(len(run)):
                run += self._sent.popleft()[0]
            samples = self._decoder.feed(run)
            for listener in self._listeners:
                listener(samples, began)
