"""The notation of a label, such as `now sell(item="ale") x2; open_door()`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import regex

from agent.characters.state.values import as_text, within_limits
from agent.deciding.plan import Call, Kind, Label
from agent.engines.base import Token

COUNT = ""  # the key of the count's probability
# What opens a label. A small model tells kinds apart best by words that a player would use.
WORDS = {
    Kind.REQUEST: "now",
    Kind.LATER: "if",
    Kind.QUESTION: "question",
    Kind.REMARK: "chat",
    Kind.REFUSAL: "not",
    Kind.CORRECTION: "instead",
    Kind.UNDO: "cancel",
    Kind.CONSENT: "yes",
    Kind.NOTHING: "nothing",
}
_KINDS = {word: kind for kind, word in WORDS.items()}
ACTING = (Kind.REQUEST, Kind.CORRECTION, Kind.CONSENT)

_OPENING = regex.compile(
    r"\s*(\L<words>(?![\w(])|)(?: +(?P<how>to|about) (?P<name>[^():\n]+)(?::|\s*$))?",
    words=list(_KINDS),
)
_NAME = regex.compile(r"[\s;,]*(?:(?P<old>of )|now )?(?P<name>\w[\w .'’-]*?)(?:\(|\s*(?=;|$))")
_TAG = regex.compile(r"\s*#(\w+)\s*$")
_KEY = regex.compile(r"[\s,]*(?P<key>[^=(),\"]+)= *")
_UNQUOTED = regex.compile(r"'(?P<text>.*?)'(?=\s*[,)])|(?P<text>[^,)]*)")
_END = regex.compile(r"(?:[^)]*\))?(?: *x(?P<times>\d{1,6})\b)?")


def one_line(text: str) -> str:
    """So that nobody's words can pass for another line of the transcript."""
    return " ".join(text.split())


def key(name: str) -> str:
    return str(regex.sub(r'[=(),"\s]', "_", name))


def tag(topic: str) -> str:
    return "#" + str(regex.sub(r"\W+", "_", topic))


def call_text(call: Call) -> str:
    values = (f"{key(k)}={'?' if v is None else as_text(v)}" for k, v in call.values.items())
    return f"{call.name}({', '.join(values)})" + (f" x{call.times}" if call.times else "")


def label_text(label: Label) -> str:
    calls, replaced = ("; ".join(map(call_text, each)) for each in (label.calls, label.replaced))
    address = f"to {label.to}" if label.to else label.about and f"about {label.about}"
    address = f"{address}:" if address and (calls or replaced) else address
    ending = [replaced and f"of {replaced}", label.topic and tag(label.topic)]
    return " ".join(filter(None, [WORDS[label.kind], address, calls, *ending]))


def parse(tokens: Sequence[Token], names: Collection[str] = ()) -> Label:
    """Lenient, since only a local engine is held to the grammar. `names` are the actions'."""
    text = "".join(token.text for token in tokens)
    scores, tagged = _Scores(tokens, names), _TAG.search(text)
    text = text[: tagged.start()] if tagged else text
    opening = _OPENING.match(text)
    kind = _KINDS.get(opening[1], Kind.REQUEST)
    # Doubt between kinds that lead to the same call is no doubt.
    alike = {kind, *ACTING} if kind in (*ACTING, Kind.QUESTION) else {kind}
    certainty = scores.of_kinds(opening.start(1), alike)
    at = opening.end()
    calls: list[Call] = []
    replaced: list[Call] = []
    while named := _NAME.match(text, at):
        confidence = certainty * scores.of_going_on(at)
        if named["name"] in names:  # any one spelling of a made-up name is unlikely
            confidence *= scores.of_name(*named.span("name"))
        at = named.end()
        values, probabilities = {}, {}
        while named[0].endswith("(") and (keyed := _KEY.match(text, at)):
            values[keyed["key"]], at = _value(text, keyed.end())
            probabilities[keyed["key"]] = scores.of(keyed.start("key"), at)
        end = _END.match(text, at, len(text) if named[0].endswith("(") else at)
        times = int(end["times"]) if end["times"] else None
        probabilities[COUNT], at = scores.of(at, end.end()), end.end()
        known = {name: each for name, each in probabilities.items() if each is not None}
        call = Call(named["name"], values, times, confidence, known)
        if call.name in names or call.name not in _KINDS:  # not another label, begun in this one
            (replaced if replaced or named["old"] else calls).append(call)
    called = {opening["how"]: opening["name"].strip()} if opening["how"] else {}
    label = Label(kind, tuple(calls), tuple(replaced), confidence=certainty, **called)
    if not tagged:
        return label
    return replace(label, topic=tagged[1], topic_confidence=scores.of(*tagged.span(1)) or 1)


def _value(text: str, at: int) -> tuple[Any, int]:
    try:
        value, end = json.JSONDecoder().raw_decode(text, at)
        return within_limits(value), end
    except (ValueError, RecursionError):
        bare = _UNQUOTED.match(text, at)
        word = bare["text"].strip()
        return {"?": None, "": None, "True": True, "False": False}.get(word, word), bare.end()


class _Scores:
    def __init__(self, tokens: Sequence[Token], names: Collection[str]) -> None:
        self._openings = _KINDS | {name: Kind.REQUEST for name in names if name not in _KINDS}
        starts = accumulate((len(token.text) for token in tokens), initial=0)
        self._tokens = [each for each in zip(starts, tokens, strict=False) if each[1].probabilities]

    def of(self, start: int, end: int) -> float | None:
        """That the model would write this part. A rival that differs only beyond it counts too."""
        product = None
        for at, token in self._tokens:
            if at < end and start < at + len(token.text):
                part, rivals = token.text[: end - at], token.probabilities.items()
                agreeing = sum(each for text, each in rivals if text.startswith(part))
                product = min(1, agreeing) * (1 if product is None else product)
        return product and max(product, 1e-9)

    def of_name(self, start: int, end: int) -> float:
        """One that opens the label is part of its kind's probability too."""
        probability = self.of(start, end) or 1
        return probability / (self.of(start, start + 1) or 1) if start <= 1 else probability

    def of_going_on(self, place: int) -> float:
        """That the model would not end the label here."""
        return 1 - sum(p for text, p in self._rivals(place).items() if "\n" in text)

    def of_kinds(self, start: int, kinds: Collection[Kind]) -> float:
        """That the label's word is one of these, and not another kind's."""
        shares: Counter[Kind] = Counter()
        for text, probability in self._rivals(start).items():
            begun = text.strip(' "')
            fits = [
                kind for word, kind in self._openings.items() if begun and word.startswith(begun)
            ]
            shares.update({_KINDS.get(begun, kind): probability for kind in fits[:1]})
        return sum(shares[kind] for kind in kinds) / shares.total() if shares.total() else 1

    def _rivals(self, place: int) -> Mapping[str, float]:
        there = (each for at, each in self._tokens if at <= place < at + len(each.text))
        return next(there, Token("")).probabilities
