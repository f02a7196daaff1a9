"""What a model's chat template needs beside the messages."""

from __future__ import annotations

from collections.abc import Sequence

from agent.engines.base import Message

OVERRIDE = "/system_override"
ROLE_AND_THOUGHT, THOUGHT = "<|im_end|>\n<|im_start|>assistant\n<think>", "<think>"


def for_template(messages: Sequence[Message], template: str) -> Sequence[Message]:
    """SmolLM3's template reads switches from the system message.

    Without them it opens every prompt with today's date, which would spoil the caches each night.
    """
    if OVERRIDE not in template or messages[0].role != "system":
        return messages
    return [Message("system", f"{messages[0].content}/no_think{OVERRIDE}"), *messages[1:]]


def shortened(prompt: str, template: str) -> str:
    """To SmolLM3 an empty thought says who speaks next, so the five tokens before it can go.

    They would be read after the caller's last word. Speech does not suffer, but JSON does.
    """
    return prompt.replace(ROLE_AND_THOUGHT, THOUGHT) if OVERRIDE in template else prompt
