"""HTTP to an engine's server, with a key, time-outs, bounded retries and named failures."""

from __future__ import annotations

import asyncio
import json
import logging
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from tenacity import AsyncRetrying, RetryCallState, stop_after_attempt, wait_exponential

from agent.engines.options import RemoteOptions
from agent.errors import NamedError
from agent.runtime.tasks import now

log = logging.getLogger(__name__)

CONNECT_TIMEOUT_S = 5
FIRST_RETRY_S, LONGEST_RETRY_S = 0.2, 5
START_POLL_S = 0.25
HEALTH_TIMEOUT_S = 3
MAX_ANSWER_BYTES = 256 << 20  # the aligner's scores are by far the largest
MAX_ERROR_BYTES = 64 << 10
IDLE_AFTER_S = 60
NOT_UP_YET = (429, 502, 503, 504, 529)
RETRIED = (500, *NOT_UP_YET)
# Nothing has been computed yet, or a kept-alive connection had closed: safe to send again.
NOT_DELIVERED = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.ReadError,
    httpx.WriteError,
    httpx.RemoteProtocolError,
)


class Refused(NamedError):
    """The server answered with an error status."""

    def __init__(self, name: str, role: str, status: int, body: str, wait_s: float = 0) -> None:
        if status in (401, 403):
            code, cause = "engine_failed", f"refused the key. Set {role}.api_key to its key"
        elif status in NOT_UP_YET:
            code, cause = "engine_unreachable", "is loading or overloaded. Try again"
        else:
            code, cause = "engine_failed", "failed. Its own log has the cause"
        super().__init__(code, f"{name} (HTTP {status}) {cause}.")
        self.status, self.body, self.wait_s = status, body, wait_s
        self.add_note(body[:300])


class Remote:
    """Errors reach callers, so they name the setting. The address and the body go in notes."""

    def __init__(self, name: str, role: str, options: RemoteOptions, base: str = "") -> None:
        """Paths start at `base`, or else at the server's root."""
        assert options.url
        self.name = name
        self.role = role
        self.timeout_s = options.timeout_s
        self._options = options
        self._needed_at: float | None = None  # when it was last used, or found down
        url = httpx.URL(base or options.url.rstrip("/").removesuffix("/v1"))
        self._address = str(url.copy_with(userinfo=b""))
        key = options.api_key and options.api_key.get_secret_value()
        self._client = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(options.timeout_s, connect=CONNECT_TIMEOUT_S),
            limits=httpx.Limits(max_connections=256),
            follow_redirects=True,  # serverless hosts redirect while they start
            trust_env=url.host not in ("127.0.0.1", "localhost", "::1"),
        )

    async def wait_until_up(self, path: str) -> None:
        deadline = now() + self._options.start_timeout_s
        announced = False
        while True:
            try:
                async with self.stream("GET", path, retry=False):
                    return
            except NamedError as error:
                if error.code == "engine_failed" or now() >= deadline:
                    raise
            if not announced:
                announced = True
                log.info("Waiting for %s at %s", self.name, self._address)
            await asyncio.sleep(START_POLL_S)

    async def is_up(self, path: str, *, may_stall: bool = False) -> bool:
        """`may_stall` is for a server that answers nothing while it works."""
        self._needed_at = now() if self._needed_at is None else self._needed_at
        if now() > self._needed_at + IDLE_AFTER_S and await self._accepts_connections():
            return True
        try:
            async with self.stream("GET", path, retry=False, timeout=HEALTH_TIMEOUT_S):
                return True
        except NamedError as error:
            self._needed_at = now()
            return may_stall and error.code == "engine_timeout"

    async def _accepts_connections(self) -> bool:
        """A request would keep a rented GPU from ever going to sleep."""
        url = self._client.base_url
        port = url.port or (443 if url.scheme == "https" else 80)
        with suppress(OSError):
            async with asyncio.timeout(HEALTH_TIMEOUT_S):
                (await asyncio.open_connection(url.host, port))[1].close()
            return True
        return False

    @asynccontextmanager
    async def stream(
        self, method: str, path: str, *, retry: bool = True, **request: Any
    ) -> AsyncIterator[httpx.Response]:
        """Leaving the block early closes the connection, which is how servers learn to stop."""
        self._needed_at = now() if retry else self._needed_at
        with self._named_failures():
            response = await self._send(
                method, path, self._options.retries if retry else 0, request
            )
            try:
                yield response
            finally:
                await response.aclose()

    async def json(self, method: str, path: str, **request: Any) -> Any:
        async with self.stream(method, path, **request) as response:
            body = await _read(response, MAX_ANSWER_BYTES)
        with self.expecting(path):
            return await asyncio.to_thread(json.loads, body)

    @contextmanager
    def expecting(self, path: str) -> Iterator[None]:
        """Around code that picks an answer apart."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self.unexpected(path) from error

    def unexpected(self, path: str) -> NamedError:
        return NamedError(
            "engine_failed",
            f"{self.name} gave an unexpected answer to {path}. Check {self.role}.url.",
        )

    def timed_out(self) -> NamedError:
        return NamedError(
            "engine_timeout",
            f"{self.name} sent nothing for {self._options.timeout_s:g} s. "
            f"If it is only slow to start, raise {self.role}.timeout_s.",
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def _send(
        self, method: str, path: str, retries: int, request: dict[str, Any]
    ) -> httpx.Response:
        async def once() -> httpx.Response:
            built = self._client.build_request(method, path, **request)
            response = await self._client.send(built, stream=True)
            if response.is_success:
                return response
            async with aclosing(response):
                body = (await _read(response, MAX_ERROR_BYTES)).decode(errors="replace")
            raise Refused(self.name, self.role, response.status_code, body, _asked_wait(response))

        def wait_s(state: RetryCallState) -> float:
            """Endless if another try is of no use, or the server wants longer than a time-out."""
            error = state.outcome and state.outcome.exception()
            usual = wait_exponential(FIRST_RETRY_S, LONGEST_RETRY_S)(state)
            if isinstance(error, Refused) and error.status in RETRIED:
                return max(usual, error.wait_s) if error.wait_s <= self.timeout_s else math.inf
            return usual if isinstance(error, NOT_DELIVERED) else math.inf

        return await AsyncRetrying(
            retry=lambda state: wait_s(state) < math.inf,
            stop=stop_after_attempt(retries + 1),
            wait=wait_s,
            reraise=True,
        )(once)

    @contextmanager
    def _named_failures(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ReadTimeout, httpx.WriteTimeout, httpx.PoolTimeout) as error:
            raise self.timed_out() from error
        except httpx.HTTPError as error:
            failure = NamedError(
                "engine_unreachable",
                f"{self.name} is not answering. Start it, or correct {self.role}.url.",
            )
            failure.add_note(f"{self._address}: {type(error).__name__}")
            raise failure from error


def _asked_wait(response: httpx.Response) -> float:
    """`Retry-After` is seconds or a date."""
    asked = response.headers.get("retry-after", "0")
    with suppress(ValueError):
        return float(asked)
    with suppress(ValueError):
        return float(parsedate_to_datetime(asked).timestamp() - time.time())
    return 0


async def _read(response: httpx.Response, limit: int) -> bytes:
    """Cut off at the limit, which makes JSON unreadable."""
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body[:limit])
