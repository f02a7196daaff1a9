"""Word times from Qwen3-ForcedAligner, which is loaded when they are first asked for."""

from __future__ import annotations

import asyncio
import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from agent.audio.pcm import RATE, Samples
from agent.engines.asr.qwen3_asr.backend import Timer
from agent.engines.base import Transcript
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import speculate
from agent.text.lipsync import Span

LANGUAGES = ("de", "en", "es", "fr", "it", "ja", "ko", "pt", "ru", "yue", "zh")
AUDIO = "<|audio_start|><|audio_pad|><|audio_end|>"
TIMESTAMP = "<timestamp>"

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ceaf\U0002f800-\U0002fa1f"
_UNIT = re.compile(rf"[{_HAN}]|[^\s{_HAN}]+")


class Aligner:
    def __init__(self, build_timer: Callable[[], Timer]) -> None:
        self._build_timer = build_timer
        self._timer: Timer | None = None
        self._loading: asyncio.Task[Timer] | None = None

    async def align(
        self, audio: Samples, heard: Transcript, ticket: Ticket, offset: int = 0
    ) -> tuple[Span, ...]:
        """`offset` is where, in samples, this audio starts in the recording."""
        if heard.text and heard.language not in (None, *LANGUAGES):
            raise NamedError(
                "unsupported", f"Word times are available for {', '.join(LANGUAGES)} only."
            )
        words = await asyncio.to_thread(units, heard.text, heard.language)
        if not words:
            return ()
        # A client that gives up must not leave half a model loaded.
        self._loading = self._loading or speculate(self._load())
        timer = await asyncio.shield(self._loading)
        prompt = AUDIO + "".join(word + 2 * TIMESTAMP for word in words)
        guesses = await timer.times(audio, prompt, ticket)
        if len(guesses) != 2 * len(words):
            raise NamedError(
                "engine_failed",
                f"The aligner gave {len(guesses)} times for {len(words)} words. "
                "Check that asr.aligner names Qwen3-ForcedAligner.",
            )
        seconds = np.minimum(np.array(in_order(guesses)) / 1000, len(audio) / RATE) + offset / RATE
        times = seconds.round(3).tolist()
        return tuple(map(Span, words, times[::2], times[1::2]))

    async def close(self) -> None:
        if self._loading:
            self._loading.cancel()
        if self._timer:
            await self._timer.close()

    async def _load(self) -> Timer:
        try:
            self._timer = await asyncio.to_thread(self._build_timer)
            await self._timer.start()
        except Exception:
            timer, self._timer, self._loading = self._timer, None, None  # the next request retries
            if timer:
                await timer.close()
            raise
        return self._timer


def units(text: str, language: str | None) -> list[str]:
    """The words that the aligner was trained on: no punctuation, and Han characters alone."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    pieces = _segment(text, language) if language in ("ja", "ko") else _UNIT.findall(text)
    cleaned = ("".join(c for c in piece if c.isalnum() or c == "'") for piece in pieces)
    return [word for word in cleaned if word.strip("'")]


def _segment(text: str, language: str) -> Sequence[str]:
    try:
        if language == "ja":
            import nagisa

            return list(nagisa.tagging(text).words)
        from soynlp.tokenizer import LTokenizer

        return list(LTokenizer().tokenize(text))
    except ImportError:
        raise NamedError(
            "unsupported", "Word times for Japanese and Korean need the 'cjk' extra installed."
        ) from None


def in_order(times: Sequence[float]) -> list[float]:
    """Keep the longest run of times that is in order, and fit the others between them."""
    kept = _longest_ordered(times)
    repaired = [times[kept[0]]] * kept[0]
    for left, right in pairwise(kept):
        gap, before, after = right - left, times[left], times[right]
        for step in range(gap):
            if gap <= 3:  # one or two outliers take the nearer neighbour
                repaired.append(before if 2 * step <= gap else after)
            else:
                repaired.append(before + (after - before) * step / gap)
    return repaired + [times[kept[-1]]] * (len(times) - kept[-1])


def _longest_ordered(times: Sequence[float]) -> list[int]:
    values = np.asarray(times)
    length, previous = np.ones(len(values), int), np.full(len(values), -1)
    for index in range(1, len(values)):
        reach = np.where(values[:index] <= values[index], length[:index], 0)
        if reach.any():
            previous[index], length[index] = reach.argmax(), reach.max() + 1
    kept = [int(length.argmax())]
    while previous[kept[-1]] >= 0:
        kept.append(int(previous[kept[-1]]))
    return kept[::-1]
