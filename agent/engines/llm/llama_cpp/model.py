"""llama.cpp in this process, through llama-cpp-python."""

from __future__ import annotations

import codecs
import hashlib
import itertools
import os
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from llguidance import LLMatcher
from llguidance.gbnf_to_lark import gbnf_to_lark
from llguidance.llamacpp import lltokenizer_from_vocab
from numpy.typing import NDArray

from agent.characters.schemas.schema import compile_grammar
from agent.engines.base import (
    CompletionModel,
    CutOff,
    Message,
    PlainChatModel,
    Threaded,
    Token,
    cache_key,
)
from agent.engines.llm.llama_cpp.cache import PrefixCache
from agent.engines.llm.llama_cpp.heads import KeptHeads
from agent.engines.llm.llama_cpp.options import LlamaCppOptions
from agent.engines.llm.llama_cpp.prompts import Prompt, Prompter
from agent.engines.llm.llama_cpp.sampling import Sampler, drafted, likeliest
from agent.engines.llm.llama_cpp.state import ContextState
from agent.engines.llm.weights import find_chat_weights
from agent.errors import NamedError
from agent.runtime.scheduler import Priority, Ticket

# Between two chances to stop. A longer step is read faster, but a guess at a call's next prompt
# must make way at once for the recogniser.
TOKENS_PER_THREAD, IDLE_TOKENS_PER_THREAD = 8, 2
GPU_LAYERS = (-1, 32, 24, 16, 8, 0)  # tried in turn; -1 is all
GPU_PROMPT_CHUNK = 512
# Values at 8 bits would need flash attention, which is a fifth slower on a CPU.
SMALL_CACHE: dict[str, Any] = {"type_k": llama_cpp.GGML_TYPE_Q8_0}
TILE_TOKENS = 4  # a CPU reads this many at once in less time than three
MAX_BATCH = GPU_PROMPT_CHUNK + TILE_TOKENS
# The grammar leaves this to the model in case it is the start of a longer token, which is rare.
STRING_OPENING = b' "'
# No stage directions, which take time and are never spoken. A line may end only after a sentence.
PARAGRAPH = r'[^\s"(\[{{<*#-][^\n(\[{{<*]{{0,{more}}}([.!?…。！？]["”]?\n\n?)?'
CACHE_MB, RECURRENT_CACHE_MB = 512, 4096  # a checkpoint of Qwen3.5-9B takes 50
WORTH_A_CHECKPOINT_TOKENS = 64
BEFORE_FORK_TOKENS = 8  # two values may open alike by chance


