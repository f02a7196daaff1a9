"""Text as the model writes it, to clauses that are fit to speak."""

from __future__ import annotations

import re

import emoji

MAX_CLAUSE_CHARS = 200
MAX_ASIDE_CHARS = 120  # an opening bracket or star left open for longer was not markup
# The first clause decides when the reply starts; later ones can afford a natural length.
FIRST_CLAUSE_WORDS = 1
LATER_CLAUSE_WORDS = 6
WORDS_BEFORE_CONJUNCTION = (4, 16)
LEAST_PART_WORDS = 2

_CLOSERS = "\"'”’»)」』）*_"
_SENTENCE_END = re.compile(rf"[.!?…।؟][{_CLOSERS}]*\s+$")
_WIDE_SENTENCE_END = re.compile(rf"[。！？][{_CLOSERS}]*\s*$")
_UP_TO_AN_END = re.compile(rf"(?s).+?(?:[.!?…।؟][{_CLOSERS}]*\s+|[。！？]+[{_CLOSERS}]*|$)")
_PAUSE = re.compile(rf"([,;:—–][{_CLOSERS}]*\s+|[，；：、])$")
_SURE_PAUSE = re.compile(r"[^\W\d]{2}[,!?]$")
# A short word, a name or a number may lean on the next one.
_LONG_WORD = re.compile(r"(?<!\S)[^\W\dA-Z]\S*[^\W\d]{3},?(?=\s)")
_CONJUNCTION = re.compile(r"\s(?=(?:and|but|or|so|because|which|while|with)\s$)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Dr|Mr|Mrs|Ms|Prof|St|Sr|Jr|Lt|Sgt|Capt|Col|Gen|Mt|Sra|Mme|Hr|ca|bzw|vs|approx|e\.g|i\.e)"
    r"|(?<![\w'’])[A-HJ-Z]|^\s*\d{1,2})\.\s+$",
    re.MULTILINE,
)
_BEFORE_A_NUMBER = re.compile(
    r"\b(?:(?:No|Nr|Vol|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)\.|[A-Z]\w+ \d\d?\w*,) $"
)
_OPEN_ASIDE = re.compile(r"\[[^\]]*$|[(（][^)）]*$|<[/|a-zA-Z][^>]*$|\{[^}]*$")
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)\s]*[/.][^)\s]*\)")  # it keeps its label
_STARRED = re.compile(r"(\*{1,3})(?=[^\s*])([^*]*[^\s*])\1")
_OPEN_STAR = re.compile(r"(?<![\w*])\*+(?=[^\s*])[^*]*$")


class ClauseSplitter:
    """The clauses do not depend on how the text is divided between calls."""

    def __init__(self, *, verbatim: bool = False) -> None:
        self._verbatim = verbatim  # an author's text is spoken whole, asides and all
        self._buffer = ""
        self.spoken_any = False

    def feed(self, text: str) -> list[str]:
        clauses = []
        for char in text:
            # A boundary is known only from what follows it: "3." may go on as "3.50".
            if cut := self._cut_before(char):
                clauses += self._release(cut)
            self._buffer += char
        return clauses

    def at_pause(self) -> list[str]:
        """The text so far if it ends on a mark that is a pause whatever follows."""
        is_pause = _SURE_PAUSE.search(self._buffer) and not _inside_aside(self._buffer)
        return self._release(len(self._buffer)) if is_pause else []

    def so_far(self) -> list[str]:
        """The whole words so far, for when the rest of the clause would come too late."""
        ends = [match.end() for match in _LONG_WORD.finditer(self._buffer)]
        text = self._buffer[: max(ends, default=0)]
        is_fit = _word_count(text) >= LEAST_PART_WORDS and not _inside_aside(text)
        return self._release(len(text)) if is_fit else []

    def finish(self) -> list[str]:
        return self._release(len(self._buffer))

    def _release(self, length: int) -> list[str]:
        text, self._buffer = self._buffer[:length], self._buffer[length:]
        clause = without_markup(text) if self._verbatim else speakable(text)
        self.spoken_any |= bool(clause)
        return [clause] if clause else []

    def _cut_before(self, char: str) -> int:
        text = self._buffer
        if char.isspace() or not text.strip() or _inside_aside(text):
            return 0
        if _spoken_length(text) >= MAX_CLAUSE_CHARS:
            return text.rfind(" ") + 1 or len(text)
        if "\n" in text[len(text.rstrip()) :]:
            return len(text)
        if _WIDE_SENTENCE_END.search(text):
            return 0 if char in _CLOSERS + "。！？" else len(text)
        if char.isdigit() and _BEFORE_A_NUMBER.search(text):
            return 0
        if _SENTENCE_END.search(text):
            goes_on = char.islower() and text.rstrip()[-1] not in "!?"
            return 0 if goes_on or _ABBREVIATION.search(text) else len(text)
        if _PAUSE.search(text):
            enough = LATER_CLAUSE_WORDS if self.spoken_any else FIRST_CLAUSE_WORDS
            return len(text) if _word_count(speakable(text)) >= enough else 0
        if joint := _CONJUNCTION.search(text):
            enough = WORDS_BEFORE_CONJUNCTION[self.spoken_any]
            before = text[: joint.end()]
            if not _inside_aside(before) and _word_count(speakable(before)) >= enough:
                return joint.end()
        return 0


