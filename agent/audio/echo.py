"""Tells the agent's own voice, coming back through a loudspeaker, from the caller's.

Unlike a canceller it needs no time to converge, so the first word of a call is caught too.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from agent.audio.pcm import RATE, Samples, silence

MAX_DELAY_S = 1.5  # from sending a sample to getting it back
WINDOW = 6144  # the microphone's latest samples, which are compared with what was played
SEARCH = 32_768
# A plain correlation finds an echo in its first few milliseconds, but may be fooled for a frame.
LIKELY_CORRELATION = 0.5
# A whitened one needs more sound, but holds in a room. In standard deviations; chance reaches 16.
CERTAIN_PEAK = 20
REMEMBERED_S = 20
BLOCK, STEP = 512, 256
REVERB = 0.75  # of a step's power that may still ring in the next
MARGIN = 5  # how far a band may exceed its predicted echo
FAINT = 0.1  # of the window's loudest step: less than this is no sign of a caller

_TAPER = np.hanning(BLOCK).astype(np.float32)
_FADE = np.minimum(1, np.bartlett(WINDOW) * 24).astype(np.float32)  # edges would line up too
_BAND = slice(SEARCH * 150 // RATE, SEARCH * 3800 // RATE)  # what a telephone keeps


@dataclass(frozen=True, eq=False)
class _Path:
    """The way from the loudspeaker to the microphone."""

    offset: int  # from a sample's number at the microphone to its number as played
    gain: Samples  # of power, in each band
    found_at: float


class EchoGuard:
    def __init__(self) -> None:
        self._played = (0, silence())  # with the number of its first sample
        self._runs_out_at = float("-inf")
        self._heard: deque[Samples] = deque([silence(WINDOW)], maxlen=WINDOW // BLOCK)
        self._heard_count = 0
        self._offset: int | None = None  # a path must be found twice in a row
        self._path: _Path | None = None

    def played(self, samples: Samples, now: float) -> None:
        first, earlier = self._played
        gap = round(RATE * (now - self._runs_out_at)) if len(earlier) else 0
        kept_gap = min(max(0, gap), SEARCH)
        whole = np.concatenate([earlier, silence(kept_gap), samples])
        cut = max(0, len(whole) - (SEARCH - WINDOW))
        self._played = (first + max(0, gap) - kept_gap + cut, whole[cut:])
        self._runs_out_at = max(now, self._runs_out_at) + len(samples) / RATE

    def own_share(self, frame: Samples, voiced: bool, now: float) -> float:
        """How much of a frame's power no echo explains. Give it every frame, in order."""
        self._heard.append(frame)
        self._heard_count += len(frame)
        if not voiced or now > self._runs_out_at + MAX_DELAY_S:
            return 1
        heard, (first, played) = np.concatenate(self._heard)[-WINDOW:], self._played
        likely, certain = _find(heard, played)
        microphone, shares = _spectra(heard), [1.0]
        earlier = self._offset
        self._offset = offset = None if certain is None else first + certain - self._heard_count
        if certain is not None and offset is not None and offset == earlier:
            gain = _gain(microphone, _spectra(_stretch(played, certain)))
            if self._path and now < self._path.found_at + REMEMBERED_S:
                known = self._path.gain  # it rises slowly, as a caller's speech inflates it
                gain = 0.8 * known + 0.2 * np.minimum(gain, 1.5 * known + 1e-5)
            self._path = _Path(offset, gain, now)
        if (path := self._path) and now < path.found_at + REMEMBERED_S:
            speaker = _spectra(_stretch(played, self._heard_count + path.offset - first))
            shares.append(_unexplained(microphone, speaker, path.gain))
        if likely is not None:
            speaker = _spectra(_stretch(played, likely))
            shares.append(_unexplained(microphone, speaker, _gain(microphone, speaker)))
        return min(shares)


def _find(heard: Samples, played: Samples) -> tuple[int | None, int | None]:
    """Where in `played` the window likely starts, and where it certainly does."""
    heard, played = np.diff(heard) * _FADE[1:], np.diff(played)  # so that pitch does not dominate
    cross = fft.rfft(played, SEARCH) * fft.rfft(heard, SEARCH).conj()
    whitened = np.zeros_like(cross)
    whitened[_BAND] = cross[_BAND] / (np.abs(cross[_BAND]) + 1e-12)
    # Rolled so that index 0 is a window that ends where `played` begins.
    plain, sharp = (np.roll(np.abs(fft.irfft(each)), WINDOW) for each in (cross, whitened))
    padded = np.pad(np.square(played, dtype=np.float64), (WINDOW + 1, SEARCH - len(played)))
    sums = np.cumsum(padded)
    energy = (sums[WINDOW:] - sums[:-WINDOW])[:SEARCH]
    plain = plain / np.sqrt((energy + 1e-5 * energy.max()) * np.square(heard).sum() + 1e-20)
    is_certain = sharp.max() > CERTAIN_PEAK * np.sqrt(np.mean(np.square(sharp)))
    return (
        int(plain.argmax()) - WINDOW if plain.max() > LIKELY_CORRELATION else None,
        int(sharp.argmax()) - WINDOW if is_certain else None,
    )


def _stretch(played: Samples, start: int) -> Samples:
    lead = min(WINDOW, max(0, -start))
    part = played[max(0, start) : max(0, start + WINDOW)]
    return np.pad(part, (lead, WINDOW - lead - len(part)))


def _spectra(samples: Samples) -> Samples:
    return np.asarray(fft.rfft(sliding_window_view(samples, BLOCK)[::STEP] * _TAPER))


def _gain(microphone: Samples, speaker: Samples) -> Samples:
    shared = np.abs((microphone * speaker.conj()).sum(axis=0))
    power = _smoothed(np.square(np.abs(speaker)).sum(axis=0))
    return np.asarray(np.square(_smoothed(shared) / (power + 1e-4 * power.mean() + 1e-12)))


def _unexplained(microphone: Samples, speaker: Samples, gain: Samples) -> float:
    ringing = np.square(np.abs(speaker)) * REVERB ** np.arange(len(speaker))[::-1, None]
    power = np.square(np.abs(microphone))
    rest = np.maximum(0, _smoothed(power[-1]) - MARGIN * gain * _smoothed(ringing.max(axis=0)))
    return float(rest.sum() / (max(power[-1].sum(), FAINT * power.sum(axis=1).max()) + 1e-12))


def _smoothed(spectrum: Samples) -> Samples:
    return np.convolve(spectrum, np.full(9, 1 / 9, np.float32), "same")
