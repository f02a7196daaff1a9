"""The notation of a label, its grammar, and the confidence in it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from llguidance import LLMatcher, LLTokenizer
from llguidance.gbnf_to_lark import gbnf_to_lark

from agent.characters.rules.moves import Rules
from agent.conversation.context import Context, Trigger
from agent.conversation.history import CallerTurn, GameEvent
from agent.deciding.grammar import grammar
from agent.deciding.labels import WORDS, label_text, parse
from agent.deciding.plan import Call, Kind, Label
from agent.engines.base import Token
from tests.agent.deciding.trial import agent_with, needing

words = st.text(st.characters(codec="utf-8"), max_size=12)
values = st.none() | st.booleans() | st.integers() | words | st.lists(words, max_size=2)
names = st.sampled_from(["sell", "open door", "v1.get-x", "now", "chat_up", "türÖffnen"])
arguments = st.dictionaries(st.sampled_from(["a", "to", "b.c"]), values, max_size=3)
calls = st.lists(st.builds(Call, names, arguments, st.none() | st.integers(1, 99)), max_size=3)


@given(st.sampled_from(list(WORDS)), calls, calls, st.sampled_from([None, "Mrs. Hale"]))
def test_a_label_is_read_as_it_was_written(kind, own, replaced, to):
    label = Label(kind, tuple(own), tuple(replaced), to)
    assert parse([Token(f" {label_text(label)}\n")], ["now"]) == label


@given(st.text("now sel(x=\"?\\), of;[{1'", max_size=40))
def test_any_text_is_a_label_with_calls_that_it_names(text):
    assert all(call.name in text for call in parse([Token(text)]).calls)


@pytest.mark.parametrize(
    "text",
    ["now sell(item='ale')", "now sell( item=ale )", ' sell(item="ale")', "now now sell(item=ale)"],
)
def test_a_hosted_models_loose_notation_is_understood(text):
    assert parse([Token(text)]) == Label(Kind.REQUEST, (Call("sell", {"item": "ale"}),))


def test_confidence_is_the_kinds_share_times_the_names_probability():
    tokens = [
        Token(" now", {" now": 0.4, " instead": 0.1, " sell": 0.1, " chat": 0.2, " the": 0.2}),
        Token(" sell", {" sell": 0.8, " buy": 0.2}),
        Token("(item", {"(item": 0.5, "(count": 0.5}),
        Token('="ale")\n'),
    ]
    (call,) = parse(tokens, ["sell"]).calls
    assert call.confidence == pytest.approx(0.6 / 0.8 * 0.8)


AGENT = agent_with(
    **{"sell it": needing(item={"enum": ["ale"]}), "check": {"lookup": True}},
    send=needing(**{'a "b"': {"type": "integer"}, "c": {"type": "array"}}),
)


@pytest.mark.parametrize(
    ("text", "how", "is_allowed"),
    [
        ('now sell it(item="wine") x3; now check()', {}, True),
        ('instead sell it(item=?) of sell it(item="ale")', {}, True),
        ('now send(a__b_=-2.5, c=[{"k": [1, null]}])', {}, True),
        (f'now sell it(item="{"long " * 200}")', {}, True),
        ("now about Zoë: send()", {"named": ["Zoë"]}, False),
        ("now about Zoë: sends()", {"named": ["Zoë"]}, True),
        ("now about Zoë: sen()", {"named": ["Zoë"]}, True),
        ("check()", {}, True),
        ("now sing()", {}, True),
        ("yes", {}, False),
        ("question check()", {}, True),
        ("question send()", {}, False),
        ("now sell it(colour=1)", {}, False),
        ("now sing()", {"must_act": True}, False),
        ("chat", {"must_act": True}, False),
        ("cancel", {"entry": GameEvent("Rain.")}, False),
        ("question to Zoë", {"named": ["Zoë"]}, True),
        ("not about Zoë: check()", {"named": ["Zoë"]}, True),
        ("question", {"named": ["Zoë"]}, False),
    ],
)
def test_the_grammar_holds_what_could_be_asked_for(text, how, is_allowed):
    trigger = Trigger(how.get("entry", CallerTurn("")), True, how.get("must_act", False))
    context = Context(rules := Rules(AGENT), (), {}, trigger)
    source = grammar(context, list(rules.moves({}).all.values()), how.get("named", ()))
    matcher = LLMatcher(LLTokenizer("byte"), gbnf_to_lark(source), log_level=0)
    assert not matcher.is_error()
    assert matcher.consume_tokens(list(f" {text}\n".encode())) == is_allowed
