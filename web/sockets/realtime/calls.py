"""`/v1/realtime/calls`: the Realtime dialect over WebRTC."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Iterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket

from agent.audio.pcm import InputFormat, OutputFormat
from agent.characters.state.values import as_text
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from sessions.protocol import commands, events
from web.api.endpoint import Endpoint
from web.api.forms import form_of
from web.auth import credential_of
from web.service import PeerCall, Service
from web.sockets.connection import Frame
from web.sockets.dialects import Json
from web.sockets.realtime.options import SessionOptions
from web.sockets.realtime.peer import RATE, Peer
from web.sockets.realtime.server_events import Cancelled, told
from web.sockets.realtime.socket import ClientEvent, Realtime

PATH = "/v1/realtime/calls"


class _Call(Realtime):
    def __init__(self, request: Request) -> None:
        self._peer = peer = Peer(Service.of(request).settings)
        scope = {**request.scope, "type": "websocket", "subprotocols": []}
        super().__init__(WebSocket(scope, peer.receive, peer.send))
        self.id = f"rtc_{uuid.uuid4().hex}"
        self._sent_ms: float | None = None  # of the response that is playing, once it is

    async def answer(self, offer: str, session: dict[str, Any]) -> str:
        """The call has its place from now on, so that a refusal is an HTTP status."""
        try:
            await self._peer.take(offer)
            await self.start(session)
            answer = await self._peer.answer()
        except BaseException:
            await self.leave()
            await self._peer.close()
            raise
        token_id, serving = self._session.permissions.token_id, asyncio.create_task(self.serve())
        self.service.peers[self.id] = PeerCall(token_id, self._peer.end, serving)
        return answer

    async def serve(self) -> None:
        try:
            await super().serve()
        finally:
            await self.leave()
            await self._peer.close()
            del self.service.peers[self.id]

    async def begin(self) -> None:
        """It began with the offer."""

    def formats(self, options: SessionOptions) -> tuple[InputFormat, OutputFormat]:
        return InputFormat(rate=RATE), OutputFormat(rate=RATE)

    async def receive(self, frame: Frame) -> None:
        if isinstance(frame, str):
            return await super().receive(frame)
        try:
            return await self.append(frame)
        except NamedError as error:
            if self.is_fatal(error):
                raise
            return self.outbox.put(events.Error.of(error))

    async def carry_out(self, event: ClientEvent) -> None:
        if event.type != "output_audio_buffer.clear":
            await super().carry_out(event)
        elif self._control.is_replying and self._sent_ms is not None:
            self.outbox.put(Cancelled())
            await self.handle(commands.Cancel())

    def frames_of(self, seq: int, event: events.Event) -> Iterator[Frame]:
        speaker, response = self._peer.speaker, self._translator.response
        about = {"response_id": response and response.id}
        if isinstance(event, events.ReplyPaused | events.ReplyResumed):
            speaker.is_paused = isinstance(event, events.ReplyPaused)
        elif isinstance(event, events.ReplyAudio):
            speaker.unplayed += event.data
            if self._sent_ms is None:
                yield as_text(told("output_audio_buffer.started", **about))
            self._sent_ms = (self._sent_ms or 0) + len(event.data) * 500 / RATE
            return
        elif isinstance(event, events.ReplyDone):
            ms, self._sent_ms, speaker.is_paused = self._sent_ms, None, False
            is_cut = event.status != "completed"
            unplayed_ms = len(speaker.unplayed) * 500 / RATE
            if is_cut:
                speaker.unplayed.clear()
            yield from super().frames_of(seq, event)
            if ms is not None:
                yield as_text(
                    told(f"output_audio_buffer.{'cleared' if is_cut else 'stopped'}", **about)
                )
            if ms is not None and is_cut:  # the session has cut its history there already
                place = {"item_id": event.reply_id, "content_index": 0}
                end = round(max(0, ms - unplayed_ms))
                yield as_text(told("conversation.item.truncated", **place, audio_end_ms=end))
            return
        yield from super().frames_of(seq, event)


async def _create(request: Request, stack: Stack, ticket: Ticket) -> Response:
    parts = {"sdp": (await request.body()).decode(errors="replace")}
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        async with form_of(request) as (form, _):
            parts = {
                name: part
                if isinstance(part, str)
                else (await part.read()).decode(errors="replace")
                for name, part in form.items()
            }
    session = Json().decode(parts.get("session") or "{}")
    call = _Call(request)
    answer = await call.answer(parts.get("sdp", ""), session)
    return Response(answer, 201, {"Location": f"{PATH}/{call.id}"}, "application/sdp")


async def _hang_up(request: Request, stack: Stack, ticket: Ticket) -> Response:
    service = Service.of(request)
    asker = service.access.permissions(credential_of(request)).token_id
    found = service.peers.get(request.path_params["call_id"])
    if not found or asker not in (None, found.token_id):
        raise NamedError("unknown_call", "This server has no such call of yours.")
    found.end()
    await asyncio.wait([found.serving])
    return Response()


create_call = Endpoint(_create, "server", max_bytes=1 << 20, grant="inline_agents")
hang_up = Endpoint(_hang_up, "server", max_bytes=1024, statuses={"unknown_call": 404}, grant="own")
