"""The state compiled into schemas."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.characters.files.definition import parse_agent
from agent.characters.rules.hotwords import hotwords_for
from agent.characters.rules.moves import Action, Obstacle, Rules
from agent.characters.schemas.schema import violation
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
def test_the_legal_schema_and_the_dispatch_check_allow_exactly_the_legal_moves(state, action):
    moves = RULES.moves(state)
    allowed = bool(shop.is_allowed(action.name, action.args, state))
    assert (violation(action.args, moves.all[action.name].legal or {"not": {}}) is None) == allowed
    assert (RULES.obstacle(action, state) is None) == allowed
    assert RULES.moves(state) is moves


def test_an_optional_argument_with_no_value_left_is_dropped_and_types_still_hold():
    properties = {"a": {"enum_from": "$.none[*]"}, "b": {"enum_from": "$.mixed", "type": "string"}}
    moves = rulebook(parameters={"properties": properties}).moves(
        {"mixed": ["x", 1, {}, "x", None]}
    )
    assert moves.all["go"].legal["properties"] == {"b": {"type": "string", "enum": ["x"]}}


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
    with pytest.raises(NamedError, match="too many steps"):
        rulebook(when=test).obstacle(Action("go", {}), state)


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
        ({"confirm": "Sell {item}?"}, r"confirm: \{item\} is not one"),
        ({"rules": [{"check": "args.n <="}]}, r"rules\.0\.check: .*not valid CEL"),
        ({"rules": [{"check": "gold > 1"}]}, "Write args.gold or state.gold"),
        ({"rules": [{"check": "true", "refuse": "No {x}."}]}, "refuse"),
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


TRADE = {
    "parameters": {
        "properties": {"item": {"type": "string"}, "count": {"type": "integer", "default": 1}}
    },
    "rules": [
        {"check": "args.count <= state.stock[args.item].left", "refuse": "Too few."},
        {"check": "state.stock[args.item].price * args.count <= state.gold", "refuse": "Too dear."},
    ],
}


@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 20), st.none() | st.integers(1, 6))
def test_each_rule_has_its_own_refusal(price, left, gold, count):
    state = {"gold": gold, "stock": {"ale": {"price": price, "left": left}}}
    args, wanted = {"item": "ale"} | ({"count": count} if count else {}), count or 1
    obstacle = rulebook(**TRADE).obstacle(Action("go", args), state)
    expected = "Too few." if wanted > left else "Too dear." if price * wanted > gold else None
    assert (obstacle and obstacle.line) == expected


def test_a_rule_without_a_value_forbids_and_gives_no_false_reason():
    assert rulebook(**TRADE).obstacle(Action("go", {"item": "ale"}), {}) == Obstacle()


@pytest.mark.parametrize(
    "check",
    [
        "state.l.all(a, state.l.all(b, state.l.all(c, true)))",
        "size(['ab']" + ".map(x, x + x)" * 33 + ") > 0",
    ],
)
def test_a_costly_rule_is_stopped_and_named(check):
    with pytest.raises(NamedError, match="takes too long"):
        rulebook(rules=[{"check": check}]).obstacle(Action("go", {}), {"l": list(range(999))})