class EmbeddedLlama(Threaded, PlainChatModel, CompletionModel):
    def __init__(self, options: LlamaCppOptions, cache_dir: Path) -> None:
        self._has_gpu = options.gpu_layers != 0 and llama_cpp.llama_supports_gpu_offload()
        super().__init__("chat model", 0 if self._has_gpu else options.threads, stage=1)
        self._options, self.context = options, options.context
        self._cache_dir = cache_dir

    def load(self) -> None:
        weights = find_chat_weights(self._options.model, self._cache_dir)
        self.model = weights.name
        self._llama = self._open(weights.path)
        self._batch = llama_cpp.llama_batch_init(MAX_BATCH, 0, 1)
        version = f"{weights.path} {weights.path.stat().st_mtime_ns} {llama_cpp.__version__}"
        version += str(SMALL_CACHE)
        folder = self._cache_dir / "heads" / hashlib.sha256(version.encode()).hexdigest()[:16]
        self._state = state = ContextState(self._llama)
        megabytes = self._options.cache_mb
        if megabytes is None:
            megabytes = RECURRENT_CACHE_MB if state.is_recurrent else CACHE_MB
        self._cache = PrefixCache(state, megabytes << 20, KeptHeads(folder))
        vocabulary = llama_cpp.llama_model_get_vocab(self._llama.model)
        assert vocabulary is not None
        self._grammar_tokenizer = lltokenizer_from_vocab(vocabulary)
        if not (template := self._llama.metadata.get("tokenizer.chat_template")):
            raise NamedError(
                "model_unavailable", f"{self.model} has no chat template. Use an instruct model."
            )
        room = self._options.context - self._options.max_tokens
        self.prompter = Prompter(self._llama, template, room, settles=state.is_recurrent)

    def _open(self, path: Path) -> llama_cpp.Llama:
        """With as many layers on the GPU as fit, unless the options say how many."""
        wanted = self._options.gpu_layers if self._has_gpu else 0
        tries = GPU_LAYERS if wanted is None else (wanted,)
        # A model's heads may have a size that the small cache cannot hold.
        for layers, cache in itertools.product(tries, (SMALL_CACHE, {})):
            with suppress(ValueError):
                llama = llama_cpp.Llama(
                    os.fspath(path),
                    n_ctx=self._options.context,
                    n_batch=MAX_BATCH,
                    n_gpu_layers=layers,
                    use_mmap=False,  # repacked weights are a copy, and the mapped would stay too
                    verbose=False,
                    **cache,
                )
                self.details = {"threads": self._options.threads, "gpu_layers": layers}
                self.advice = _advice(layers, self._options.threads)
                return llama
        message = f"llama.cpp cannot load {self.model}. Check the file, and the free memory."
        raise NamedError("model_unavailable", message)

    async def prefill(self, messages: Sequence[Message], ticket: Ticket) -> None:
        prompt = await self.worker.run(ticket, lambda: self.prompter.open_chat(messages))
        await self._prefill(cache_key(messages, ticket), prompt, ticket)

    async def prefill_text(self, text: str, ticket: Ticket) -> None:
        prompt = await self.worker.run(ticket, lambda: self.prompter.open_text(text))
        await self._prefill(ticket.call, prompt, ticket)

    async def _prefill(self, key: str, prompt: Prompt, ticket: Ticket) -> None:
        # A head is kept without checkpoints, so it ends where calls begin to differ.
        tokens = prompt.tokens[: prompt.settled] if ticket.is_shared else prompt.tokens

        def steps() -> Iterator[Token]:
            if self._cache.is_kept(tokens) or (
                not ticket.is_shared and self._cache.has(key, tokens)
            ):
                return
            stops = self._open_conversation(key, tokens, prompt.settled)
            yield from self._evaluate(key, ticket, tokens, stops)
            if ticket.is_shared:
                self._cache.keep()

        async with aclosing(self.worker.stream(ticket, steps)) as chunks:
            async for _ in chunks:
                pass

    def generate(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        ticket: Ticket,
        *,
        greedy: bool = False,
    ) -> AsyncGenerator[str]:
        def decode() -> Iterator[str]:
            try:
                grammar = compile_grammar(schema)
            except ValueError as error:  # of a value from the state
                raise NamedError("invalid_schema", f"With this state, {error}.") from None
            return (token.text for token in self._answer(messages, grammar, ticket, greedy))

        return self.worker.stream(ticket, decode)

    def write(
        self, messages: Sequence[Message], max_chars: int, ticket: Ticket, *, greedy: bool = False
    ) -> AsyncGenerator[Token]:
        grammar = LLMatcher.grammar_from_regex(PARAGRAPH.format(more=max_chars - 1))
        return self.worker.stream(ticket, lambda: self._answer(messages, grammar, ticket, greedy))

    async def complete(
        self, text: str, grammar: str, ticket: Ticket, drafts: Sequence[str] = ()
    ) -> list[Token]:
        def decode() -> Iterator[Token]:
            prompt, source = self.prompter.text(text), gbnf_to_lark(grammar)
            known = [self._llama.tokenize(each.encode(), add_bos=False) for each in drafts]
            return self._decode(ticket.call, prompt, source, ticket, Sampler(0), known)

        async with aclosing(self.worker.stream(ticket, decode)) as steps:
            tokens = [token async for token in steps if token.text]
        if not (tokens and tokens[-1].text.endswith("\n")):
            raise CutOff
        return tokens

    def _open_conversation(self, key: str, tokens: list[int], settled: int | None) -> list[int]:
        """Takes up the best state for a new prompt. Returns where to stop for a checkpoint."""
        fork = 0 if settled is None else self._cache.fork(tokens) - BEFORE_FORK_TOKENS
        done = self._cache.reuse(key, tokens, is_new=True)
        if settled is None:
            return []
        is_worth_it = min(fork - done, abs(settled - fork)) >= WORTH_A_CHECKPOINT_TOKENS
        return [fork, settled] if is_worth_it else [settled]

    def _evaluate(
        self, key: str, ticket: Ticket, tokens: list[int], stops: list[int], outputs: int = 0
    ) -> Iterator[Token]:
        """With logits for the last `outputs`. Between two chunks, another may take the model."""
        while True:
            is_idle = ticket.priority is Priority.BACKGROUND and not ticket.is_shared
            threads = self.worker.threads or self._options.threads
            size = threads * (IDLE_TOKENS_PER_THREAD if is_idle else TOKENS_PER_THREAD)
            size = (
                GPU_PROMPT_CHUNK if self.details["gpu_layers"] < 0 else min(size, GPU_PROMPT_CHUNK)
            )
            done = self._cache.reuse(key, tokens[: len(tokens) - outputs])
            if done in stops:
                self._state.checkpoint()
            size = min([size, *(stop - done for stop in stops if stop > done)])
            if done + size > len(tokens) - outputs:
                return self._eval(tokens[done:], threads, outputs)
            self._eval(tokens[done : done + size], threads, 0)
            yield Token("")

    def _eval(self, tokens: list[int], threads: int, outputs: int) -> None:
        """`Llama.eval` would run the output layer for every chunk, which costs a token."""
        llama, batch = self._llama, self._batch
        if not tokens:
            return
        batch.n_tokens = len(tokens)
        for at, token in enumerate(tokens):
            batch.token[at], batch.pos[at] = token, llama.n_tokens + at
            batch.n_seq_id[at], batch.seq_id[at][0] = 1, 0
            batch.logits[at] = at >= len(tokens) - outputs
        llama_cpp.llama_set_n_threads(llama.ctx, threads, threads)
        if status := llama_cpp.llama_decode(llama.ctx, batch):
            raise RuntimeError(f"llama_decode returned {status}")
        llama.input_ids[llama.n_tokens : llama.n_tokens + len(tokens)] = tokens
        llama.n_tokens += len(tokens)

    def _answer(
        self, messages: Sequence[Message], grammar: str, ticket: Ticket, greedy: bool
    ) -> Iterator[Token]:
        sampler = Sampler(0 if greedy else self._options.temperature)
        key = cache_key(messages, ticket)
        return self._decode(key, self.prompter.chat(messages), grammar, ticket, sampler)

    def _decode(
        self,
        key: str,
        given: Prompt,
        source: str,
        ticket: Ticket,
        sampler: Sampler,
        drafts: Sequence[list[int]] = (),
    ) -> Iterator[Token]:
        grammar = LLMatcher(self._grammar_tokenizer, source, log_level=0)
        prompt = [*given.tokens]
        stops = self._open_conversation(key, prompt[:-1], given.settled)
        to_text = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
        spelt, limit = self._grammar_tokenizer.decode_bytes, len(prompt) + self._options.max_tokens
        ahead: dict[tuple[int, ...], NDArray[np.float32]] = {}  # logits, by the tokens before them
        while not grammar.is_stopped() and len(prompt) < limit:
            # Tokens that the grammar forces need no logits: they join the next batch.
            tokens, rivals = grammar.compute_ff_tokens(), dict[str, float]()
            if not tokens and grammar.compute_ff_bytes() == STRING_OPENING:
                tokens = self._grammar_tokenizer.tokenize_bytes(STRING_OPENING)
            if not tokens:
                allowed = np.frombuffer(grammar.compute_logit_bias(), np.uint8)
                if grammar.is_error():
                    break
                if tuple(prompt) not in ahead:
                    guess = self._guess(key, prompt, drafts)[: limit - len(prompt)]
                    yield from self._evaluate(key, ticket, prompt + guess, stops, len(guess) + 1)
                    ahead = {
                        (*prompt, *guess[:at]): self._logits(at - len(guess) - 1)
                        for at in range(len(guess) + 1)
                    }
                logits = ahead[tuple(prompt)]
                tokens = [sampler.sample(logits, allowed)]
                if tokens == [self._grammar_tokenizer.eos_token]:
                    return
                for token, probability in likeliest(logits, tokens[0]).items():
                    rivals.setdefault(spelt([token]).decode(errors="replace"), probability)
            grammar.consume_tokens(tokens)
            prompt += tokens
            text = to_text(spelt(tokens))
            yield Token(text, rivals if text in rivals else {})
            if "\n" in text:  # the end of a paragraph; JSON has none
                return
        if grammar.is_error():
            raise NamedError(
                "invalid_schema", f"The grammar failed while decoding: {grammar.get_error()}"
            )

    def _guess(self, key: str, prompt: list[int], drafts: Sequence[list[int]]) -> list[int]:
        """As many drafted tokens as fill the batch's last tile. A wrong one is cut off again."""
        if self._state.is_recurrent or not drafts:
            return []
        unread = len(prompt) - self._cache.reuse(key, prompt[:-1])
        return drafted(prompt, drafts)[: -unread % TILE_TOKENS]

    def _logits(self, at: int) -> NDArray[np.float32]:
        pointer = llama_cpp.llama_get_logits_ith(self._llama.ctx, at)
        return np.ctypeslib.as_array(pointer, (self._llama.n_vocab(),)).copy()


def _advice(gpu_layers: int, threads: int) -> str:
    if gpu_layers:
        return f"{'All' if gpu_layers < 0 else gpu_layers} layers are on the GPU."
    if llama_cpp.llama_supports_gpu_offload():
        return (
            f"It runs on {threads} CPU threads: llm.gpu_layers is 0, or the GPU's memory is full."
        )
    return (
        f"It runs on {threads} CPU threads, as this build of llama.cpp sees no GPU. "
        "docs/install.md says how to build it for CUDA, Metal or Vulkan."
    )
