"""Which parts of an utterance ask for something, and which only ask, remark or forbid."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from agent.deciding.mentions import Mention
from agent.deciding.words import Word
from agent.text import english

VALUE = "@"  # stands for a mention, so that a name like "iced coffee" is not read as grammar


class Form(Enum):
    REQUEST = auto()
    FRAGMENT = auto()  # "two ales"
    QUESTION = auto()
    REMARK = auto()
    REFUSAL = auto()


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    form: Form
    takes_back: bool = False  # "no, don't", "never mind"
    corrects: bool = False  # "actually, make that ..."


def _any(words: frozenset[str]) -> str:
    return f"(?:{'|'.join(sorted(words))})"


_LEAD_IN = re.compile(
    r"^(?:(?:hey|hi|hello|okay|well|um|uh|er|so|and|but|now|then|just|alright|all right|yes|yeah"
    r"|oh|actually|also|maybe|perhaps|quick|quickly|go ahead and|excuse me|please|kindly"
    r"|wait(?= (?:no|i|actually|do)\b)"
    r"|good (?:morning|afternoon|evening)|i (?:think|guess|mean|said)(?= (?:i|we|you|a|an|the|@) ))"
    r"(?: |$))+"
)
_ADVERB = r"(?:(?:really|just|also|only|still|now|please|kindly|definitely|urgently) )*"
_TAKES_BACK = re.compile(
    r"^(?:no ?)*(?:no|nope|never mind|forget (?:about )?(?:it|that)|(?:cancel|scratch) that"
    r"|do not(?: bother| do (?:it|that))?|i (?:have )?changed my mind|(?:just )?kidding"
    r"|(?:maybe )?not(?: yet| now)?|no thanks|no thank you|nothing|on 2 thoughts? no)$"
)
_CORRECTS = re.compile(r"^(?:no |sorry |wait )*(?:actually|i mean|make (?:that|it))|\binstead$")
_POLITE_NEGATIVE = re.compile(
    r"^(?:why (?:not|do not you|do not we)|will not you|do not forget to|if you do not mind"
    r"|i would not mind|i would not say no)"
)
_REFUSAL = re.compile(
    r"\b(?:not|never|nor|neither)\b|^no (?!\d)|^(?:stop|quit|avoid) \w+ing\b"
    r"|^(?:forget|skip|without)\b"
    r"|\bleave .*\b(?:alone|be|as it is)$|\b(?:refuse to|no longer|no need|hold off|no way)\b"
)
_WANTS_TO_KNOW = re.compile(
    r"\b(?:tell (?:me|us)|explain|describe|recommend|to know|me know|to ask|i ask|curious"
    r"|to hear (?!@)|wonder(?:ing)?(?! if (?:you|i) (?:could|can|would))"
    r"|(?:talk|ask|learn|hear|think) about"
    r"|remind me (?:what|how|who|where)|information|the price|prices? of)\b"
)
_ASKS = re.compile(
    rf"^(?:(?:can|could|would|will) you {_ADVERB}(?!ever|actually|even|like|rather|say|hear"
    r"|believe|remember|imagine|know|be (?!able|so|kind))"
    r"|(?:can|could|may|might|shall) (?:i|we) (?!afford|trust|ever)|how about|any chance"
    r"|do you mind|(?:is|would) it (?:be )?(?:possible|okay)|do you think (?:you|i) could"
    r"|mind \w+ing|if you (?:could|would|can)|i (?:was|am) (?:wondering|hoping)"
    rf"|(?:i|we) {_ADVERB}(?:want|need|would|will|shall|must|have to|wish to|could (?:use|do with)"
    r"|fancy|feel like|came to|have come to|have decided|have .* to \w+$"
    r"|(?:am|are) (?:going|here|ready|looking|after|in the mood|dying|craving|in need"
    r"|interested in \w+ing|\w+ing (?:@|the|my|this|a|an|up|in|out|\d)))"
    r"|(?:i|we) (?:should|could|can|had better|ought to) "
    r"(?!see|hear|tell|imagine|afford|have \w+ed)"
    rf"|you {_ADVERB}(?:should|must|need to|can|could|may|have to|had better|would better)"
    r"|let (?:us|me)|(?:it is )?time (?:to|for)|here (?:is|are))"
    r"|\b(?:would be (?:nice|great|good|lovely|perfect)|will do|for me|needs? (?:to be|\w+ing))$"
)
_QUESTION = re.compile(
    r"^(?:\w+ )?(?:what|which|who|whom|whose|where|when|why|how)\b"
    r"|^(?:is|are|was|were|am|does|did|has|had|should|can|could|would|will|may|might|shall) "
    r"|^(?:do|have) (?:you|i|we|they|@ \w+ |\w+s )|^(?:got |any |anything |anyone )"
)
_SUPPOSES = re.compile(
    r"^(?:if|suppose|imagine|unless|once|because|last|yesterday)\b"
    r"|\b(?:later|someday|some day|1 day|(?:an)?other (?:time|day)|next time|might|yesterday)\b"
)
_DECLARES = re.compile(
    rf"^(?:i|we) {_ADVERB}(?!{_any(english.STATIVE | english.PAST)}\b|\w+[^e]ed\b)\w+"
)
_COMMANDS = re.compile(
    rf"^(?!{_any(english.DETERMINERS | english.PRAISE | english.PAST)} |\w+ing |\w+[^s]s )[a-z]+ "
    rf"(?:{_any(english.DETERMINERS | english.PARTICLES)}|me|us|it|them|him|to|\d+)\b"
)
_SUBJECT = re.compile(rf"^(?:i|we|you|he|she|they|it|there|{_any(english.PRAISE)})\b")
_FINITE = re.compile(
    rf" (?:is|are|has|will|would|can|could|should|must|{_any(english.PAST - {'left', 'shot'})}"
    r"|(?:look|seem|smell|taste|sound|cost|feel|love|like|hate|make|need|want|keep|say|work)s)\b"
    r"|@ (?:\w+[^e]ed|look|seem|smell|taste|sound|cost)\b|\b\w+ed (?:the|a|an|my|me|us|@)"
    rf"|^{_any(english.DETERMINERS)} \S+ \w+[^s]s (?:{_any(english.DETERMINERS)}\b|@)"
)


def clauses_in(words: Sequence[Word], mentions: Sequence[Mention]) -> list[Clause]:
    tokens: list[str | None] = [word.plain for word in words]
    for mention in mentions:
        # Part of a name may well be an ordinary verb, so a clause's first word is left readable.
        if not (mention.partial and mention.start == 0):
            tokens[mention.start : mention.end] = [
                VALUE,
                *[None] * (mention.end - mention.start - 1),
            ]
    clauses: list[Clause] = []
    after_comma = is_listing = False
    for start, end in _spans(tokens):
        whole = " ".join(filter(None, tokens[start:end]))
        text = _LEAD_IN.sub("", whole)
        mark = tokens[end] if end < len(tokens) else ""
        # After a comma, "the dark one" belongs to the request or the question before it.
        previous = clauses[-1].form if after_comma else None
        goes_on = previous in (Form.REQUEST, Form.FRAGMENT) and is_listing
        form = _form(text, polite="please" in whole, asked=mark == "?" and not goes_on)
        if goes_on and form is Form.REMARK and text.startswith(VALUE) and text.endswith(VALUE):
            form = Form.FRAGMENT
        elif form is Form.FRAGMENT and previous is Form.QUESTION:
            form = Form.QUESTION
        takes_back = bool(_TAKES_BACK.match(text))
        clauses.append(
            Clause(
                start,
                end,
                Form.REFUSAL if takes_back else form,
                takes_back,
                bool(_CORRECTS.search(whole)),
            )
        )
        after_comma = mark == ","
        is_listing = after_comma and (is_listing or form is Form.REQUEST or VALUE in text)
    return clauses


def _spans(tokens: Sequence[str | None]) -> Iterator[tuple[int, int]]:
    start = 0
    for index, token in enumerate([*tokens, "."]):
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        is_mark = token is not None and token in ".,;:!?—"
        joins = (
            token in ("but", "because")
            or (token == "so" and following not in ("kind", "much", "good"))
            or (token == "and" and following in ("i", "can", "could", "please", "do", "tell"))
            or (
                token == "not"
                and following in (VALUE, *english.DETERMINERS)
                and VALUE in tokens[start:index]
            )
        )
        if is_mark or joins:
            if index > start:
                yield start, index
            start = index + is_mark


def _form(text: str, *, polite: bool, asked: bool) -> Form:
    if _POLITE_NEGATIVE.match(text):
        return Form.REQUEST
    if _REFUSAL.search(text):
        return Form.REFUSAL
    if _WANTS_TO_KNOW.search(text):
        return Form.QUESTION
    if _SUPPOSES.search(text) and not text.startswith(("if you", "might i")):
        return Form.REMARK
    if _ASKS.search(text):
        return Form.REQUEST
    if _QUESTION.match(text):
        return Form.QUESTION
    if polite or _DECLARES.match(text):
        return Form.REQUEST
    if _SUBJECT.match(text):
        return Form.REMARK
    if _COMMANDS.match(text):
        return Form.REQUEST
    if _FINITE.search(text):
        return Form.REMARK
    return Form.QUESTION if asked and text.count(VALUE) < 2 else Form.FRAGMENT
