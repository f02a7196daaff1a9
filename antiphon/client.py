"""An async client for `/v1/talk`.

It imports nothing of the server, so a program with its own `agent.py` or `web.py` can use it.
"""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from antiphon.connection import CallError, Event, Link

DEFAULT_URL = "ws://127.0.0.1:8000/v1/talk"
AUDIO_CHUNK_BYTES = 32 * 1024
MAX_UNREAD_EVENTS = 10_000
POLL_S = 0.05


@dataclass
class Reply:
    """One turn and its answer. `status` is `unanswered` if the turn had no words."""

    transcript: str = ""
    text: str = ""
    status: str = "unanswered"
    voice: str | None = None
    character: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    actions: list[Event] = field(default_factory=list)
    undone: list[Event] = field(default_factory=list)  # `action.undo` events
    topics: list[str] = field(default_factory=list)  # whose answers were heard
    timings: dict[str, int] = field(default_factory=dict)
    audio: bytes = field(default=b"", repr=False)
    events: list[Event] = field(default_factory=list, repr=False)
    trace: Event | None = field(default=None, repr=False)  # in a call with `trace=True`


class Call:
    """One session. Iterate over it for the server's events, audio among them."""

    def __init__(self, url: str, start: dict[str, Any], reconnect_s: float) -> None:
        self._refs = (f"client-{number}" for number in itertools.count(1))
        self._events: asyncio.Queue[Event | None] = asyncio.Queue(MAX_UNREAD_EVENTS)
        self._link = Link(url, start, reconnect_s, self._take)
        # It is given each `action` and `action.undo` as that arrives, even during `ask`.
        self.on_action: Callable[[Event], object] = lambda action: None

    @property
    def ready(self) -> Event:
        return self._link.ready

    @property
    def state(self) -> Event | None:
        """With this client's changes and the server's. None if it was too large to be echoed."""
        return self._link.state

    async def send(self, type: str, /, **fields: Any) -> None:
        """Any message of the protocol."""
        if type == "text" and fields.get("ref") is None:
            fields["ref"] = next(self._refs)
        await self._link.send({"type": type, **fields})

    async def send_audio(self, audio: bytes) -> None:
        """Microphone samples in the session's `audio_in` format."""
        for message in _audio_messages(audio):
            await self._link.send(message)

    async def ask(self, text: str) -> Reply:
        ref = next(self._refs)
        await self.send("text", text=text, ref=ref)
        return await self.reply(ref)

    async def say(self, audio: bytes) -> Reply:
        """Speak one whole turn. Meant for `turn_detection="manual"`."""
        ref = next(self._refs)
        await self._link.send(*_audio_messages(audio), {"type": "turn.commit", "ref": ref})
        return await self.reply(ref)

    async def replies_under_way(self) -> list[Reply]:
        """Waits until the characters have no more to say, such as beats or a greeting."""
        replies, unread = list[Reply](), list[Event]()
        await self.send("ping", ref=(ref := next(self._refs)))
        async for event in self:
            unread.append(event)
            if event["type"] == "reply.done":
                replies.append(await _collected(_each_of(unread), None))
                unread = []
            elif event["type"] == "error" and not any(e["type"] == "reply.started" for e in unread):
                raise CallError(event["code"], event["message"])
            elif event["type"] == "pong" and event["ref"] == ref:
                if not event["busy"]:
                    break
                await asyncio.sleep(POLL_S)
                await self.send("ping", ref=ref)
        return replies

    async def converse(
        self, characters: list[str | None], topic: str, turns: int = 4
    ) -> list[Reply]:
        """In a scene: they talk among themselves. It ends early if a line is interrupted."""
        ref, replies = next(self._refs), list[Reply]()
        talk = {"characters": characters, "text": topic, "turns": turns}
        await self.send("event", mode="converse", ref=ref, **talk)
        while len(replies) < turns and all(map(_lets_talk_go_on, replies)):
            replies.append(await self.reply(ref))
        return replies

    async def reply(self, ref: str | int | None = None) -> Reply:
        """Collect events until a reply is done: the next one, or the one that echoes `ref`.

        Raises `CallError` on an `error`.
        """
        return await _collected(self, ref, lambda: self._link.failure)

    def __aiter__(self) -> Call:
        return self

    async def __anext__(self) -> Event:
        event = await self._events.get()
        if event is None:
            self._events.put_nowait(None)
            raise StopAsyncIteration
        return event

    async def _take(self, event: Event) -> None:
        if event["type"] in ("action", "action.undo"):
            self.on_action(event)
        await self._events.put(event)

    async def _read(self) -> None:
        await self._link.run()
        await self._events.put(None)


@asynccontextmanager
async def connect(
    url: str = DEFAULT_URL, *, reconnect_s: float = 30, **start: Any
) -> AsyncIterator[Call]:
    """Open a call. `url` may be the page's; `start` holds the fields of `session.start`."""
    call = Call(url, start, reconnect_s)
    await call._link.open()
    # Reading goes on while the program is busy, so that the server's pings are answered.
    reader = asyncio.create_task(call._read())
    try:
        yield call
    finally:
        await call._link.end()
        reader.cancel()


async def _collected(
    events: AsyncIterator[Event],
    ref: str | int | None,
    ended: Callable[[], CallError | None] = lambda: None,
) -> Reply:
    reply, audio, failure = Reply(), bytearray(), None
    is_wanted = ref is None
    async for event in events:
        if event["type"] == "audio":
            audio += event["data"] if is_wanted else b""
            continue
        reply.events.append(event)
        match event:
            case {"type": "transcript", "final": True}:
                reply.transcript = event["text"]
                if not reply.transcript:
                    break
            case {"type": "reply.started"} if ref in (None, event.get("ref")):
                reply.voice, reply.character = event["voice"], event["character"]
                reply.fields, is_wanted = event["fields"], True
            case {"type": "action"}:
                reply.actions.append(event)
            case {"type": "action.undo"}:
                reply.undone.append(event)
            case {"type": "topic"} if is_wanted:
                reply.topics.append(event["name"])
            case {"type": "reply.trace"} if is_wanted:
                reply.trace = event
            case {"type": "session.ready", "resumed": False}:
                raise CallError("session_lost", "The call was not resumed, and began anew.")
            case {"type": "error"}:
                failure = CallError(event["code"], event["message"])
                if reply.voice is None:  # otherwise a `reply.done` is still to come
                    break
            case {"type": "reply.done"} if is_wanted:
                reply.text, reply.status = event["text"], event["status"]
                reply.timings, reply.audio = event["timings"], bytes(audio)
                break
    else:
        failure = ended()
    if failure:
        raise failure
    return reply


async def _each_of(events: list[Event]) -> AsyncIterator[Event]:
    for event in events:
        yield event


def _lets_talk_go_on(line: Reply) -> bool:
    """It does after a line that only a dropped connection cut."""
    types = [event["type"] for event in line.events]
    begun = types.index("reply.started") if "reply.started" in types else len(types)
    return line.status == "completed" or "session.ready" in types[begun:]


def _audio_messages(audio: bytes) -> list[Event]:
    starts = range(0, len(audio), AUDIO_CHUNK_BYTES)
    return [{"type": "audio", "data": audio[at : at + AUDIO_CHUNK_BYTES]} for at in starts]
