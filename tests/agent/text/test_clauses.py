import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.replies.json_stream import speech_in
from agent.text.clauses import MAX_ASIDE_CHARS, MAX_CLAUSE_CHARS, ClauseSplitter


def clauses(pieces):
    splitter = ClauseSplitter()
    return [clause for piece in pieces for clause in splitter.feed(piece)] + splitter.finish()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was 1980.", ["It was 1980."]),
        ("It was 1980. We left.", ["It was 1980.", "We left."]),
        ("Dr. Vex wants 3.50 gold. Pay him.", ["Dr. Vex wants 3.50 gold.", "Pay him."]),
        ('He said "Go." Then he left.', ['He said "Go."', "Then he left."]),
        ("Ask J. R. Smith. So do I. Go.", ["Ask J. R. Smith.", "So do I.", "Go."]),
        ("你好。今天很好！“是的。”再见", ["你好。", "今天很好！", "“是的。”", "再见"]),
        ("Of course, that is 1,200 gold, sir.", ["Of course,", "that is 1,200 gold, sir."]),
        ("Well, well.", ["Well,", "well."]),
        ("I can get you a large latte with milk.", ["I can get you a large latte", "with milk."]),
        ("*sighs* Fine. *walks off. Slowly* Bye.", ["Fine.", "Bye."]),
        ("Here *wipes the bar* you go.", ["Here you go."]),
        ("That is *very* good **ale**.", ["That is very good ale."]),
        ("[laughs, loudly] Yes (smiles warmly) I do.", ["Yes I do."]),
        ("An ale (3 gold) for you.", ["An ale 3 gold for you."]),
        ("Cheers 🍺👨‍👩‍👧! See you :)", ["Cheers!", "See you"]),
        ("# Menu\n- `ale`\n1. _stew_", ["Menu", "ale", "stew"]),
        ("Read [the map](https://a.example/b) now.", ["Read the map now."]),
        ("<b>Hi</b><|im_end|> there", ["Hi there"]),
        ("So 2 < 3. And -5 is cold.", ["So 2 < 3.", "And -5 is cold."]),
        ("1. 2. 3.", ["1. 2.", "3."]),
        ("... 🙂", []),
    ],
)
def test_what_is_spoken(text, expected):
    assert clauses(text) == expected


tricky = st.text(st.sampled_from(list('abD1 .,!?*[]()<>"\n。，好🙂_')), max_size=400)


@given(st.lists(tricky, max_size=4))
def test_clauses_are_clean_bounded_and_independent_of_tokens(pieces):
    spoken = clauses(pieces)
    assert spoken == clauses("".join(pieces))
    assert not set("".join(spoken)) & set("*[]🙂_\n")


@given(st.lists(st.from_regex(r"[A-Za-z]{1,9}[.,!?]?", fullmatch=True), max_size=80))
def test_plain_text_is_never_lost(words):
    assert " ".join(clauses(" ".join(words))).split() == words


def test_an_unclosed_bracket_does_not_hold_the_speech_for_good():
    released = ClauseSplitter().feed("(so " + "word " * 100)
    assert released and len(released[0]) <= MAX_CLAUSE_CHARS + MAX_ASIDE_CHARS


@given(st.text(min_size=1), st.text(), st.booleans(), st.integers(1, 9))
def test_speech_is_read_exactly_from_json_in_any_pieces(speech, decoy, escaped, size):
    text = json.dumps({"action": {"reply": decoy}, "reply": speech}, ensure_ascii=escaped)

    async def pieces():
        for start in range(0, len(text), size):
            yield text[start : start + size]

    async def heard():
        return "".join([words async for words in speech_in(pieces(), {"required": ["reply"]})])

    assert asyncio.run(heard()) == speech
