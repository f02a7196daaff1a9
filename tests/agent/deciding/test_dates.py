from datetime import date, time, timedelta

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from agent.deciding.values.dates import Value, read_dates

TODAY = date(2026, 12, 27)  # a Sunday


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("for two on December 30th at 7 pm", "en", [date(2026, 12, 30), time(19)]),
        ("for 2 on Friday at seven thirty pm", "en", [date(2027, 1, 1), time(19, 30)]),
        ("tomorrow morning at 9", "en", [date(2026, 12, 28)]),
        ("April 3rd to April 5th 2023", "en", [date(2023, 4, 3), date(2023, 4, 5)]),
        ("in 2 days, for 3 days", "en", [date(2026, 12, 29), timedelta(days=3)]),
        ("1 hour 30 minutes", "en", [timedelta(minutes=90)]),
        ("an hour and a half", "en", [timedelta(minutes=90)]),
        ("at half past seven", "en", [time(7, 30)]),
        ("half past seven in the evening", "en", [time(19, 30)]),
        ("good evening, at 9:15", "en", [time(9, 15)]),
        ("a quarter to one", "en", [time(12, 45)]),
        ("morgen um 19 Uhr", "de", [date(2026, 12, 28)]),
        ("el 30 de diciembre una mesa", "es", [date(2026, 12, 30)]),
        ("I sat and may be a second", "en", []),
        ("tomorrow", "xx", []),
    ],
)
def test_reads(text: str, language: str, values: list[Value]) -> None:
    assert read_dates(text, language, TODAY) == values


@seed(1)
@settings(deadline=None, max_examples=40)
@given(st.dates(date(2024, 1, 1), date(2030, 1, 1)), st.integers(1, 300), st.integers(2, 12))
def test_a_count_does_not_change_the_day(today: date, ahead: int, count: int) -> None:
    day = today + timedelta(ahead)
    readings = read_dates(f"a table for {count} on {day:%B} {day.day}", "en", today)
    assert readings == [day]
