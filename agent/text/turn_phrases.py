"""What a transcript says about whose turn it is. The word lists are English."""

from __future__ import annotations

import re

_HUM = r"m+h*m*|h+m+|u+h+m*|u+m+|e+r+m*|a+h+|e+h+|o+h+|huh|aha|uhu+h?"
_LISTENING = re.compile(
    rf"(?:(?:{_HUM}|yeah|yep|yup|yes|ok|okay|right|all right|alright|sure|i see|got it|go on"
    r"|wow|cool|nice|great|good|true|(?:h[aeo])+h?|ahem|achoo) )*"
)
_HESITATION = re.compile(r"\b(?:u+h+m*|u+m+|e+r+m*)\W*$")
# Hardly any sentence ends on one of these. A question may: "What is it made of?"
_DANGLING = re.compile(
    r"\b(?:and|but|or|because|if|the|a|an|my|your|our|their|of|with|to|for|from|than|i|i'm|i'd"
    r"|i'll)\W*$"
)


def is_listening_noise(text: str) -> bool:
    """Sounds such as "mm-hm", which ask a speaker to go on."""
    words = words_in(text)
    return len(words) <= 4 and bool(_LISTENING.fullmatch("".join(f"{word} " for word in words)))


def is_wordless(text: str) -> bool:
    """What a recogniser makes of a sneeze or a sigh."""
    return all(re.fullmatch(r"h+m*|h?u+g?h+|a+h+|s+h+|achoo", word) for word in words_in(text))


def hangs(text: str, language: str | None) -> bool:
    """Whether the words stop in the middle of a thought."""
    text = text.casefold().strip()
    if text.endswith(("...", "…", ",", "，", "、", "-", "—")):
        return True
    if language not in (None, "en"):
        return False
    return bool(_HESITATION.search(text) or (_DANGLING.search(text) and not text.endswith("?")))


def is_unpunctuated(text: str) -> bool:
    """Thai and Lao write no full stop."""
    return bool(re.search(r"[^\W\u0e00-\u0eff]$", text))


def is_short_answer(text: str) -> bool:
    return bool(
        re.fullmatch(r"(yes|yeah|no|nope|ok|okay|stop|thanks|hello|hi|\d+)\W*", text.casefold())
    )


def is_question(text: str) -> bool:
    return bool(re.search(r"[?？؟]\W*$", text))


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
