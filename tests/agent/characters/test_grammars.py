"""No schema may end the process, and what libraries write is accepted."""

from contextlib import suppress
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llguidance import LLMatcher, LLTokenizer
from pydantic import BaseModel, Field

import antiphon
from agent.characters.schemas.schema import compile_grammar, prepare, violation
from tests.support.fakes import fake_stack
from tests.support.servers import app_server

EDGES = [sign * (2**bits + off) for bits in (31, 53, 63, 64) for off in (-1, 0) for sign in (1, -1)]
numbers = st.sampled_from([*EDGES, 0, 1, 1e308, -1e308, 5e-324, 0.1])
patterns = st.sampled_from(["(" * 300 + ")" * 300, "a{99999}", "(a*)*b", "(?=a)b", "\\p{L}+", "["])
leaves = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(["integer", "number", "string", "array"]),
        "enum": st.lists(numbers | st.text(max_size=3), max_size=2),
        "pattern": patterns,
        **dict.fromkeys(("minimum", "exclusiveMaximum", "multipleOf", "maxLength"), numbers),
    },
)
schemas = st.recursive(
    leaves,
    lambda part: st.builds(lambda a, b: {"anyOf": [a, {"items": b}]}, part, part),
    max_leaves=3,
)


@settings(max_examples=60)
@given(schemas)
@pytest.mark.slow
def test_a_schema_is_refused_or_safe_to_use_here(schema):
    with suppress(ValueError):
        grammar = compile_grammar(prepare(schema))
        assert LLMatcher(LLTokenizer("byte"), grammar, log_level=0).compute_logit_bias()


def test_a_crash_is_logged_and_the_next_grammar_is_tried(caplog):
    with pytest.raises(ValueError, match="crashed"):
        prepare({"enum": [-(2**63)], "title": "not tried before"})
    assert "trial process" in caplog.text and prepare({"enum": ["after the crash"]})


def test_a_pattern_that_backtracks_for_ever_is_given_up():
    assert violation("a" * 5000 + "!", {"pattern": "^(a|aa)+$"})


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


class Pets(BaseModel):
    tags: set[str]
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]
    ages: dict[Literal["a", "b"], int]


@pytest.mark.parametrize(
    ("schema", "fits", "breaks"),
    [
        (
            Pets.model_json_schema(),
            {"tags": ["x"], "pet": {"kind": "cat"}, "ages": {"a": 1}},
            {"tags": ["x", "x"], "pet": {"kind": "cat"}, "ages": {}},
        ),
        ({"type": "string", "nullable": True, "strict": True}, None, 1),
        ({"type": "string", "pattern": "^(?!x)\\w+$", "format": "cuid"}, "ab", "xb"),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, 1, 0),
        ({"type": "array", "items": [{"type": "string"}]}, ["a"], [1]),
        ({"properties": {"a": {"enum": [1]}, "b": {"$ref": "#/properties/a"}}}, {"b": 1}, {"b": 2}),
    ],
)
def test_what_the_grammar_cannot_express_is_checked_afterwards(schema, fits, breaks):
    prepared = prepare(schema)
    assert violation(fits, prepared) is None and violation(breaks, prepared)


async def test_a_state_that_would_fail_every_turn_is_refused_at_the_start():
    agent = {"instructions": "x", "fields": {"m": {"enum_from": "$.all[*]"}}}
    async with app_server(await fake_stack()) as server:
        with pytest.raises(antiphon.CallError, match="1001 values"):
            async with antiphon.connect(server.url, agent=agent, state={"all": [*range(1001)]}):
                pass
