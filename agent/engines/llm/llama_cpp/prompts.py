"""Chats and texts as the tokens of a llama.cpp model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from agent.engines.base import Message, PromptTooLong
from agent.engines.llm.control_tokens import defuser
from agent.engines.llm.llama_cpp.state import shared_length
from agent.engines.llm.templates import for_template, shortened

CONTROL_ATTRIBUTES = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    # The tokens before its last message or line, which the next prompt is likely to keep.
    settled: int | None = None


class Prompter:
    def __init__(self, llama: llama_cpp.Llama, template: str, room: int, *, settles: bool) -> None:
        """`settles` is for a model that has to know in advance where it may go back to."""
        self._llama, self._template, self._room, self._settles = llama, template, room, settles
        vocabulary = llama_cpp.llama_model_get_vocab(llama.model)
        assert vocabulary is not None
        self._defuse = defuser(
            self._spelling(token)
            for token in range(llama.n_vocab())
            if llama_cpp.llama_vocab_get_attr(vocabulary, token) & CONTROL_ATTRIBUTES
        )
        self._adds_bos = llama_cpp.llama_vocab_get_add_bos(vocabulary)
        eos, bos = self._spelling(llama.token_eos()), self._spelling(llama.token_bos())
        self._render = Jinja2ChatFormatter(template, eos_token=eos, bos_token=bos)

    def chat(self, messages: Sequence[Message]) -> Prompt:
        """With the opening of its answer."""
        return Prompt(self._fitting(self._chat_tokens(messages)), self._before_last(messages))

    def open_chat(self, messages: Sequence[Message]) -> Prompt:
        """The tokens that stay the same, whether the last message goes on or ends here."""
        return Prompt(self._fitting(self._open_tokens(messages)), self._before_last(messages))

    def text(self, text: str) -> Prompt:
        tokens = self._fitting(self._text_tokens(text))
        if not self._settles:
            return Prompt(tokens)
        return Prompt(tokens, shared_length(self._text_tokens(text.rpartition("\n")[0]), tokens))

    def open_text(self, text: str) -> Prompt:
        """Without the last token, which may merge with what follows."""
        whole = self.text(text)
        return Prompt(
            whole.tokens[:-1], whole.settled and min(whole.settled, len(whole.tokens) - 1)
        )

    def _before_last(self, messages: Sequence[Message]) -> int | None:
        emptied = [*messages[:-1], replace(messages[-1], content="")]
        return len(self._open_tokens(emptied)) if self._settles else None

    def _open_tokens(self, messages: Sequence[Message]) -> list[int]:
        *earlier, last = messages
        one, other = (
            self._chat_tokens([*earlier, replace(last, content=last.content + ending)])
            for ending in ((" a", ".") if last.content[-1:].isalnum() else "a0")
        )
        return one[: shared_length(one, other)]

    def _chat_tokens(self, messages: Sequence[Message]) -> list[int]:
        chat: Any = [
            {"role": each.role, "content": self._defuse(each.content)}
            for each in for_template(messages, self._template)
        ]
        text = self._render(messages=chat, enable_thinking=False).prompt
        if messages[0].only_speech:
            text = shortened(text, self._template)
        return self._llama.tokenize(text.encode(), add_bos=False, special=True)

    def _text_tokens(self, text: str) -> list[int]:
        return self._llama.tokenize(self._defuse(text).encode(), self._adds_bos)

    def _fitting(self, tokens: list[int]) -> list[int]:
        if len(tokens) > self._room:
            raise PromptTooLong(len(tokens), self._room)
        return tokens

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return self._llama.detokenize([token], special=True).decode(errors="replace")
