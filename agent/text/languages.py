"""Languages as people name them, reduced to one ISO code each."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Annotated, Any

import langcodes
from pydantic import AfterValidator, PlainSerializer, StringConstraints

# Country codes and everyday names that are typed for a language, and Whisper's own spellings.
_ALIASES = {"cn": "zh", "jp": "ja", "cmn": "zh", "mandarin": "zh", "jw": "jv", "nb": "no"}
# Scripts without spaces between words, for a character class of `regex`.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LIKELY, SURE_OF_LANGUAGE = 0.1, 0.45  # among over a hundred languages
LEAD = 30  # times as likely as the expected one
MAX_IDENTIFIED_CHARS = 300


def language_code(text: str) -> str:
    """`en` for `en`, `en-US`, `en_GB`, `eng` or `English`."""
    text = text.strip().lower()
    code = _ALIASES.get(text)
    if code is None and langcodes.tag_is_valid(text):
        code = langcodes.Language.get(text).language
    if code is None:
        try:
            code = langcodes.find(text).language
        except LookupError:
            code = None
    if code is None:
        raise ValueError(f"{text!r} is not a language. Give an ISO code such as 'en', or a name")
    return _ALIASES.get(code, code)


class _Regional(str):
    """A language's code, which remembers the region that was named with it."""

    region: str


def region_of(language: str | None) -> str | None:
    """`PT` for a language that was declared as `pt-PT`. Only the choice of a voice heeds it."""
    return language.region if isinstance(language, _Regional) else None


def _declared(text: str) -> str:
    code = language_code(text)
    if langcodes.tag_is_valid(tag := text.strip()) and (region := langcodes.get(tag).territory):
        code = _Regional(code)
        code.region = region
    return code


def _tag(language: str) -> str:
    return "-".join(filter(None, [language, region_of(language)]))


Language = Annotated[
    str, StringConstraints(max_length=40), AfterValidator(_declared), PlainSerializer(_tag)
]


def language_name(code: str) -> str:
    return langcodes.Language.get(code).display_name()


def identify(texts: Iterable[str], expected: str) -> str:
    """That of the first text which leaves no doubt. A few words often do not."""
    for text in texts:
        chances = dict(_identifier().rank(text.lower()[:MAX_IDENTIFIED_CHARS]))
        likeliest = max(chances, key=chances.__getitem__)
        if chances.get(expected, 0) >= LIKELY:
            break
        if chances[likeliest] >= max(SURE_OF_LANGUAGE, LEAD * chances.get(expected, 0)):
            return _ALIASES.get(likeliest, likeliest)
    return expected


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
