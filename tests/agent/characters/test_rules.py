"""The state compiled into schemas."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.characters.definition import parse_agent
from agent.characters.hotwords import hotwords_for
from agent.characters.rules import Action, Rules
from agent.characters.schemas import violation
from agent.deciding.plan import Plan
from agent.errors import NamedError
from tests.support import shop

RULES = Rules(parse_agent(shop.AGENT, "shop"))
goods = st.sampled_from(shop.GOODS)
actions = (
    st.builds(
        Action,
        st.just("sell"),
        st.fixed_dictionaries({"item": goods}, optional={"count": st.integers(0, 4)}),
    )
    | st.builds(
        Action, st.just("buy"), st.fixed_dictionaries({"items": st.lists(goods, max_size=3)})
    )
    | st.just(Action("open_shop", {}))
)


def rulebook(**action):
    return Rules(parse_agent({"instructions": "a", "actions": {"go": action}}, "test"))


@given(shop.states, actions)
def test_the_grammars_schema_and_the_dispatch_check_allow_exactly_the_legal_moves(state, action):
    moves = RULES.moves(state)
    answer = {"action": {"name": action.name, "args": action.args}, "reply": "x"}
    allowed = bool(shop.is_allowed(action.name, action.args, state))
    assert (violation(answer, Plan(moves.legal).schema(moves)) is None) == allowed
    assert RULES.permits(action, state) == allowed
    assert RULES.moves(state) is moves


def test_an_optional_argument_with_no_value_left_is_dropped_and_types_still_hold():
    properties = {"a": {"enum_from": "$.none[*]"}, "b": {"enum_from": "$.mixed", "type": "string"}}
    moves = rulebook(parameters={"properties": properties}).moves(
        {"mixed": ["x", 1, {}, "x", None]}
    )
    assert moves.legal["go"]["properties"] == {"b": {"type": "string", "enum": ["x"]}}


@pytest.mark.parametrize(
    ("test", "state"),
    [
        ("$..*[?$..*[?$..*]]", {"a": [[[n] for n in range(40)] for _ in range(40)]}),
        ("match($.a, '(a|aa)+')", {"a": "a" * 200 + "b"}),
    ],
)
def test_a_costly_path_is_stopped_and_named(test, state):
    with pytest.raises(NamedError, match="too many steps"):
        rulebook(when=test).moves(state)
    assert not rulebook(when=test).permits(Action("go", {}), state)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"when": "$.open = true"}, r"actions\.go\.when: .*not valid JSONPath"),
        ({"when": "$.a].b[?$.c"}, "one filter test"),
        ({"parameters": {"properties": {"a": {"enum_from": "stock"}}}}, "not valid JSONPath"),
        ({"parameters": {"properties": {"a": {"enum_form": "$.a"}}}}, "Did you mean 'enum_from'"),
        ({"parameters": {"properties": {"a": {}}, "required": ["b"]}}, "'b' is required"),
        ({"say": "One {item}."}, r"say: \{item\} is not one of the arguments"),
        ({"say": "Got {result}."}, "say"),
    ],
)
def test_a_faulty_rule_is_refused_at_load(action, cause):
    with pytest.raises(NamedError, match=cause):
        rulebook(**action)


def test_hotwords_are_the_names_that_matter_once_each_and_no_secrets():
    parameters = {"properties": {"a": {"enum_from": "$.menu[?@.price < 1].name"}}}
    agent = {
        "instructions": "a",
        "hotwords": ["Vex"],
        "sees": ["party"],
        "actions": {"go": {"parameters": parameters}},
    }
    state = {
        "menu": [
            {"name": n, "price": 5, "id": "x_9f3"}
            for n in ("some oat milk", "oat milk", "fire_ale")
        ],
        "party": [{"name": "Zorvath", "note": "a long story about nothing much"}],
        "murderer": "Edwin",
    }
    assert hotwords_for(parse_agent(agent, "test"), state) == (
        "Vex",
        "oat milk",
        "fire ale",
        "Zorvath",
    )
