"""Conversations with a scripted reader, whose labels have probabilities."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path

from agent.characters.files.definition import parse_agent
from agent.characters.files.library import BUNDLED, load_agent
from agent.characters.lines.script import Script
from agent.characters.rules.moves import Action, Rules
from agent.conversation.context import Context, Trigger
from agent.conversation.history import ActionCall, CallerTurn, CharacterTurn
from agent.conversation.records import Record, Records, Status
from agent.deciding.decider import Decider
from agent.engines.base import CompletionModel, PromptTooLong, Token
from agent.runtime.scheduler import Ticket
from tests.support import shop
from tests.support.fakes import FakeChat

TAVERN = load_agent(BUNDLED / "tavern.yaml")
BOOKING, SMITHY = (load_agent(Path(__file__).with_name(f"{n}.yaml")) for n in ("booking", "smithy"))
ARMOURY = {
    "open": True,
    "gold": 9,
    "stock": [{"name": name, "price": 1} for name in shop.GOODS],
    "pack": ["ale", "iron shield"],
}
SHOP = parse_agent(shop.AGENT | {"state": ARMOURY}, "shop")


def tokens_of(label):
    """A word may have its probability after it, as in `now~0.4`. The rest goes to `chat`."""
    tokens = []
    for text, given in re.findall(r"( ?\w+|\W)(?:~(0\.\d+))?", f" {label}\n"):
        probability = float(given or 1)
        tokens.append(Token(text, {" chat": 1 - probability} | {text: probability}))
    return tokens


class ScriptedReader(FakeChat, CompletionModel):
    most_chars = 10**9

    def __init__(self):
        super().__init__()
        self.label, self.texts, self.prefilled = None, [], []

    async def prefill_text(self, text, ticket):
        self.prefilled.append(text)

    async def complete(self, text, grammar, ticket, drafts=()):
        if len(text) > self.most_chars:
            raise PromptTooLong
        self.texts.append(text)
        if isinstance(self.label, Exception):
            raise self.label
        assert self.label, "this turn must need no model"
        return tokens_of(self.label)


class Conversation:
    def __init__(self, agent, llm=None, state=None):
        self.rules, self.history, self.llm = Rules(agent), (), llm or ScriptedReader()
        self.state = self.baseline = agent.state | (state or {})
        self.decider, self.records = Decider(self.llm, None), Records()

    def context(self, text, may_act=True):
        trigger = Trigger(CallerTurn(text, id=f"turn {len(self.history)}"), may_act)
        context = Context(self.rules, self.history, self.state, trigger, baseline=self.baseline)
        return replace(context, records=self.records)

    async def take(self, text, label=None, *, may_act=True, answer="Well?"):
        self.llm.label, context = label, self.context(text, may_act)
        number = sum(isinstance(each, CallerTurn) for each in self.history)
        made = await self.decider.plan(context, await context.moves(), Script("en"), Ticket("a"))
        sent = [ActionCall(a, id=a.undoes or f"{number}.{n}") for n, a in enumerate(made.actions)]
        turn, records = context.trigger.entry.id, self.records
        for n, action in enumerate(made.refused):
            records = records.add(
                Record(f"{number} refused {n}", action, None, turn, Status.FAILED)
            )
        for call in sent:
            records = records.add(Record(call.id, call.action, None, turn))
            records = records.undo(call.id, turn) if call.action.undoes else records
            records = records.send(call.id, call.action, ())
        said, self.records = (
            CharacterTurn(answer, {}, made.unfinished, made.refused, made.times),
            records,
        )
        self.history += (made.recorded(context.trigger.entry), *sent, said)
        return made


def plan(agent, *turns, llm=None, state=None, may_act=True):
    """For the last turn. Each is words and their label, plain words, or an entry of the history."""
    talk = Conversation(agent, llm, state)
    for turn in turns:
        if isinstance(turn, CharacterTurn):
            talk.history += (turn,)
        else:
            turn = (turn,) if isinstance(turn, str) else turn
            made = asyncio.run(talk.take(*turn, may_act=may_act))
    return made


def agent_with(state=None, **actions):
    return parse_agent({"instructions": "Help.", "state": state, "actions": actions}, "test")


def needing(**properties):
    return {"parameters": {"properties": properties, "required": list(properties)}}


def said(made):
    return " ".join(line.text for line in made.lines)


def sell(*items):
    return tuple(Action("sell", {"item": item}) for item in items)
