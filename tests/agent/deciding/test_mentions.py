import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from agent.deciding.values.mentions import find

VALUES = [
    "ale", "bread", "Køkken", "Müller", "iron_sword", "steel sword", "twelve ounce", "Room 12",
    "mocha", "iced mocha", "medium", "medium roast", "skim milk", "a lot of skim milk",
    "red potion", "blue potion", "north tower", "厨房",
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Two ALES, please", ["ale"]),
        ("tænd i køkkenet", ["Køkken"]),
        ("ask muller", ["Müller"]),
        ("the iron sord", ["iron_sword"]),
        ("12-ounce, to room twelve", ["twelve ounce", "Room 12"]),
        ("medium roast iced mocha", ["medium roast", "iced mocha"]),
        ("medium, with a lot of skim milk", ["medium", "a lot of skim milk"]),
        ("the sword", ["iron_sword", "steel sword"]),
        ("no, the red one", ["red potion"]),
        ("打开厨房的灯", ["厨房"]),
        ("all take a break", []),
    ],
)
def test_finds(text: str, values: list[str]) -> None:
    assert [mention.value for mention in find(text, VALUES)] == values


@pytest.mark.parametrize("text", ["silver sword", "south tower", "room 13"])
def test_another_thing_is_only_a_partial_match(text: str) -> None:
    assert all(mention.partial and not mention.exact for mention in find(text, VALUES))


@seed(1)
@given(st.text(max_size=30), st.sampled_from(VALUES))
def test_a_value_is_found_at_its_place(opening: str, value: str) -> None:
    text = f"{opening} zzz {value}"
    last = find(text, VALUES)[-1]
    assert (last.value, text[last.start : last.end], last.exact) == (value, value, True)
