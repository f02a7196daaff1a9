"""Keeps text that spells a control token from being tokenised as one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

ZERO_WIDTH_SPACE = "\u200b"


def defuser(control_tokens: Iterable[str]) -> Callable[[str], str]:
    """A function that breaks each of these spellings, invisibly, after its first character.

    Turning off the tokenizer's special parsing is not enough: llama.cpp still parses
    user-defined tokens such as `<think>`.
    """
    spellings = [token for token in control_tokens if len(token.strip()) > 1]
    if not spellings:
        return lambda text: text
    start = re.compile(f"(?={'|'.join(map(re.escape, spellings))}).", re.DOTALL)
    return lambda text: start.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)


_LIKE_A_TOKEN = re.compile(r"<(?=\S)|\[(?=/?[A-Za-z_]{3,}\])")


def defuse_any(text: str) -> str:
    """For a model whose vocabulary is not at hand: breaks all that looks like `<x` or `[INST]`."""
    return _LIKE_A_TOKEN.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)
