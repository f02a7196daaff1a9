"""When a clause's words and mouth shapes fall: from its phonemes, or estimated from its letters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

# The 15 Oculus visemes are these and "sil". Letters that are not IPA serve the estimate.
_SHAPES = {
    "PP": "pbm", "FF": "fvɸβʋ", "TH": "θð", "DD": "tdɾʈɖ", "kk": "kgɡŋxɣqcçχ", "CH": "ʃʒɕʑʂʐ",
    "SS": "sz", "nn": "nlɲɳɫʎɬɭ", "RR": "rɹɻʁʀɚɝ", "aa": "aɑɐʌæh", "E": "eɛəɜɘ",
    "ih": "iɪɨᵻjy", "oh": "oɔɒøœɵ", "ou": "uʊwʉɯʏɥ",
}  # fmt: skip
_VISEMES = {sound: viseme for viseme, sounds in _SHAPES.items() for sound in sounds}
_SPELLINGS = {"th": "θ", "sh": "ʃ", "ch": "ʃ", "ph": "f", "oo": "u", "ee": "i", "j": "ʒ"}
_VOWELS = "aeiou"
_PAUSES = set("^$.,;:!?")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]\W*?|[^\s\u3040-\u30ff\u3400-\u9fff]+")


@dataclass(frozen=True)
class Span:
    text: str
    start: float  # in seconds
    end: float


@dataclass(frozen=True)
class Timing:
    words: tuple[Span, ...]
    visemes: tuple[Span, ...]
    estimated: bool


def is_sound(phoneme: str) -> bool:
    """Not a stress or length mark, a space or punctuation."""
    return unicodedata.category(phoneme[0]) in ("Ll", "Lo")


def word_spans(
    words: Sequence[str], phonemes: Sequence[Span], sounds_in: Callable[[str], int]
) -> tuple[Span, ...]:
    """Shares the phonemes out by count, since their own spaces join "of the" and split "1980"."""
    sounds = [phoneme for phoneme in phonemes if is_sound(phoneme.text)]
    counts = [(word, count) for word in words if (count := sounds_in(word))]
    if not sounds or not counts:
        return ()
    ends = list(accumulate((count for _, count in counts), initial=0))
    edges = [round(end * len(sounds) / ends[-1]) for end in ends]
    spans = []
    for (word, _), (first, after) in zip(counts, pairwise(edges), strict=True):
        end = sounds[max(after - 1, 0)].end
        spans.append(Span(word, sounds[first].start if after > first else end, end))
    return tuple(spans)


def measured(words: tuple[Span, ...], phonemes: Sequence[Span], seconds: float) -> Timing:
    return Timing(words, _visemes(phonemes, seconds), estimated=False)


def estimated(text: str, seconds: float) -> Timing:
    """As if every letter took the same time."""
    spelled = [(word, _guess_sounds(word)) for word in _WORD.findall(text)]
    step = seconds / max(1, sum(len(sounds) for _, sounds in spelled))
    words, phonemes, count = [], [], 0
    for word, sounds in spelled:
        words.append(Span(word, count * step, (count + len(sounds)) * step))
        phonemes += [Span(s, n * step, (n + 1) * step) for n, s in enumerate(sounds, count)]
        count += len(sounds)
    return Timing(tuple(words), _visemes(phonemes, seconds), estimated=True)


def _guess_sounds(word: str) -> str:
    word = unicodedata.normalize("NFKD", word.lower())
    word = re.sub("|".join(_SPELLINGS), lambda match: _SPELLINGS[match[0]], word)
    # For another script or a digit, all that can be shown is a mouth that moves.
    return "".join(
        char if char in _VISEMES or char in _PAUSES else "t" + _VOWELS[ord(char) % len(_VOWELS)]
        for char in word
        if char.isalnum() or char in _PAUSES
    )


def _visemes(phonemes: Iterable[Span], seconds: float) -> tuple[Span, ...]:
    """Without gaps from 0 to the end. A mark or a space keeps the shape before it."""
    starts: list[tuple[str, float]] = [("sil", 0.0)]
    end = 0.0
    for phoneme in phonemes:
        shape = "sil" if phoneme.text in _PAUSES else _VISEMES.get(phoneme.text[0])
        if shape and shape != starts[-1][0] and phoneme.end > phoneme.start:
            starts.append((shape, phoneme.start))
        end = phoneme.end
    if starts[-1][0] != "sil":
        starts.append(("sil", end))
    edges = pairwise([*(start for _, start in starts), seconds])
    spans = (Span(shape, *edge) for (shape, _), edge in zip(starts, edges, strict=True))
    return tuple(span for span in spans if span.end > span.start)
