"""The life of one WebSocket, whatever it speaks: limits, pacing, storing, and how it closes."""

from __future__ import annotations

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from starlette.responses import JSONResponse
from starlette.websockets import WebSocket, WebSocketDisconnect

from agent.errors import NamedError, internal_error
from agent.runtime.tasks import now
from sessions.permissions import Permissions
from sessions.protocol import commands, events
from sessions.protocol.outbox import Outbox
from sessions.registry import Call
from web.api.endpoint import openai_failure
from web.logs import call_fields
from web.service import Service
from web.sockets.throttle import Throttle

log = logging.getLogger(__name__)

Frame = str | bytes

FLUSH_TIMEOUT_S = 2
MAX_UNSTARTED = 1024  # sockets beyond the sessions
# With one more message of 16 KiB, a replay or an export is then at most 32 KiB ahead.
BULK_BYTES_PER_S, BULK_AHEAD_S = 48 << 10, 0.3

NORMAL, NOT_ALLOWED, TOO_LARGE = 1000, 1008, 1009
SERVER_ERROR, RESTARTING, TRY_LATER = 1011, 1012, 1013
FATAL = {
    "host_not_allowed": NOT_ALLOWED,
    "origin_not_allowed": NOT_ALLOWED,
    "unauthorized": NOT_ALLOWED,
    "start_timeout": NOT_ALLOWED,
    "idle_timeout": NOT_ALLOWED,
    "slow_client": NOT_ALLOWED,
    "superseded": NOT_ALLOWED,
    "message_too_large": TOO_LARGE,
    "internal_error": SERVER_ERROR,
    "restarting": RESTARTING,
    "not_ready": TRY_LATER,
    "server_full": TRY_LATER,
}
FATAL_AT_START = {"forbidden": NOT_ALLOWED, "storage_failed": TRY_LATER}
NO_PONG = "no pong"  # the reason that our server gives for a disconnect


def _not_reading() -> NamedError:
    return NamedError("slow_client", "The client has stopped reading.")


