import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from num2words import num2words

from agent.deciding.values.numbers import read_numbers


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("booking four eight two one", "en", [4821]),
        ("booking 4-8-2-1", "en", [4821]),
        ("two, three ales", "en", [2, 3]),
        ("minus five or -3.5", "en-GB", [-5, -3.5]),
        ("1,000 mp3 files", "en", [1000]),
        ("1.000 oder 20,5", "de", [1000, 20.5]),
        ("двадцать пять", "ru", [25]),
        ("5 apples", "xx", [5]),
    ],
)
def test_reads(text: str, language: str, values: list[float]) -> None:
    assert [number.value for number in read_numbers(text, language)] == values


def test_digits_said_one_by_one_keep_their_zeros() -> None:
    assert read_numbers("zero seven nine", "en")[0].digits == "079"


@seed(1)
@given(st.integers(2, 999), st.sampled_from(["en", "de", "es", "fr"]))
def test_a_spelled_number_reads_back(value: int, language: str) -> None:
    [number] = read_numbers(num2words(value, lang=language), language)
    assert number.value == value


@seed(1)
@settings(deadline=None)
@given(st.text(), st.sampled_from(["en", "da", "ja"]))
def test_any_text_gives_spans_inside_it(text: str, language: str) -> None:
    assert all(0 <= n.start < n.end <= len(text) for n in read_numbers(text, language))
