"""Spoken numbers as digits: inverse text normalisation."""

from __future__ import annotations

import functools
from typing import Any

from text_to_num import alpha2digit

from agent.errors import NamedError

SPACED_LANGUAGES = ("da", "de", "en", "es", "fr", "it", "nl", "pt")


def with_digits(text: str, language: str | None) -> str:
    """Leaves a lone "one" or "two", and any language that it does not know, as it is."""
    if language in SPACED_LANGUAGES:
        return str(alpha2digit(text, language))
    if language in ("zh", "ja") and text:
        return str(_normaliser(language).normalize(text))
    return text


@functools.cache
def _normaliser(language: str) -> Any:
    try:
        from wetext import Normalizer
    except ImportError:
        raise NamedError(
            "unsupported", "asr.itn needs the 'cjk' extra for Chinese and Japanese."
        ) from None
    return Normalizer(lang=language, operator="itn")
