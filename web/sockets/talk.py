"""The `/v1/talk` WebSocket: frames to commands, and events to frames."""

from __future__ import annotations

from starlette.websockets import WebSocket

from agent.audio.opus import OpusDecoder, OpusEncoder
from agent.errors import NamedError
from sessions.protocol import commands
from sessions.protocol.events import Error, Event, ReplyAudio, ReplyDone
from web.auth import credential_of
from web.sockets.connection import Connection, Frame
from web.sockets.dialects import audio_of, choose_dialect, parse_command, ref_of


async def talk(socket: WebSocket) -> None:
    await _Talk(socket).serve()


class _Talk(Connection):
    def __init__(self, socket: WebSocket) -> None:
        super().__init__(socket)
        self._dialect = choose_dialect(socket.scope.get("subprotocols", []))
        self.subprotocol = self._dialect.subprotocol
        self._decoder: OpusDecoder | None = None
        self._encoder: OpusEncoder | None = None

    async def begin(self) -> None:
        """A browser cannot set headers, so the credential may come with `session.start`."""

    def frames_of(self, seq: int, event: Event) -> list[Frame]:
        events = [event]
        if self._encoder and isinstance(event, ReplyAudio):
            events = [ReplyAudio(event.reply_id, each) for each in self._encoder.encode(event.data)]
        elif self._encoder and isinstance(event, ReplyDone):
            rest = self._encoder.finish()
            if rest and event.status == "completed":
                last = self._dialect.encode(seq - 1, ReplyAudio(event.reply_id, rest[0]))
                return [last, self._dialect.encode(seq, event)]
        return [self._dialect.encode(seq, each) for each in events]

    async def hear(self, audio: bytes) -> None:
        await super().hear(self._decoder.decode(audio) if self._decoder else audio)

    async def _start(self, command: commands.Start) -> None:
        credential = command.token or credential_of(self.socket)
        session = (await self.open(command, self.service.access.permissions(credential))).session
        if session.audio_in.format == "opus":
            self._decoder = OpusDecoder(session.audio_in.rate)
        if session.audio_out and session.audio_out.format == "opus":
            self._encoder = OpusEncoder(session.audio_out.rate)

    async def receive(self, frame: Frame) -> None:
        fields = {}
        try:
            fields = self._dialect.decode(frame)
            if self.call and (audio := audio_of(fields)) is not None:
                return await self.hear(audio)
            command = parse_command(fields, self.service.settings)
            if isinstance(command, commands.End):
                self.has_ended = True
            elif self.call:
                await self.handle(command)
            elif isinstance(command, commands.Start):
                await self._start(command)
            else:
                raise NamedError("not_started", f"Send session.start before {command.type}.")
        except NamedError as error:
            if self.is_fatal(error):
                raise
            self.outbox.put(Error.of(error, ref_of(fields)))
