"""What a model's chat template needs beside the messages."""

from __future__ import annotations

from collections.abc import Sequence

from agent.engines.base import Message

OVERRIDE = "/system_override"


def for_template(messages: Sequence[Message], template: str) -> Sequence[Message]:
    """SmolLM3's template reads switches from the system message.

    Without them it opens every prompt with today's date, which would spoil the caches each night.
    """
    if OVERRIDE not in template or messages[0].role != "system":
        return messages
    return [Message("system", f"{messages[0].content}/no_think{OVERRIDE}"), *messages[1:]]