class Connection(ABC):
    subprotocol: str | None = None

    def __init__(self, socket: WebSocket) -> None:
        self.socket = socket
        self.service = Service.of(socket)
        self.outbox = Outbox()
        self.call: Call | None = None
        self.has_ended = False  # the client said so, and the call cannot be resumed
        self.throttle = Throttle(self.service.settings)
        self._dismissed: asyncio.Future[NamedError] = asyncio.Future()
        self._log_fields: dict[str, str] = {}

    @abstractmethod
    async def begin(self) -> None:
        """Before the first frame."""

    @abstractmethod
    async def receive(self, frame: Frame) -> None: ...

    @abstractmethod
    def frames_of(self, seq: int, event: events.Event) -> Iterable[Frame]: ...

    async def open(
        self, start: commands.Start, permissions: Permissions, *, resumable: bool = True
    ) -> Call:
        self.service.ready_stack()
        registry = self.service.registry
        self.call = await registry.open(start, permissions, self.outbox, self._dismissed, resumable)
        self._log_fields["session_id"] = self.call.session.id
        return self.call

    async def handle(self, command: commands.Command) -> None:
        assert self.call
        if isinstance(command, commands.Audio):
            return await self.hear(command.data)
        if self.call.checkpointer and not isinstance(command, commands.Ping | commands.Playback):
            self.call.checkpointer.changed()
        return await self.call.session.handle(command)

    async def hear(self, audio: bytes) -> None:
        assert self.call
        session = self.call.session
        self.throttle.charge_audio(session.audio_in.seconds_in(len(audio)))
        await session.caller.wait_for_room()
        await session.caller.hear(audio)

    def is_fatal(self, error: NamedError) -> bool:
        return error.code in FATAL or (self.call is None and error.code in FATAL_AT_START)

    async def serve(self) -> None:
        call_fields.set(self._log_fields)
        try:
            self.service.ready_stack()
        except NamedError as error:  # before the upgrade, so that a balancer tries another
            refusal = JSONResponse(openai_failure(error, 0), 503, {"Retry-After": "1"})
            await self.socket.send_denial_response(refusal)
            return
        await self.socket.accept(self.subprotocol)
        reader, writer = asyncio.create_task(self._read()), asyncio.create_task(self._write())
        watchers = map(asyncio.create_task, [self._overflow(), self._time_out()])
        endings: list[asyncio.Future[Any]] = [self._dismissed, reader, writer, *watchers]
        self.service.sockets += 1
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            if writer.done() and not writer.exception() and not writer.result():
                await asyncio.wait([reader], timeout=FLUSH_TIMEOUT_S)  # it may yet read an end
            failure = self._cause(next(ending for ending in endings if ending.done()))
            reader.cancel()
            await asyncio.wait([reader])
            await self.leave()
            if failure:
                # Here, since a client that has stopped reading is never sent it.
                self.service.metrics.errors.labels(failure.code).inc()
                log.info("Connection closed", extra={"code": failure.code})
                if writer.done():  # what it could not store is never sent
                    self.outbox.drop_unsent()
                    endings.append(writer := asyncio.create_task(self._write()))
                self.outbox.put(events.Error.of(failure, fatal=True))
            self.outbox.close()
            await asyncio.wait([writer], timeout=FLUSH_TIMEOUT_S)
        finally:
            self.service.sockets -= 1
            for ending in endings[1:]:
                ending.cancel()
            await self.leave()
        code = (FATAL | FATAL_AT_START).get(failure.code, SERVER_ERROR) if failure else NORMAL
        with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):  # already gone
            reason = failure.code if failure else ""
            await asyncio.wait_for(self.socket.close(code, reason), FLUSH_TIMEOUT_S)

    async def leave(self) -> None:
        if self.call:
            await self.service.registry.leave(self.call, for_good=self.has_ended)

    @staticmethod
    def _cause(ending: asyncio.Future[Any]) -> NamedError | None:
        outcome = ending.exception() or ending.result()
        return outcome if isinstance(outcome, NamedError | None) else internal_error(outcome)

    async def _overflow(self) -> NamedError:
        await self.outbox.overflowed.wait()
        return _not_reading()

    async def _read(self) -> None:
        settings = self.service.settings
        self.service.access.check_page(self.socket)
        if self.service.sockets > settings.max_sessions + MAX_UNSTARTED:
            raise NamedError("server_full", "Too many connections are open. Try again soon.")
        await self.begin()
        while not self.has_ended:
            message = await self.socket.receive()
            if message["type"] == "websocket.disconnect":
                if message.get("reason") == NO_PONG:
                    raise _not_reading()
                return
            frame = message["bytes"] if message.get("text") is None else message["text"]
            await self.receive(frame)
            await self.throttle.pass_message(len(frame))

    async def _time_out(self) -> NamedError:
        """Apart from the reader, since a timer for every audio frame would cost too much."""
        settings, start_by = self.service.settings, now() + self.service.settings.start_timeout_s
        while self.call is None:
            if now() >= start_by:
                return NamedError("start_timeout", "No valid session.start came in time.")
            await asyncio.sleep(min(start_by - now(), settings.idle_timeout_s))
        while (left := self.throttle.last_message_at + settings.idle_timeout_s - now()) > 0:
            await asyncio.sleep(left)
        message = f"Nothing came for {settings.idle_timeout_s:g} s. Send a ping sooner."
        return NamedError("idle_timeout", message)

    async def _write(self) -> NamedError | None:
        bulk_done_at = 0.0
        try:
            async for seq, event in self.outbox:
                if event.is_stored_first and self.call:
                    await self.call.stored(seq)
                elif (
                    isinstance(event, events.ReplyStarted) and self.call and self.call.checkpointer
                ):
                    self.call.checkpointer.changed(after_s=0)
                self._record(event)
                for frame in self.frames_of(seq, event):
                    if event.is_bulk:
                        await asyncio.sleep(bulk_done_at - now() - BULK_AHEAD_S)
                        bulk_done_at = max(bulk_done_at, now()) + len(frame) / BULK_BYTES_PER_S
                    kind = "text" if isinstance(frame, str) else "bytes"
                    await self.socket.send({"type": "websocket.send", kind: frame})
        except (WebSocketDisconnect, RuntimeError):
            pass
        except NamedError as error:
            return error
        return None

    def _record(self, event: events.Event) -> None:
        self.service.metrics.observe(event)
        with_words = self.service.settings.log_transcripts
        if isinstance(event, events.ReplyDone):
            fields = {"reply_id": event.reply_id, "status": event.status, "timings": event.timings}
            log.info("Reply done", extra=fields | ({"text": event.text} if with_words else {}))
        elif isinstance(event, events.Transcribed) and event.final and with_words:
            log.info("Heard", extra={"turn_id": event.turn_id, "text": event.text})
