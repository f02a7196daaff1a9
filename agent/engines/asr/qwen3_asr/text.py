"""Qwen3-ASR's prompt, and the reading of what it writes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from agent.engines.base import Transcript

# One file serves the backends in this process and a vLLM server's --chat-template.
TEMPLATE_FILE = Path(__file__).with_name("prompt.jinja")
TEXT_TAG = "<asr_text>"
MAX_CONTEXT_CHARS = 2000

LANGUAGES = {
    "ar": "Arabic", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek",
    "en": "English", "es": "Spanish", "fa": "Persian", "fi": "Finnish", "fil": "Filipino",
    "fr": "French", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "it": "Italian",
    "ja": "Japanese", "ko": "Korean", "mk": "Macedonian", "ms": "Malay", "nl": "Dutch",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish",
    "th": "Thai", "tr": "Turkish", "vi": "Vietnamese", "yue": "Cantonese", "zh": "Chinese",
}  # fmt: skip
_CODES = {name.lower(): code for code, name in LANGUAGES.items()}
_TEMPLATE = jinja2.Template(TEMPLATE_FILE.read_text(encoding="utf-8"))


def render_prompt(context: str, prefix: str) -> str:
    return str(_TEMPLATE.render(asr_context=context, asr_prefix=prefix))


def language_header(language: str | None) -> str:
    """A language is forced by starting the answer. The model ignores instructions."""
    return f"language {LANGUAGES[language]}{TEXT_TAG}" if language else ""


def context_of(hotwords: Sequence[str]) -> str:
    context, removed = ", ".join(hotwords)[:MAX_CONTEXT_CHARS], 1
    while removed:  # taking one token out can leave the halves of another side by side
        context, removed = re.subn(rf"<\|[^|]*\|>|{TEXT_TAG}", "", context)
    return context


def read_output(raw: str, forced: str | None) -> Transcript:
    raw = re.sub(r"(.)\1{20,}", r"\1", raw.strip(), flags=re.DOTALL)
    raw = re.sub(r"(.{2,20}?)\1{19,}", r"\1", raw, flags=re.DOTALL)
    raw = raw.replace("\ufffd", "")  # half a character, at the token limit
    if forced:
        return Transcript(raw.strip(), forced)
    header, tag, text = raw.partition(TEXT_TAG)
    if not tag:
        return Transcript(raw.strip())
    name = header.strip().lower().removeprefix("language").strip()
    return Transcript("" if name == "none" else text.strip(), _CODES.get(name))
