"""Markdown or plain text, split by headings and paragraphs into sentences."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent.text.clauses import sentences_of

MAX_SENTENCE_CHARS = 360
MAX_TITLE_CHARS = 100

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*)+---\n")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# Indented prose is far more usual in lore than code is.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    title: str = ""  # the heading above it
    section: int = 0  # a passage never spans two


def split(text: str, title: str = "") -> Iterator[Sentence]:
    text = _TAG.sub(" ", _COMMENT.sub("", _FRONT_MATTER.sub("", text.replace("\r\n", "\n"))))
    section, opened = 0, ""
    columns: list[str] = []
    cells: list[str] = []
    for token in _MARKDOWN.parse(text):
        words = _plain(token)
        if token.type == "inline" and opened == "heading_open":
            section, title, words = section + 1, words[:MAX_TITLE_CHARS], ""
        elif token.type == "inline" and opened in ("th_open", "td_open"):
            (columns if opened == "th_open" else cells).append(words)
            words = ""
        elif token.type == "tr_close":  # a row means little without the names of its columns
            words = ", ".join(f"{k}: {v}" for k, v in zip(columns, cells, strict=False) if v)
            cells = []
        elif token.type == "table_close":
            columns = []
        opened = token.type
        for sentence in sentences_of(words):
            is_long = len(sentence) > MAX_SENTENCE_CHARS
            for part in textwrap.wrap(sentence, MAX_SENTENCE_CHARS) if is_long else [sentence]:
                yield Sentence(part, title, section)


def _plain(token: Token) -> str:
    parts = [
        " " if part.type.endswith("break") else part.content
        for part in token.children or [token]
        if part.type != "image"
    ]
    return " ".join("".join(parts).split())
