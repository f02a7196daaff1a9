"""Runs the app on uvicorn. It listens at once, and is ready when the models are warm."""

from __future__ import annotations

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request

from agent.errors import NamedError
from agent.stack import Stack
from web.app import REALTIME_PATH, create_app
from web.service import Service
from web.settings import Settings
from web.sockets.connection import FLUSH_TIMEOUT_S, NO_PONG

SHUTDOWN_TIMEOUT_S = 5
PING_TIMEOUT_S = 60  # a game that loads a level may answer nothing for a long while


class Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        super().__init__(
            uvicorn.Config(
                create_app(service),
                ws=_protocol_for(service.settings),
                ws_max_size=service.settings.max_message_bytes,
                ws_ping_timeout=PING_TIMEOUT_S,
                ws_per_message_deflate=False,
                lifespan="off",
                log_config=None,
                access_log=False,
                timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_S,
            )
        )
        self._service = service
        self.listener = _listen(service.settings.host, service.settings.port)
        host, port = self.listener.getsockname()[:2]
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        draining = asyncio.create_task(self._service.drain())
        while not draining.done() and not self.force_exit:  # a second Ctrl-C does not wait
            await asyncio.wait([draining], timeout=0.1)
        draining.cancel()
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would raise the signal again on its way out, before the engines are closed.
        with super().capture_signals():
            yield
            self._captured_signals.clear()


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[tuple[str, asyncio.Task[None]]]:
    """A warm server's URL, and the task that ends when a signal comes.

    Raises `NamedError` if it cannot start, and `KeyboardInterrupt` for a signal before it has.
    """
    service = Service(settings)
    server = Server(service)
    serving = asyncio.create_task(server.serve([server.listener]))
    stack = await Stack.configured(settings)
    starting = asyncio.create_task(stack.start())
    try:
        await asyncio.wait([serving, starting], return_when=asyncio.FIRST_COMPLETED)
        if not starting.done():
            raise KeyboardInterrupt
        starting.result()
        await service.start(stack)
        yield server.url, serving
    finally:
        starting.cancel()
        server.should_exit = True
        await asyncio.wait([serving, starting])
        await service.close()
        await stack.close()


async def serve(settings: Settings, on_ready: Callable[[str], None]) -> None:
    async with running(settings) as (url, serving):
        on_ready(url)
        await serving


def _protocol_for(settings: Settings) -> type[asyncio.Protocol]:
    """For many small frames, and for OpenAI's clients, which may send a whole file."""

    class Protocol(WebSocketsSansIOProtocol):
        def handle_connect(self, event: Request) -> None:
            if event.path.partition("?")[0] == REALTIME_PATH:
                self.conn.max_message_size = settings.max_message_bytes + settings.max_append_bytes
            super().handle_connect(event)

        async def run_asgi(self) -> None:
            """Closing waits for the client to take what is unsent, which it may never do."""
            await super().run_asgi()
            if self.transport.get_write_buffer_size():
                self.loop.call_later(FLUSH_TIMEOUT_S, self.transport.abort)

        def keepalive_timeout(self) -> None:
            """uvicorn would not say why, and waits for the client to take what is unsent."""
            self.queue.put_nowait({"type": "websocket.disconnect", "code": 1006, "reason": NO_PONG})
            super().keepalive_timeout()
            self.transport.abort()

        def send_receive_event_to_app(self) -> None:
            """uvicorn would stop and restart reading for every frame, not only for a backlog."""
            is_first = self.queue.empty() and not self.read_paused
            self.read_paused |= is_first
            super().send_receive_event_to_app()
            self.read_paused &= not is_first

    return Protocol


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise NamedError(
            "cannot_listen", f"Cannot listen on {host}:{port}: {cause}. Try another --port."
        ) from None
    # asyncio does this only for sockets that it made. Without it, frames wait up to 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
