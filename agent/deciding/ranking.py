"""How well a reading asks for each action, against asking for none."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from agent.audio.pcm import Samples
from agent.deciding.arguments import Filling, fill
from agent.deciding.clauses import Form
from agent.deciding.profile import Profile, Profiles, blanked, key_words, with_synonyms
from agent.deciding.reading import Reading
from agent.deciding.words import Word, stems
from agent.text import english

# A score above zero acts. `python -m benchmarks.fit_grounding` prints these.
WEIGHTS = {
    "base": -2.6, "phrasing": 5.3, "topic": 2.5, "small_talk": -3.1, "keyword": 2.6,
    "synonym": 2.0, "related": 2.6, "opposite": -9.2, "rival": -2.7, "other_verb": -3.7,
    "strange_asides": -1.3, "strange_verb": -1.4, "values": 3.4, "foreign_values": -3.4,
    "missing": -0.4, "bare": 1.5, "fragment": -1.4,
}  # fmt: skip
# A question, remark or refusal acts only if it is much like an example of that same form.
LIKE_AN_EXAMPLE = 0.66
IN_DOUBT = 1.0
# A lookup changes nothing, so a question need only be on its topic. Sharing a word counts too.
ON_TOPIC, LOOKUP_KEYWORD = 0.38, 0.2

_TRADE = stems(["buy", "purchase", "sell"])
_OPPOSITES = [(stems(a), stems(b)) for pair in english.OPPOSITES for a, b in (pair, pair[::-1])]
_LIGHT = stems(english.GETTING | english.MEASURES | english.PARTICLES)
_VERBS = stems(set().union(*english.SYNONYMS) - english.VAGUE_VERBS) - _LIGHT

Vectors = Mapping[str, Samples]


@dataclass(frozen=True, eq=False)
class Candidate:
    profile: Profile
    reading: Reading
    filling: Filling

    @property
    def text(self) -> str:
        return blanked(self.reading, self.filling.used)

    @property
    def wording(self) -> str:
        return " ".join(word.plain for word in self.reading.words)

    @property
    def own_words(self) -> list[Word]:
        """What is left once the values and the asking are taken away."""
        named = {i for m in self.reading.mentions if not m.partial for i in range(m.start, m.end)}
        taken = named | self.filling.used
        return key_words([w for i, w in enumerate(self.reading.words) if i not in taken])

    @property
    def strange_words(self) -> list[Word]:
        familiar = with_synonyms(self.profile.keywords) | _LIGHT
        if (
            self.profile.keywords - self.profile.shown
        ) & _TRADE and not self.profile.shown & _TRADE:
            familiar |= _TRADE  # nothing says whose buying or selling the author meant
        familiar = familiar.union(*(slot.stems for slot in self.profile.slots))
        return [word for word in self.own_words if word.stem not in familiar]

    @property
    def names_unknown(self) -> bool:
        return [] in self.filling.unclear.values()

    def with_unknown_value(self) -> Candidate | None:
        """As if the strange words that end "bring me a dragon steak" were the missing value."""
        words, strange = self.reading.words, self.strange_words
        given = self.filling.args.keys() | self.filling.unclear.keys()
        missing = [
            s
            for s in self.profile.slots
            if s.required and s.kind == "choice" and s.name not in given
        ]
        if not missing or not strange or any(word.plain in english.ABSTRACT for word in strange):
            return None
        if any(m.start not in self.filling.used and not m.partial for m in self.reading.mentions):
            return None
        first = words.index(strange[0])
        if self.reading.form is not Form.REQUEST or not first or words[first - 1].is_content:
            return None
        if words[first - 1].plain not in english.DETERMINERS and self.own_words[0] in strange:
            return None
        used = self.filling.used | {i for i in range(first, len(words)) if words[i].is_content}
        return replace(self, filling=Filling(self.filling.args, used, {missing[0].name: []}))


def candidates(readings: list[Reading], profiles: Profiles) -> list[Candidate]:
    found = [
        Candidate(profile, reading, fill(profile.slots, reading, profile.keywords))
        for reading in readings
        for profile in profiles.all
        if _is_wish(reading)
        or _is_lookup(profile, reading)
        or any(form is reading.form for form, _ in profile.phrasings)
    ]
    return [*found, *filter(None, (candidate.with_unknown_value() for candidate in found))]


def texts_to_encode(found: list[Candidate]) -> Iterator[str]:
    yield from english.SMALL_TALK
    for candidate in found:
        yield from (candidate.text, candidate.wording, *candidate.profile.texts)
        yield from (word.plain for word in candidate.strange_words)


def score(candidate: Candidate, profiles: Profiles, vectors: Vectors) -> float:
    features = evidence(candidate, profiles, vectors)
    if _is_lookup(candidate.profile, candidate.reading):
        is_chat = _is_small_talk(features) and not features["keyword"]
        return (
            -math.inf
            if is_chat
            else features["topic"] + LOOKUP_KEYWORD * min(1, features["keyword"]) - ON_TOPIC
        )
    if not is_eligible(candidate, features):
        return -math.inf
    return sum(WEIGHTS[name] * value for name, value in features.items())


def best_of(found: list[Candidate], scores: list[float]) -> Candidate | None:
    """An unknown value fits any sentence well, so it only beats what is itself in doubt."""
    ranked = [
        (min(points, IN_DOUBT) if candidate.names_unknown else points, points, index)
        for index, (candidate, points) in enumerate(zip(found, scores, strict=True))
        if points > 0
    ]
    return found[max(ranked, key=lambda rank: rank[:2])[2]] if ranked else None


def is_eligible(candidate: Candidate, features: Mapping[str, float]) -> bool:
    if _is_small_talk(features):
        return False
    return _is_wish(candidate.reading) or features["phrasing"] >= LIKE_AN_EXAMPLE


def evidence(candidate: Candidate, profiles: Profiles, vectors: Vectors) -> dict[str, float]:
    profile, reading, filling = candidate.profile, candidate.reading, candidate.filling

    def nearest(text: str, others: Iterable[str]) -> float:
        return max((float(vectors[text] @ vectors[other]) for other in others), default=0)

    phrasings = [
        text for form, text in profile.phrasings if _is_wish(reading) or form is reading.form
    ]
    own = {word.stem for word in candidate.own_words}
    familiar = with_synonyms(profile.keywords)
    heard = {word.stem for i, word in enumerate(reading.words) if i not in filling.used}
    related = [nearest(word.plain, profile.terms) for word in candidate.strange_words]
    takes_text = any(slot.kind in ("text", "other") for slot in profile.slots)
    given = filling.args.keys() | filling.unclear.keys()
    needed = [s for s in profile.slots if s.required and s.kind in ("choice", "number")]
    values = sum(slot.name in given for slot in profile.slots if slot.kind == "choice")
    numbers = sum(slot.name in given for slot in profile.slots if slot.kind == "number")
    keyword = min(1.5, sum(_distinctness(word, profile, profiles) for word in own))
    synonym = any(word not in profiles.keywords for word in own & familiar)
    has_verb = bool(own & familiar - _LIGHT)
    strangeness = 0 if takes_text else min(2, sum(1 - each for each in related)) / max(1, values)
    whole = [mention for mention in reading.mentions if not mention.partial]
    return {
        "base": 1,
        "phrasing": nearest(candidate.text, phrasings),
        "topic": nearest(candidate.wording, profile.wordings),
        "small_talk": 0
        if values and not candidate.names_unknown
        else max(0, nearest(candidate.wording, english.SMALL_TALK) - 0.5) * 2,
        "keyword": keyword,
        "synonym": synonym,
        "related": max(0, max(related, default=0) - 0.4) / 0.6,
        "opposite": any(
            heard & one
            and profile.keywords & other
            and not profile.keywords & one
            and not heard & profile.keywords & other
            for one, other in _OPPOSITES
        ),
        "rival": _is_wish(reading)
        and not has_verb
        and any(word.stem in profiles.keywords - _LIGHT for word in candidate.own_words[:1]),
        "other_verb": _is_wish(reading)
        and not has_verb
        and any(word.stem in _VERBS for word in candidate.own_words[:1]),
        "strange_asides": strangeness if has_verb else 0,
        "strange_verb": 0 if has_verb else strangeness,
        "values": min(1.5, (values + numbers / 2) ** 0.5),
        "foreign_values": any(
            not _belongs(mention.values, profile)
            and reading.words[mention.end - 1].stem not in profile.keywords
            for mention in whole
        ),
        "missing": any(slot.name not in given for slot in needed),
        "bare": bool(values) and own <= _LIGHT,
        "fragment": reading.form is Form.FRAGMENT,
    }


def _is_small_talk(features: Mapping[str, float]) -> bool:
    return features["small_talk"] > max(0.5, 2 * features["topic"] - 1)  # nearer than any example


def _is_lookup(profile: Profile, reading: Reading) -> bool:
    return profile.move.definition.lookup and reading.form is Form.QUESTION


def _is_wish(reading: Reading) -> bool:
    return reading.form in (Form.REQUEST, Form.FRAGMENT)


def _belongs(values: tuple[object, ...], profile: Profile) -> bool:
    return any(value in (slot.options or ()) for slot in profile.slots for value in values)


def _distinctness(word: str, profile: Profile, profiles: Profiles) -> float:
    """Examples outrank names: a shop's `sell` is what the caller calls buying."""
    holders = [each for each in profiles.all if word in each.shown]
    if profile not in holders and word in profile.keywords and holders:
        return 0.25
    holders = holders or [each for each in profiles.all if word in each.keywords]
    share = 1 / len(holders) if profile in holders else 0
    return share / 2 if word in _LIGHT else share
