"""Who speaks next. Pure."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TypeVar

from agent.conversation.context import Talk

Who = TypeVar("Who")


def who_answers(
    present: Sequence[Who], floor: Who, addressed: Sequence[Who], able: Sequence[Who]
) -> Who:
    """`floor` spoke last. `able` are the only ones who can do what is asked, if anything is."""
    return next(each for each in (*addressed, *able, floor, *present) if each in present)


def next_line(talk: Talk, present: Collection[str | None]) -> Talk | None:
    """None once it is over, or too few are left to talk."""
    order = tuple(each for each in (*talk.order[1:], talk.order[0]) if each in present)
    is_over = talk.lines <= 1 or len(set(order)) < 2
    return None if is_over else replace(talk, order=order, lines=talk.lines - 1)
