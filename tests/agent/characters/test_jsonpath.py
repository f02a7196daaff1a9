import pytest

from agent.characters.state.jsonpath import StateQueries

STATE = {"yes": True, "no": False, "none": None, "zero": 0}
STATE["wares"] = [{"name": "ale", "sold": False}, {"name": "stew", "sold": True}]


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("$.yes", True),
        ("$.zero", True),
        ("$.no", False),
        ("$.none", False),
        ("$.missing", False),
        ("!$.no", True),
        ("$.yes && $.no", False),
        ("$.no || ($.none)", False),
        ("$.no == false", True),
        ("$.wares[?@.sold && @.name == 'ale']", False),
    ],
)
def test_a_path_alone_fails_for_false_null_or_nothing(test, holds):
    assert StateQueries(STATE).holds(test) == holds


def test_so_it_does_in_the_filter_of_a_list_of_values():
    assert StateQueries(STATE).values("$.wares[?!@.sold].name") == ["ale"]