def clauses_of(text: str, *, verbatim: bool = False) -> list[str]:
    splitter = ClauseSplitter(verbatim=verbatim)
    return splitter.feed(text) + splitter.finish()


def speakable(text: str) -> str:
    """Without markup, emoji or stage directions. Empty if no word is left."""
    text = _LINK.sub(r"\1", text)
    text = re.sub(r"\[[^\]]*\]|<[/|a-zA-Z\u200b][^>]*>|\{[^}]*\}", " ", text)
    text = re.sub(r"[(（]([^)）]*)[)）]", _parenthesis, text)
    text = _STARRED.sub(_starred, text)
    text = re.sub(r"(?m)^\s*\d{1,2}[.)]\s+(?=[^\s\d])", "", text)
    return without_markup(re.sub(r"[\[\]{}]", " ", text))


def without_markup(text: str) -> str:
    """All of its words, without Markdown or emoji. Empty if it has none."""
    text = re.sub(r"(?m)^\s*(?:#+|[-+•>])\s+", "", _LINK.sub(r"\1", text))
    text = emoji.replace_emoji(text, " ")
    text = re.sub(r"(?<!\S)[:;]-?[()DP](?!\S)", " ", text)
    text = re.sub(r"[*`~|\\_\x00-\x1f\u200b\ufe0f\ufffd]", " ", text)
    text = re.sub(r"\s+(?=[.,!?;:](?!\d))", "", " ".join(text.split()))
    return re.sub(r"^(?:[,;:!?]|\.(?!\d))+\s*", "", text) if re.search(r"\w", text) else ""


def _parenthesis(match: re.Match[str]) -> str:
    """`(laughs softly)` is a direction; `(3 gold)` and a longer remark are speech."""
    inside = match[1]
    return f" {inside} " if re.search(r"\d", inside) or len(inside.split()) > 6 else " "


def _starred(match: re.Match[str]) -> str:
    """`*sighs*` is a direction; `**ale**` and the stress in `that is *very* good` are speech."""
    stars, inside = match.groups()
    mid_sentence = re.search(r"\w\s*$", match.string[: match.start()])
    narrates = re.match(r"\w+[^su\W]s\b|\w+ing\b", inside)
    return inside if len(stars) > 1 or (mid_sentence and not narrates) else " "


def _inside_aside(text: str) -> bool:
    recent = _STARRED.sub("", text)[-MAX_ASIDE_CHARS:]
    return bool(_OPEN_ASIDE.search(recent) or _OPEN_STAR.search(recent))


def _spoken_length(text: str) -> int:
    """A digit or a Han character takes as long to say as several letters."""
    return len(text) + 3 * len(re.findall(r"[\d\u3400-\u9fff]", text))


def _word_count(text: str) -> int:
    """Two characters of a script without spaces count as a word."""
    return len(
        re.findall(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\s\u3000-\u9fff\uff00-\uffef]+", text)
    )


def sentences_of(text: str) -> list[str]:
    sentences = [""]
    for piece in _UP_TO_AN_END.findall(text):
        before = sentences[-1][-20:]
        after_quote = piece[0].islower() and before.rstrip().endswith(tuple(_CLOSERS))
        goes_on = after_quote or _ABBREVIATION.search(before)
        sentences[-1:] = [sentences[-1] + piece] if goes_on else [sentences[-1], piece]
    return [sentence.strip() for sentence in sentences if sentence.strip()]


def is_question(text: str) -> bool:
    """Or may be one: typed words and some recognisers have no marks."""
    return any(map(ends_question, sentences_of(text))) or text.rstrip()[-1:].isalnum()


def ends_question(text: str) -> bool:
    return text.endswith(("?", "？"))


def ends_sentence(clause: str) -> bool:
    return bool(_SENTENCE_END.search(f"{clause} ") or _WIDE_SENTENCE_END.search(clause))
