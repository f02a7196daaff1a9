"""Languages as people name them, reduced to one ISO code each."""

from __future__ import annotations

from typing import Annotated

import langcodes
from pydantic import AfterValidator, StringConstraints

# Country codes and everyday names that are typed for a language, and Whisper's own spellings.
_ALIASES = {"cn": "zh", "jp": "ja", "cmn": "zh", "mandarin": "zh", "jw": "jv", "nb": "no"}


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


Language = Annotated[str, StringConstraints(max_length=40), AfterValidator(language_code)]


def language_name(code: str) -> str:
    return langcodes.Language.get(code).display_name()
