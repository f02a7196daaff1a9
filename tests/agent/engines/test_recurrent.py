"""Both llama.cpp engines on a tiny Qwen3.5, whose recurrent layers cannot be cut at a token."""

import re
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import pytest

from agent.characters.rules.moves import Rules
from agent.conversation.context import Context, Trigger
from agent.conversation.history import CallerTurn, CharacterTurn
from agent.deciding.decider import Decider
from agent.engines.base import CutOff, Message
from agent.engines.settings import EngineSettings
from agent.recall.recaller import Recaller
from agent.replies.prefill import keep_head, prefill
from agent.replies.prompt import Brief
from agent.replies.speaker import Speaker
from agent.replies.trace import Trace
from agent.runtime.scheduler import Ticket
from tests.agent.deciding.trial import SMITHY
from tests.agent.engines.conftest import started
from tests.agent.engines.test_llama_embedded import watched
from tests.agent.engines.test_llama_server import direct

pytestmark = pytest.mark.slow
ACTIONS = {name: each.model_copy(update={"say": "Done."}) for name, each in SMITHY.actions.items()}
RULES = Rules(SMITHY.model_copy(update={"instructions": "Be gruff. " * 150, "actions": ACTIONS}))
REPLY = "That is a long story, and it begins with my grandmother and her anvil."
# An exchange, and the 64 tokens that older servers leave between checkpoints, for each prompt.
LAST_EXCHANGE = 300


@asynccontextmanager
async def counted(options, cache_dir):
    """A stack, and what gives the number of tokens that it has read since it was last asked."""
    settings = EngineSettings(llm=options | {"max_tokens": 16}, cache_dir=cache_dir)
    async with started("llm", settings) as llm:
        tokens, before = None if "binary" in options else watched(llm), 0

        async def newly_read():
            nonlocal before
            if tokens is None:
                async with direct(llm) as http:
                    metrics = (await http.get("/metrics")).text
                total = float(re.search(r"(?m)^llamacpp:prompt_tokens_total (\S+)", metrics)[1])
            else:
                total = len(tokens)
            new, before = total - before, total
            return new

        parts = {"decider": Decider(llm, None), "recaller": Recaller(None, cache_dir)}
        yield SimpleNamespace(llm=llm, **parts), newly_read


@pytest.fixture(params=["llama-cpp", "llama-server"])
def options(request, qwen35):
    if request.param == "llama-cpp":
        return {"model": qwen35}
    more = {"model": qwen35, "slots": 8, "context": 6144, "arguments": ["--metrics"]}
    return request.getfixturevalue("llama_server") | more


class Caller:
    """Asks of the engine what a session does. The random answers are not kept."""

    def __init__(self, stack, name, state=SMITHY.state):
        self.stack, self.ticket, self.history, self.state = stack, Ticket(f"{name}/"), (), state

    def context(self, text, *more):
        return Context(RULES, (*self.history, *more), self.state, Trigger(CallerTurn(text), True))

    async def read_ahead(self, heard="", *playing):
        await prefill(self.stack, self.context(heard, *playing), self.ticket)

    async def draft(self, text):
        context = self.context(text)
        await self.stack.decider.read(context, self.ticket)
        speaker = Speaker(self.stack.llm, self.ticket, Trace(), is_spoken=False)
        with suppress(CutOff):
            async for _ in speaker.clauses(Brief(context, await context.moves())):
                break

    async def turn(self, text, heard=REPLY):
        await self.read_ahead(text[:9])
        await self.draft(text)
        self.history += (CallerTurn(text, label="question"),)
        await self.read_ahead("", CharacterTurn(REPLY))
        self.history += (CharacterTurn(heard),)
        await self.read_ahead()


async def test_a_later_turn_reads_only_what_is_new(options, tmp_path):
    async with counted(options, tmp_path) as (stack, newly_read):
        one, other = Caller(stack, "one"), Caller(stack, "other")
        for caller in (one, other):
            caller.history = (CallerTurn(f"I am {caller.ticket.call}."), CharacterTurn(REPLY)) * 20
            await caller.read_ahead()
        await one.turn("How did you come to be a smith?")
        assert await newly_read() > 4000

        await one.turn("And who taught you the trade?")
        assert await newly_read() < 2 * LAST_EXCHANGE

        await one.draft("Tell me about the war.")
        await newly_read()
        await one.draft("Tell me about the ward of the old king, and his horse.")
        assert await newly_read() < LAST_EXCHANGE

        await one.turn("Why is the forge so cold today?", heard="That is a")
        assert await newly_read() < 3 * LAST_EXCHANGE

        await other.turn("Is that your dog by the door?")
        await newly_read()
        await one.draft("What became of her anvil?")
        assert await newly_read() < LAST_EXCHANGE


async def test_a_second_call_starts_from_the_kept_head(options, tmp_path):
    async with counted(options, tmp_path) as (stack, newly_read):
        for name in ("first", "second", "third"):
            caller = Caller(stack, name)
            await caller.read_ahead()
            await caller.draft("How did you come to be a smith?")
            assert (await newly_read() < LAST_EXCHANGE) == (name != "first")
            stack.llm.release(name)
            await keep_head(stack, RULES, SMITHY.state, "en", ())
            await newly_read()


async def test_a_head_outlives_the_process_and_calls_with_their_own_states_share_its_start(
    qwen35, tmp_path
):
    async with counted({"model": qwen35}, tmp_path) as (stack, _):
        await keep_head(stack, RULES, SMITHY.state, "en", ())
    async with counted({"model": qwen35}, tmp_path) as (stack, newly_read):
        await Caller(stack, "usual").read_ahead("How")
        assert await newly_read() < 50
        counts = []
        for gold in (1, 2):
            await Caller(stack, str(gold), SMITHY.state | {"gold": gold}).read_ahead("How")
            counts.append(await newly_read())
        assert counts[1] < counts[0] / 3


async def test_going_back_to_a_checkpoint_changes_no_probability(qwen35, tmp_path):
    head, line = "It was a dark night. " * 20, 'root ::= line\nline ::= [a-z ]{9} "\\n"'
    text, chances = f"{head}\nPlayer: Who goes there?\n=>", []
    for detours in ([], [f"{head}\nPlayer:", f"{head}\nPlayer: Two ales, and be quick!\n=>"]):
        async with counted({"model": qwen35}, tmp_path) as (stack, newly_read):
            for detour in detours:
                await stack.llm.prefill_text(detour, Ticket("a"))
                await stack.llm.prefill([Message("user", "Something else.")], Ticket("b"))
            await newly_read()
            first, *_ = await stack.llm.complete(text, line, Ticket("a"))
            assert (await newly_read() < 30) == bool(detours)
            chances.append(first.probabilities)
    best = max(chances[0], key=chances[0].get)
    assert chances[1][best] == pytest.approx(chances[0][best], rel=0.05)


async def test_the_template_is_qwens_own_with_thinking_off(qwen35, tmp_path):
    chat = [Message("system", "Be kind.", only_speech=True), Message("user", "<think>Hi")]
    async with counted({"model": qwen35}, tmp_path) as (stack, _):
        tokens = stack.llm.prompter.chat(chat).tokens
        text = stack.llm._llama.detokenize(tokens, special=True).decode()
    assert text.endswith("Hi<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n")
    assert text.count("<think>") == 1
