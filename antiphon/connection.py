"""The Python client's connection, which resumes its call by itself when the socket drops."""

from __future__ import annotations

import asyncio
import json
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgpack
import websockets

Event = dict[str, Any]

SUBPROTOCOL = websockets.Subprotocol("antiphon.msgpack")
START_TIMEOUT_S = 30
FIRST_RETRY_S, LONGEST_RETRY_S = 0.1, 2
MAX_REMEMBERED = 100  # actions, results, and turns not yet heard
FINAL_CLOSE_CODES = (1000, 1008, 1009)
PASSING = {
    "cannot_connect", "connection_closed", "timeout", "slow_client",
    "not_ready", "restarting", "server_full", "storage_failed",
}  # fmt: skip


class CallError(Exception):
    """The server's `error` event, or a connection that failed."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Link:
    def __init__(
        self,
        url: str,
        start: Event,
        reconnect_s: float,
        deliver: Callable[[Event], Awaitable[None]],
    ) -> None:
        self.ready: Event = {}
        self.failure: CallError | None = None  # why it is closed for good
        self._url = url
        self._start = start
        self._reconnect_s = reconnect_s
        self._deliver = deliver
        self._settled = asyncio.Event()  # connected, or closed for good
        self._seq = 0
        self.state: Event | None = start.get("state")
        self._actions: deque[str] = deque(maxlen=MAX_REMEMBERED)
        self._results: deque[Event] = deque(maxlen=MAX_REMEMBERED)
        self._unheard: deque[Sequence[Event]] = deque(maxlen=MAX_REMEMBERED)

    async def open(self) -> None:
        await self._dial(self._start)
        self.state = self.ready["state"] if self.state is None else self.state
        self._settled.set()

    async def run(self) -> None:
        """Delivers events until the call is over."""
        try:
            while True:
                with suppress(websockets.ConnectionClosed):
                    async for frame in self._socket:
                        await self._receive(msgpack.unpackb(frame))
                self._settled.clear()
                code, reason = self._socket.close_code, self._socket.close_reason
                if not self._reconnect_s or (code in FINAL_CLOSE_CODES and reason not in PASSING):
                    raise self._closed()
                await self._reconnect()
                self._settled.set()
        except CallError as error:
            self.failure = error
        finally:
            self.failure = self.failure or self._closed()
            self._settled.set()

    async def send(self, *messages: Event) -> None:
        """Waits out a reconnection. A turn with a `ref` is sent again if the server missed it."""
        await self._until_connected()
        socket, last = self._socket, messages[-1]
        is_repeated = self._remember(messages)
        try:
            for message in messages:
                await socket.send(msgpack.packb(message))
        except websockets.ConnectionClosed:
            while self._socket is socket and self._settled.is_set() and not self.failure:
                await asyncio.sleep(0.01)  # `run` has yet to notice
            await self._until_connected()
            if not is_repeated and last["type"] != "audio":
                await self.send(*messages)

    async def end(self) -> None:
        self._reconnect_s = 0
        with suppress(websockets.ConnectionClosed):
            await self._socket.send(msgpack.packb({"type": "session.end"}))
        await self._socket.close()

    def _remember(self, messages: Sequence[Event]) -> bool:
        """Returns whether a resume would make up for their loss."""
        last = messages[-1]
        if last["type"] == "state.set":
            self.state = last.get("state")
        elif isinstance(last.get("patch"), dict) and self.state is not None:
            self.state = _patched(self.state, last["patch"])
        if last["type"] == "action.result":
            # Its patch is in the state by now, and could only undo a later one.
            self._results.append(last if self.state is None else last | {"patch": None})
            return True
        is_turn = last["type"] == "text" or (last["type"] == "turn.commit" and len(messages) > 1)
        if is_turn and last.get("ref") is not None:
            self._unheard.append(messages)
            return True
        return False

    async def _until_connected(self) -> None:
        await self._settled.wait()
        if self.failure:
            raise self.failure

    async def _receive(self, event: Event) -> None:
        self._seq = max(self._seq, event["seq"])
        if event["type"] in ("transcript", "error") and "ref" in event:
            for turn in [turn for turn in self._unheard if turn[-1]["ref"] == event["ref"]][:1]:
                self._unheard.remove(turn)
        if event["type"] == "state.patched" and self.state is not None:
            self.state = _patched(self.state, event["patch"])
        if event["type"] in ("action", "action.undo"):
            if event["type"] + event["id"] in self._actions:
                return
            self._actions.append(event["type"] + event["id"])
        if not (self._reconnect_s and event.get("fatal") and event["code"] in PASSING):
            await self._deliver(event)

    async def _reconnect(self) -> None:
        deadline, delay = time.monotonic() + self._reconnect_s, FIRST_RETRY_S
        while True:
            try:
                return await self._resume()
            except websockets.ConnectionClosed:
                error = self._closed()
            except CallError as failure:
                error = failure
            if error.code == "bad_message" and self.state is not None:
                self.state = None  # the server never took it
            elif error.code not in PASSING or time.monotonic() + delay > deadline:
                raise error
            await asyncio.sleep(delay * random.uniform(0.5, 1.5))  # so that callers spread out
            delay = min(2 * delay, LONGEST_RETRY_S)

    async def _resume(self) -> None:
        resume = {"token": self.ready["resume_token"], "seq": self._seq}
        await self._dial(self._start | {"resume": resume, "state": self.state})
        await self._deliver(self.ready)
        if not self.ready["resumed"]:
            self._results.clear()
            self._unheard.clear()
        for _ in range(self.ready["missed"]):
            await self._receive(msgpack.unpackb(await self._socket.recv()))
        for message in [*self._results, *(each for turn in self._unheard for each in turn)]:
            await self._socket.send(msgpack.packb(message))

    async def _dial(self, start: Event) -> None:
        try:
            self._socket = await websockets.connect(
                socket_url(self._url), subprotocols=[SUBPROTOCOL], compression=None
            )
        except (OSError, ValueError, websockets.WebSocketException) as error:
            if isinstance(error, websockets.InvalidStatus) and error.response.status_code == 503:
                with suppress(ValueError, LookupError, TypeError):  # a proxy has its own words
                    refusal = json.loads(error.response.body)["error"]
                    raise CallError(refusal["code"], refusal["message"]) from None
            message = f"Cannot reach {self._url}: {error}. Is `antiphon serve` running there?"
            raise CallError("cannot_connect", message) from None
        try:
            with suppress(websockets.ConnectionClosed):  # a refusal has sent its reason first
                await self._socket.send(msgpack.packb({"type": "session.start", **start}))
            first = msgpack.unpackb(await asyncio.wait_for(self._socket.recv(), START_TIMEOUT_S))
            if first["type"] == "error":
                raise CallError(first["code"], first["message"])
        except BaseException as error:
            await self._socket.close()
            if isinstance(error, TimeoutError):
                raise CallError("timeout", "The server did not answer session.start.") from None
            if isinstance(error, websockets.ConnectionClosed):
                raise self._closed() from None
            raise
        self.ready, self._seq = first, first["seq"]

    def _closed(self) -> CallError:
        cause = f"{self._socket.close_code} {self._socket.close_reason or ''}".strip()
        return CallError("connection_closed", f"The connection closed ({cause}).")


def _patched(target: Any, patch: Any) -> Any:
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    old = target if isinstance(target, dict) else {}
    kept = {key: value for key, value in old.items() if patch.get(key, True) is not None}
    return kept | {k: _patched(old.get(k), v) for k, v in patch.items() if v is not None}


def socket_url(url: str) -> str:
    parts = urlsplit(url if "://" in url else f"ws://{url}")
    scheme = {"http": "ws", "https": "wss"}.get(parts.scheme, parts.scheme)
    return parts._replace(scheme=scheme, path=parts.path.rstrip("/") or "/v1/talk").geturl()
