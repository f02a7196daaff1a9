"""`antiphon eval`: plays cases through the socket, as a game would."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.progress import track

from agent.characters.checking.cases import Case, differences, load_cases
from agent.characters.files.library import SUFFIXES, inline_start
from agent.characters.state.values import as_text
from agent.errors import NamedError
from antiphon.cli.call import read_turn
from antiphon.client import Call, Reply, connect
from antiphon.connection import CallError, Event
from web.server import running
from web.settings import Settings

MAX_CANDIDATES_SHOWN = 3
MAX_START_BYTES = 32 << 20  # an agent's lore goes in its `session.start`

Actions = list[tuple[str, dict[str, Any]]]


@dataclass
class Outcome:
    turns: list[list[Reply]] = field(default_factory=list)  # each with the beats that followed it
    state: dict[str, Any] | None = None
    error: CallError | None = None

    @property
    def replies(self) -> list[Reply]:
        return [reply for turn in self.turns for reply in turn]

    @property
    def actions(self) -> Actions:
        return [(sent["name"], sent["args"]) for reply in self.replies for sent in reply.actions]

    def faults(self, case: Case) -> Iterator[tuple[str, str]]:
        """Other than in its actions, each with what it is in."""
        speech = [" ".join(reply.text for reply in turn) for turn in self.turns]
        yield from (("speech", fault) for fault in case.faults_in(speech))
        topics = [name for reply in self.replies for name in reply.topics]
        if case.topics not in (None, topics):
            yield "topics", f"{topics}, not {case.topics}"
        if case.undone not in (None, undone := sum(len(each.undone) for each in self.replies)):
            yield "undone", f"{undone}, not {case.undone}"
        yield from (("state", fault) for fault in differences(case.state_after, self.state))


async def run_cases(agent: str, file: Path, server: str | Settings, token: str | None) -> float:
    """Prints the report, and returns the accuracy in percent."""
    cases = load_cases(file)
    start = start_fields(agent, cases) | {"token": token}
    turns: list[list[str | bytes]] = [[*case.text, *map(read_turn, case.audio)] for case in cases]
    async with AsyncExitStack() as stack:
        if not isinstance(server, str):
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            apart = {"data_dir": scratch, "database_url": None, "api_key": None}
            own = server.model_copy(update=apart | {"max_message_bytes": MAX_START_BYTES})
            server, _ = await stack.enter_async_context(running(own))
        console = Console(stderr=True)
        work = track(list(zip(cases, turns, strict=True)), console=console, transient=True)
        calls, call, outcomes = await stack.enter_async_context(AsyncExitStack()), None, []
        for case, said in work:
            if call is None or not case.continues:
                await calls.aclose()
                call = await _called(calls, server, start)
            outcomes.append(await play(call, case, said))
    right = 0
    for number, (case, outcome) in enumerate(zip(cases, outcomes, strict=True), 1):
        if outcome.actions == case.expected and not (outcome.error or any(outcome.faults(case))):
            right += 1
        else:
            typer.echo(_miss(number, case, outcome))
    typer.echo(f"{right} of {len(cases)} right: {right / len(cases):.1%}")
    return 100 * right / len(cases)


def start_fields(agent: str, cases: Sequence[Case] = ()) -> dict[str, Any]:
    """A file may hold a definition, or the `agent` and `state` of a `session.start`."""
    path = Path(agent)
    if path.suffix.lower() not in SUFFIXES:
        return {"agent": agent}
    start, parsed = inline_start(path)
    members = parsed.members
    for number, case in enumerate(cases, 1):
        absent = [
            name
            for name, _ in case.expected
            if not any(name in m.actions for m in members.values())
        ]
        absent += [
            name
            for name in case.topics or ()
            if not any(name in m.topics for m in members.values())
        ]
        absent += [case.character] if case.character and case.character not in members else []
        if absent:
            raise NamedError(
                "invalid_cases", f"Case {number} names {absent[0]!r}, which {path} lacks."
            )
    return start


async def _called(stack: AsyncExitStack, url: str, start: dict[str, Any]) -> Call:
    start = start | {"turn_detection": "manual", "audio_out": None}
    try:
        return await stack.enter_async_context(connect(url, **start | {"trace": True}))
    except CallError as error:
        if error.code != "forbidden":
            raise
        return await stack.enter_async_context(connect(url, **start))  # a token may not trace


async def play(call: Call, case: Case, turns: Sequence[str | bytes]) -> Outcome:
    outcome, patches, answers = Outcome(), iter(case.patches), list[asyncio.Task[None]]()
    call.on_action = lambda action: answers.append(
        asyncio.create_task(call.send("action.result", id=action["id"], patch=next(patches, None)))
    )
    try:
        await call.send("state.patch", patch=case.state)
        await call.replies_under_way()
        for line in case.said:
            await call.send("event", mode="say", **line.model_dump())
            await call.reply()
        if "character" in case.model_fields_set:
            await call.send("character.select", character=case.character)
        await call.replies_under_way()
        for turn in turns:
            reply = await (call.ask(turn) if isinstance(turn, str) else call.say(turn))
            outcome.turns.append([reply])
            await asyncio.gather(*answers)
            outcome.turns[-1] += await call.replies_under_way()
    except CallError as error:
        outcome.error = error
    outcome.state = call.state
    return outcome


def _miss(number: int, case: Case, outcome: Outcome) -> str:
    def shown(actions: Actions) -> str:
        return ", ".join(f"{name} {as_text(args)}" for name, args in actions) or "no action"

    lines = [f"case {number}: {' / '.join(case.text or map(str, case.audio))}"]
    for reply in outcome.replies:
        lines += [f"  heard:    {reply.transcript}"] if reply.transcript and case.audio else []
        lines += [f"  said:     {reply.text}"]
    lines += [f"  expected: {shown(case.expected)}"]
    lines += [f"  got:      {outcome.error or shown(outcome.actions)}"]
    lines += [f"  {part + ':':<9} {fault}" for part, fault in outcome.faults(case)]
    if outcome.turns and (trace := outcome.turns[-1][0].trace):
        lines += _traced(trace)
    return "\n".join(lines)


def _traced(trace: Event) -> Iterator[str]:
    for each in [each for each in trace["candidates"] if each["score"]][:MAX_CANDIDATES_SHOWN]:
        yield f"  action:   {each['score']:.2f} {each['name']}  {each['ruled_out'] or ''}".rstrip()
    for step, findings in trace["steps"].items():
        yield from (f"  {step.replace('_', ' ') + ':':<9} {each}" for each in findings)
    for each in trace["knowledge"]:
        yield f"  lore:     {each['score']:.2f} {as_text(each['text'])}"
    for each in trace["dropped"]:
        yield f"  dropped:  {as_text(each['text'])} {each['why']}"
