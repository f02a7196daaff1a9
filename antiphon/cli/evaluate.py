"""`antiphon eval`: each case is a call of its own, through the socket like a game's."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.progress import track

from agent.characters.checking.cases import Case, load_cases
from agent.characters.files.definition import parse_agent
from agent.characters.files.library import SUFFIXES, LoreFiles
from agent.characters.files.loader import read_document
from agent.characters.state.values import as_text
from agent.errors import NamedError
from antiphon.cli.call import read_turn
from antiphon.client import Reply, connect
from antiphon.connection import CallError, Event
from web.server import running
from web.settings import Settings

MAX_CANDIDATES_SHOWN = 3
MAX_START_BYTES = 32 << 20  # an agent's lore goes in its `session.start`

Actions = list[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Outcome:
    replies: list[Reply]
    error: CallError | None = None

    @property
    def actions(self) -> Actions:
        return [(sent["name"], sent["args"]) for reply in self.replies for sent in reply.actions]

    def faults(self, case: Case) -> list[str]:
        return case.faults_in([reply.text for reply in self.replies])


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
        outcomes = [await play(server, start, case, said) for case, said in work]
    right = 0
    for number, (case, outcome) in enumerate(zip(cases, outcomes, strict=True), 1):
        if outcome.actions == case.expected and not (outcome.error or outcome.faults(case)):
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
    try:
        document = read_document(path)
    except ValueError as error:
        raise NamedError("invalid_agent", f"{path}: {error}") from None
    start = document if isinstance(document, dict) and "agent" in document else {"agent": document}
    parsed = parse_agent(start["agent"], str(path), LoreFiles(path.parent))
    members, written = parsed.members, start["agent"]
    parts = [(written["characters"][name], part) for name, part in parsed.characters.items()]
    for given, part in [(written, parsed), *parts]:
        if part.knowledge:  # an inline agent may not name files
            given["knowledge"] = [each.model_dump(exclude={"file"}) for each in part.knowledge]
    for number, case in enumerate(cases, 1):
        member = members.get(case.character) if case.character else next(iter(members.values()))
        absent = (
            [name for name, _ in case.expected if name not in member.actions]
            if member
            else [case.character]
        )
        if absent:
            raise NamedError(
                "invalid_cases", f"Case {number} names {absent[0]!r}, which {path} lacks."
            )
    return start


async def play(
    url: str, start: dict[str, Any], case: Case, turns: Sequence[str | bytes]
) -> Outcome:
    replies = []
    start = start | {"turn_detection": "manual", "audio_out": None}
    async with AsyncExitStack() as stack:
        try:
            call = await stack.enter_async_context(connect(url, **start | {"trace": True}))
        except CallError as error:
            if error.code != "forbidden":
                raise
            call = await stack.enter_async_context(connect(url, **start))  # a token may not trace
        try:
            await call.send("state.patch", patch=case.state)
            await call.send("character.select", character=case.character)
            for turn in turns:
                replies.append(await (call.ask(turn) if isinstance(turn, str) else call.say(turn)))
                for action in replies[-1].actions:
                    await call.send("action.result", id=action["id"])
        except CallError as error:
            return Outcome(replies, error)
    return Outcome(replies)


def _miss(number: int, case: Case, outcome: Outcome) -> str:
    def shown(actions: Actions) -> str:
        return ", ".join(f"{name} {as_text(args)}" for name, args in actions) or "no action"

    lines = [f"case {number}: {' / '.join(case.text or map(str, case.audio))}"]
    for reply in outcome.replies:
        lines += [f"  heard:    {reply.transcript}"] if case.audio else []
        lines += [f"  said:     {reply.text}"]
    lines += [f"  expected: {shown(case.expected)}"]
    lines += [f"  got:      {outcome.error or shown(outcome.actions)}"]
    lines += [f"  speech:   {fault}" for fault in outcome.faults(case)]
    if outcome.replies and (trace := outcome.replies[-1].trace):
        lines += _traced(trace)
    return "\n".join(lines)


def _traced(trace: Event) -> Iterator[str]:
    for each in trace["candidates"][:MAX_CANDIDATES_SHOWN]:
        yield f"  action:   {each['score']:.2f} {each['name']}  {each['ruled_out'] or ''}".rstrip()
    for step, findings in trace["steps"].items():
        yield from (f"  {step + ':':<9} {each}" for each in findings)
    for each in trace["knowledge"]:
        yield f"  lore:     {each['score']:.2f} {as_text(each['text'])}"
    for each in trace["dropped"]:
        yield f"  dropped:  {as_text(each['text'])} {each['why']}"
