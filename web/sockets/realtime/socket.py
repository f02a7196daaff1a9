"""The `/v1/realtime` WebSocket: what a client's events do."""

from __future__ import annotations

import asyncio
import base64
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import from_json
from starlette.websockets import WebSocket

from agent.audio.pcm import InputFormat, OutputFormat
from agent.characters.state.values import as_text
from agent.errors import NamedError
from sessions.client_control import ClientControl
from sessions.persistence.db.presets import get_preset
from sessions.protocol import commands
from sessions.protocol.commands import Id
from sessions.protocol.events import Event
from web.auth import TOKEN_PREFIX, credential_of
from web.sockets.connection import Connection, Frame
from web.sockets.dialects import Json, parse_command
from web.sockets.realtime.items import Items
from web.sockets.realtime.options import (
    DEFAULT_INSTRUCTIONS,
    Refusal,
    ResponseOptions,
    SessionOptions,
    checked,
)
from web.sockets.realtime.server_events import (
    Asked,
    Cancelled,
    Response,
    Told,
    Translator,
    error_of,
    told,
)

EXTENSIONS = ("antiphon.state.set", "antiphon.state.patch")
APPEND_SLICE = 1 << 18  # of base64
_AUDIO_OPENS = re.compile(r'"audio"\s*:\s*"')


class ClientEvent(BaseModel):
    """The fields of every client event, together."""

    type: Id
    session: dict[str, Any] = {}
    response: dict[str, Any] | None = None
    item: dict[str, Any] = {}
    item_id: Id = ""
    previous_item_id: Id | None = None
    response_id: Id | None = None
    audio: str = ""
    audio_end_ms: int = Field(0, ge=0, le=2**53)


async def realtime(socket: WebSocket) -> None:
    await Realtime(socket).serve()


def _check_size(text: str, limit: int) -> None:
    """Only audio may make a message longer than usual: so much of other JSON is slow to parse."""
    if len(text) <= limit:
        return
    opening = _AUDIO_OPENS.search(text, 0, limit)
    audio_chars = text.find('"', opening.end()) - opening.end() if opening else 0
    if len(text) - audio_chars > limit:
        raise NamedError("message_too_large", f"Apart from audio, an event may be {limit} bytes.")


