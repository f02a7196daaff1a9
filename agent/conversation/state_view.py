"""As much of a state as fits in a prompt, and what has changed since the model read it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from agent.characters.state.values import as_text
from agent.text.clauses import sentences_of
from agent.text.words import folded_words, found_in

MAX_WHOLE_CHARS = 2400  # read once for a call
MAX_NARROWED_CHARS = 600  # read for each turn
MAX_CHANGES_CHARS = 300  # read for each turn too
LEAST_ROOM = 20
NEAR_BEST = 0.5  # the share of the best part's score that another needs


def divided(
    state: dict[str, Any], room: int = MAX_WHOLE_CHARS
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys that fit whole, which are the smallest, and the rest."""
    sizes, fit = {k: len(as_text({k: v})) for k, v in state.items()}, set()
    for key in sorted(state, key=sizes.__getitem__):
        if (room := room - sizes[key]) >= 0:
            fit.add(key)
    whole = {key: value for key, value in state.items() if key in fit}
    return whole, {key: value for key, value in state.items() if key not in fit}


def changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Of the keys that fit whole."""
    after = divided(new)[0]
    return differences({k: v for k, v in divided(old)[0].items() if k in after}, after)


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """As in `stock ale left is 3`."""
    return list(_changes(old, new, ""))


def baseline_for(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """The old state, while it is quicker to tell the changes than to read the conversation again.

    What the game has taken out must not linger.
    """
    is_brief = sum(map(len, changes(old, new))) <= MAX_CHANGES_CHARS
    still_fit = divided(old)[0].keys() <= divided(new)[0].keys()
    return old if is_brief and still_fit and not _lost(old, new) else new


def _changes(old: Any, new: Any, name: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            yield from _changes(old.get(key), new.get(key), f"{name} {key}")
    elif _are_rows(old, new):
        for before, after in zip(old, new, strict=True):
            yield from _changes(before, after, f"{name} {_label(after)}")
    elif as_text(old) != as_text(new):
        yield f"{' '.join(name.split())} is {as_text(new)}"


def _are_rows(old: Any, new: Any) -> bool:
    """Two lists of the same objects, each known by its first text."""
    if not (isinstance(old, list) and isinstance(new, list)):
        return False
    if not all(isinstance(each, dict) for each in old + new):
        return False
    return list(map(_label, old)) == list(map(_label, new)) and all(map(_label, new))


def _label(row: dict[str, Any]) -> str:
    return next((value for value in row.values() if isinstance(value, str)), "")


def _lost(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return any(key not in new or _lost(child, new[key]) for key, child in old.items())
    return _are_rows(old, new) and any(map(_lost, old, new))


def narrowed(value: Any, text: str, room: int = MAX_NARROWED_CHARS) -> Any:
    """The parts that have most of the text's words, rare ones counting more."""
    if len(as_text(value)) <= room or not isinstance(value, dict | list | str):
        return value
    if isinstance(value, str):
        sentences = sentences_of(value)
        return " ".join(narrowed(sentences, text, room)) if len(sentences) > 1 else value[:room]
    parts = dict(enumerate(value)) if isinstance(value, list) else value
    words, is_list = set(folded_words(text)), isinstance(value, list)
    hits = {k: found_in(words, as_text(v if is_list else {k: v})) for k, v in parts.items()}
    counts = Counter(word for found in hits.values() for word in found)
    scores = {key: sum(1 / counts[word] for word in found) for key, found in hits.items()}
    best = max(scores.values())
    kept: dict[Any, Any] = {}
    for key in sorted(parts, key=lambda key: -scores[key]):
        is_whole = len(as_text(parts[key])) <= room
        if room < LEAST_ROOM or scores[key] < NEAR_BEST * best or (kept and not is_whole):
            break
        kept[key] = narrowed(parts[key], text, room)
        room -= len(as_text({key: kept[key]}))
    return list(kept.values()) if is_list else kept
