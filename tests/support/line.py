"""A session on fake engines with no socket, for tests on the virtual clock."""

import asyncio
from contextlib import asynccontextmanager

from agent.characters.files.definition import parse_agent
from agent.characters.files.library import LoadedAgent
from agent.runtime.scheduler import Ticket
from agent.runtime.tasks import now
from sessions.permissions import Permissions
from sessions.persistence.formats import read_snapshot
from sessions.protocol.commands import Start
from sessions.protocol.outbox import Outbox
from sessions.resume import restore, snapshot_of
from sessions.session import Admission, Session, Shared
from sessions.settings import Limits, TurnSettings
from sessions.speakers.cast import cast_of
from sessions.speakers.people import People
from tests.support.fakes import fake_stack, hush, speech
from web.sockets.dialects import parse_command

PLAIN = {"instructions": "Be brief."}
SHOP = PLAIN | {
    "actions": {
        "sell": {
            "description": "Sell an item.",
            "parameters": {"properties": {"item": {"enum": ["ale", "stew"]}}, "required": ["item"]},
        }
    }
}
SELL_ALE = {"calls": [{"do": "sell", "item": "ale"}], "reply": "One ale, coming up."}


class Line:
    def __init__(self, shared, loaded, start, admission):
        self.stack, self.events, self.on_event = shared.stack, [], lambda event: None
        self._parts = (shared, loaded, start)
        self._open(admission)
        self.outbox.put(self.session.ready)
        self.session.address(self.session.characters.addressed)

    def _open(self, admission):
        self.outbox = Outbox()
        self.session = Session(*self._parts, self.outbox, admission)
        self.listening = asyncio.create_task(self.listen())

    async def resume(self, state=None):
        """The connection drops, and the call goes on from its stored form."""
        self.listening.cancel()
        await self.session.wind_down(3)
        saved = read_snapshot(snapshot_of(self.session).model_dump_json().encode())
        self.session.close()
        assert not self.session.tasks.failed.done()
        self._open(Admission("token", Permissions(), saved))
        restore(self.session, saved, self.events[-1]["seq"] if self.events else 0, state)

    async def send(self, type, **fields):
        await self.session.handle(parse_command({"type": type, **fields}))

    async def stream(self, audio):
        for start in range(0, len(audio), 640):
            await asyncio.sleep(0.02)
            await self.send("audio", data=audio[start : start + 640])

    async def say(self, text, then_ms=0, **how):
        """Returns when the speech ended."""
        await self.stream(speech(text, **how))
        ended = now()
        await self.stream(hush(then_ms))
        return ended

    async def ask(self, text, **fields):
        done = len(self.seen("reply.done"))
        await self.send("text", text=text, **fields)
        return await self.wait("reply.done", done + 1)

    def seen(self, type, **fields):
        return [e for e in self.events if e["type"] == type and fields.items() <= e.items()]

    def values(self, type, field, **fields):
        return [event[field] for event in self.seen(type, **fields)]

    async def wait(self, type, count=1):
        async with asyncio.timeout(120):
            while len(self.seen(type)) < count:
                await asyncio.sleep(0.001)
        return self.seen(type)[count - 1]

    def last_prompt(self):
        return "\n".join(message.content for message in self.stack.llm.prompts[-1])

    async def listen(self):
        async for seq, event in self.outbox:
            is_replayed = event.type == "replayed"
            kind, fields = (event.kind, event.fields) if is_replayed else (event.type, vars(event))
            self.events.append({"type": kind, "seq": seq, "at": now(), **fields})
            self.on_event(self.events[-1])


@asynccontextmanager
async def dial(agent=PLAIN, turns=None, stack=None, people=None, name=None, **start):
    """With a `name`, the agent counts as one of the server's files."""
    is_alone = stack is None
    stack = stack or await fake_stack()
    settings = TurnSettings(**{"end_after_ms": 544, "partial_every_ms": 800} | (turns or {}))
    people = people or People(stack, None, 0)  # nobody, so no database
    shared, loaded = (
        Shared(stack, people, settings, Limits()),
        LoadedAgent(name, parse_agent(agent, "test")),
    )
    cast = await cast_of(loaded, Start(**start), stack, None, Ticket("casting"))
    line = Line(shared, loaded, Start(**start), Admission("token", Permissions(), cast=cast))
    try:
        yield line
    finally:
        line.session.close()
        line.listening.cancel()
    if stack.keeping:  # the stack's own task, which outlasts a call
        await asyncio.wait([stack.keeping])
    await asyncio.sleep(0.001)
    assert not line.session.tasks.failed.done()
    assert not is_alone or asyncio.all_tasks() == {asyncio.current_task()}, (
        "the session left tasks running"
    )
