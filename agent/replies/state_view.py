"""As much of a state as fits in a prompt."""

from __future__ import annotations

from collections import Counter
from typing import Any

from agent.characters.state import as_text
from agent.deciding.values.mentions import folded_words, found_in
from agent.text.clauses import sentences_of

MAX_WHOLE_CHARS = 2400  # read once for a call
MAX_NARROWED_CHARS = 600  # read for each turn
LEAST_ROOM = 20
NEAR_BEST = 0.5  # the share of the best part's score that another needs


def divided(state: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys that fit whole, which are the smallest, and the rest."""
    sizes, room, fit = {k: len(as_text({k: v})) for k, v in state.items()}, MAX_WHOLE_CHARS, set()
    for key in sorted(state, key=sizes.__getitem__):
        if (room := room - sizes[key]) >= 0:
            fit.add(key)
    whole = {key: value for key, value in state.items() if key in fit}
    return whole, {key: value for key, value in state.items() if key not in fit}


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