class Realtime(Connection):
    def __init__(self, socket: WebSocket) -> None:
        super().__init__(socket)
        self.subprotocol = "realtime" if "realtime" in socket.scope["subprotocols"] else None
        self._extensions = socket.query_params.get("extensions") in ("1", "true")
        model = socket.query_params.get("model", "antiphon")[:128]
        self._options, self._items = SessionOptions(model=model), Items()
        self._translator = Translator(self._items, self._options, extensions=self._extensions)
        self._received_s = 0.0

    async def begin(self) -> None:
        if "call_id" in self.socket.query_params:
            raise NamedError("forbidden", "A WebRTC call cannot be joined over a WebSocket.")
        await self.start({})

    async def start(self, session: dict[str, Any]) -> None:
        """`session` goes over what a client secret carries."""
        credential = credential_of(self.socket)
        permissions = self.service.access.permissions(credential)
        start = commands.Start(agent={"instructions": DEFAULT_INSTRUCTIONS})
        self._session = (await self.open(start, permissions, resumable=False)).session
        self._control = ClientControl(self._session)
        preset = None
        if credential and credential.startswith(TOKEN_PREFIX):
            preset = await get_preset(self.service.database, credential)
        options = self._options.updated(from_json(preset or "{}")).updated(session)
        await self._apply(options, is_first=True)
        self._tell("session.created", session=self._shown_session())

    def formats(self, options: SessionOptions) -> tuple[InputFormat, OutputFormat]:
        return options.formats

    def frames_of(self, seq: int, event: Event) -> Iterator[Frame]:
        return map(as_text, self._translator.translate(event))

    async def receive(self, frame: Frame) -> None:
        fields: dict[str, Any] = {}
        try:
            text = frame if isinstance(frame, str) else frame.decode(errors="replace")
            _check_size(text, self.service.settings.max_message_bytes)
            fields = Json().decode(text)
            if self._extensions and fields.get("type") in EXTENSIONS:
                own = fields | {"type": fields["type"].removeprefix("antiphon.")}
                await self.handle(parse_command(own, self.service.settings))
            else:
                await self.carry_out(checked(ClientEvent, fields))
        except NamedError as error:
            if self.is_fatal(error):
                raise
            param, cause = getattr(error, "param", None), fields.get("event_id")
            self.outbox.put(Told(error_of(error.code, error.message, param, cause)))

    async def carry_out(self, event: ClientEvent) -> None:
        match event.type:
            case "session.update":
                await self._apply(self._options.updated(event.session))
                self._tell("session.updated", session=self._shown_session())
            case "input_audio_buffer.append":
                await self._append(event.audio)
            case "input_audio_buffer.commit":
                await self.handle(commands.Commit())
            case "input_audio_buffer.clear":
                await self.handle(commands.Discard())
                self._tell("input_audio_buffer.cleared")
            case "conversation.item.create":
                await self._create_item(event)
            case "conversation.item.retrieve":
                self._tell("conversation.item.retrieved", item=self._items.get(event.item_id))
            case "conversation.item.delete":
                self._control.remove(self._items.get(event.item_id)["id"])
                self._items.remove(event.item_id)
                self._tell("conversation.item.deleted", item_id=event.item_id)
            case "conversation.item.truncate":
                self._truncate(event.item_id, event.audio_end_ms)
            case "response.create":
                await self._respond(checked(ResponseOptions, event.response or {}, "response"))
            case "response.cancel":
                await self._cancel(event.response_id)
            case _:
                raise Refusal(
                    "invalid_value", f"The event {event.type!r} is not supported.", "type"
                )

    async def _apply(self, options: SessionOptions, *, is_first: bool = False) -> None:
        """All of it, or nothing."""
        stack, old, defaults = (
            self.service.ready_stack(),
            self._options,
            self.service.settings.turns,
        )
        agent, voice = await options.resolved(stack)

        def hearing(each: SessionOptions) -> tuple[Any, ...]:
            return self.formats(each), each.turns(defaults), not each.audio.input.turn_detection

        if is_first or hearing(options) != hearing(old):
            (audio_in, audio_out), turns, manual = hearing(options)
            await self._control.listen_anew(audio_in, audio_out, turns, manual=manual)
            self._translator.clock_offset_ms = round(self._received_s * 1000)
        self._control.redefine(agent, voice, options.policy)
        self._options = self._translator.options = options
        self._agent = agent

    async def _append(self, encoded: str) -> None:
        slices = []
        try:
            for start in range(0, len(encoded), APPEND_SLICE):
                if start:  # a whole file would hold up other calls
                    await asyncio.sleep(0)
                slices.append(
                    base64.b64decode(encoded[start : start + APPEND_SLICE], validate=True)
                )
        except ValueError:
            raise Refusal("invalid_value", "The audio must be base64.", "audio") from None
        for audio in slices:
            await self.append(audio)

    async def append(self, audio: bytes) -> None:
        self._received_s += self._session.audio_in.seconds_in(len(audio))
        await self.hear(audio)

    async def _create_item(self, event: ClientEvent) -> None:
        await self._control.settle()
        await asyncio.sleep(0)  # so that the turns before it have become items
        item, entry = self._items.read(event.item)
        previous, after = event.previous_item_id or self._items.last_id, None
        if previous != self._items.last_id:
            after = "" if previous == "root" else self._items.get(str(previous))["id"]
        self._control.add(entry, after)
        self._items.add(item)
        for kind in ("added", "done"):
            place = None if previous == "root" else previous
            self._tell(f"conversation.item.{kind}", item=item, previous_item_id=place)

    def _truncate(self, item_id: str, ms: int) -> None:
        item, response = self._items.get(item_id), self._translator.response
        if item.get("role") != "assistant":
            raise Refusal("invalid_value", "Only an assistant's item can be truncated.", "item_id")
        if response and response.message is item and self._control.is_replying:
            self.outbox.put(Cancelled())
        heard = self._control.truncate(item_id, ms)
        item["content"] = [part | {"transcript": heard} for part in item["content"]]
        self._tell("conversation.item.truncated", item_id=item_id, content_index=0, audio_end_ms=ms)

    async def _respond(self, asked: ResponseOptions) -> None:
        options, agent = self._options.for_response(asked), self._agent
        if options != self._options:
            agent = await asyncio.to_thread(options.agent)
        await self._control.settle()
        if self._control.is_replying:
            message = "A response is in progress. Wait for its response.done, or cancel it."
            raise Refusal("conversation_already_has_active_response", message)
        self._translator.interrupted = None
        self.outbox.put(Asked(Response(options.policy.is_silent, asked.metadata)))
        self._control.respond(agent, options.policy)

    async def _cancel(self, response_id: str | None) -> None:
        response, interrupted = self._translator.response, self._translator.interrupted
        if interrupted and (response_id == interrupted if response_id else response is None):
            return  # it crossed the server's own cancelling, at a barge-in
        if not self._control.is_replying or response_id not in (None, response and response.id):
            raise Refusal("response_cancel_not_active", "There is no active response to cancel.")
        self.outbox.put(Cancelled())
        await self.handle(commands.Cancel())

    def _shown_session(self) -> dict[str, Any]:
        return {"id": self._session.id, "object": "realtime.session", **self._options.shown()}

    def _tell(self, kind: str, **fields: Any) -> None:
        self.outbox.put(Told(told(kind, **fields)))
