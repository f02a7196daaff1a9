"""The `/v1/talk` WebSocket: frames to commands, and events to frames."""

from __future__ import annotations

from starlette.websockets import WebSocket

from agent.errors import NamedError
from sessions.protocol import commands
from sessions.protocol.events import Error, Event
from web.auth import credential_of
from web.sockets.connection import Connection, Frame
from web.sockets.dialects import choose_dialect, parse_command, ref_of


async def talk(socket: WebSocket) -> None:
    await _Talk(socket).serve()


class _Talk(Connection):
    def __init__(self, socket: WebSocket) -> None:
        super().__init__(socket)
        self._dialect = choose_dialect(socket.scope.get("subprotocols", []))
        self.subprotocol = self._dialect.subprotocol

    async def begin(self) -> None:
        """A browser cannot set headers, so the credential may come with `session.start`."""

    def frames_of(self, seq: int, event: Event) -> list[Frame]:
        return [self._dialect.encode(seq, event)]

    async def receive(self, frame: Frame) -> None:
        fields = {}
        try:
            if self.call and isinstance(frame, bytes) and not self.subprotocol:
                return await self.hear(frame)  # nearly every frame, so it skips the parsing
            fields = self._dialect.decode(frame)
            command = parse_command(fields, self.service.settings)
            if isinstance(command, commands.End):
                self.has_ended = True
            elif self.call:
                await self.handle(command)
            elif isinstance(command, commands.Start):
                credential = command.token or credential_of(self.socket)
                await self.open(command, self.service.access.permissions(credential))
            else:
                raise NamedError("not_started", f"Send session.start before {command.type}.")
        except NamedError as error:
            if self.is_fatal(error):
                raise
            self.outbox.put(Error.of(error, ref_of(fields)))
