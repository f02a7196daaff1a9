"""Words for the recogniser to expect, and the guard against its reading them back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from agent.characters.files.definition import CharacterDefinition, Source

MAX_FROM_STATE = 40
MAX_FROM_LORE = 20
MAX_NAME_CHARS = 40
MAX_NAME_WORDS = 4
ECHOED_IN_A_ROW = 4

_NAME_KEYS = ("name", "title", "label")
_SPEAKABLE = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*(?: \d+)?")


def hotwords_for(
    character: CharacterDefinition, state: dict[str, Any], known: Sequence[Source] = ()
) -> tuple[str, ...]:
    """The author's own, the actions' values, other names in sight, then names from the lore."""
    listed: list[Any] = []
    paths: list[str] = []
    for action in character.actions.values():
        _collect(action.parameters, listed, paths)
    # What a path starts from is taken whole, so that things out of reach are heard rightly too.
    roots = {
        root for path in paths for root in re.findall(r"^\s*\$(?:\.|\[['\"])([^.\['\"]+)", path)
    }
    offered = [*listed, *_strings({key: state[key] for key in state if key in roots})]
    names = [
        *sorted(offered, key=_word_count),
        *_strings(character.visible(state), names_only=True),
    ]
    chosen: list[str] = []
    seen: set[str] = set()
    for name in names:
        name = str(name).replace("_", " ")
        if len(name) > MAX_NAME_CHARS or _word_count(name) > MAX_NAME_WORDS:
            continue
        # "Skim milk" is worth saying once; "a lot of skim milk" then adds nothing.
        words = set(name.lower().split())
        is_new = words - seen and not any(" " in each and f" {each}" in name for each in chosen)
        if _SPEAKABLE.fullmatch(name) and is_new and len(chosen) < MAX_FROM_STATE:
            chosen.append(name)
            seen |= words
    # Each source in turn gives its most frequent name, so that a short one has its share.
    ranks = zip_longest(*(source.names[:MAX_FROM_LORE] for source in known))
    lore = list(dict.fromkeys(name for rank in ranks for name in rank if name))
    return tuple(dict.fromkeys([*character.hotwords, *chosen, *lore[:MAX_FROM_LORE]]))


def may_be_echo(text: str, hotwords: Sequence[str]) -> bool:
    """Whether a transcript could be the hotword list, read back on unclear audio."""
    heard = _letters(text)
    words = [word for word in map(_letters, hotwords) if word]
    if not heard or not words:
        return False
    starts = range(len(words) - ECHOED_IN_A_ROW + 1)
    runs = ("".join(words[start : start + ECHOED_IN_A_ROW]) for start in starts)
    return heard in "".join(words) or any(run in heard for run in runs)


def confirms(plain: str, suspect: str) -> bool:
    """Whether what was heard without hotwords leaves room for what was heard with them."""
    return bool(plain) and len(suspect) <= 2 * len(plain)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _word_count(name: Any) -> int:
    return len(str(name).replace("_", " ").split())


def _collect(schema: Any, listed: list[Any], paths: list[str]) -> None:
    if isinstance(schema, list):
        for child in schema:
            _collect(child, listed, paths)
    elif isinstance(schema, dict):
        for key, child in schema.items():
            if key == "enum" and isinstance(child, list):
                listed += [value for value in child if isinstance(value, str)]
            elif key == "enum_from" and isinstance(child, str):
                paths.append(child)
            else:
                _collect(child, listed, paths)


def _strings(value: Any, key: str = "name", *, names_only: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for child_key, child in value.items():
            yield from _strings(child, child_key, names_only=names_only)
    elif isinstance(value, list):
        for child in value:
            yield from _strings(child, names_only=names_only)
    elif isinstance(value, str) and (not names_only or key in _NAME_KEYS or value[:1].isupper()):
        yield value
