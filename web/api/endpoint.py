"""What every engine route shares: access, limits, cancelling, and error responses."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from agent.errors import NamedError, describe, named
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import ms_since, now, speculate
from agent.stack import Stack
from sessions.permissions import Grant
from web.auth import credential_of
from web.service import Service

Model = TypeVar("Model", bound=BaseModel)
Handler = Callable[[Request, Stack, Ticket], Awaitable[Response]]
Failure = Callable[[NamedError, int], dict[str, Any]]

UPLOAD_TIMEOUT_S = 120
STATUS = {
    "unauthorized": 401,
    "forbidden": 403,
    "host_not_allowed": 403,
    "origin_not_allowed": 403,
    "upload_timeout": 408,
    "too_many_voices": 409,
    "too_large": 413,
    "audio_too_long": 413,
    "server_full": 429,
    "bad_model_output": 502,
    "engine_failed": 502,
    "engine_busy": 503,
    "engine_unreachable": 503,
    "model_unavailable": 503,
    "not_ready": 503,
    "restarting": 503,
    "storage_failed": 503,
    "engine_timeout": 504,
}


def openai_failure(error: NamedError, ms: int) -> dict[str, Any]:
    kind = "server_error" if STATUS.get(error.code, 400) >= 500 else "invalid_request_error"
    param = getattr(error, "param", None)
    return {"error": {"message": error.message, "type": kind, "code": error.code, "param": param}}


class Endpoint:
    """An ASGI app, so that a request keeps its place until its streamed answer has ended."""

    def __init__(
        self,
        handler: Handler,
        role: str,
        max_bytes: int | None,
        failure: Failure = openai_failure,
        statuses: Mapping[str, int] | None = None,
        grant: Grant | Literal["any", "own"] | None = "engines",
    ) -> None:
        """No `max_bytes` means the limit for uploads, and no `grant` the key alone.

        With "own", the handler decides what an expired token may do.
        """
        self._grant = grant
        self._statuses = STATUS | dict(statuses or {})
        self._handler = handler
        self._role = role
        self._max_bytes = max_bytes
        self._failure = failure

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, began = Request(scope, receive), now()
        service = Service.of(request)
        is_counted = False
        try:
            try:
                self._admit(request, service)
                service.http_requests, is_counted = service.http_requests + 1, True
                response = await self._respond(request, service)
            except ClientDisconnect:
                return
            except Exception as cause:
                error = named(cause, self._role)
                service.metrics.errors.labels(error.code).inc()
                body = self._failure(error, ms_since(began))
                response = JSONResponse(body, self._statuses.get(error.code, 400))
                if error.code == "unauthorized":
                    response.headers["WWW-Authenticate"] = "Bearer"
            await response(scope, receive, send)
        finally:
            service.http_requests -= is_counted

    def _admit(self, request: Request, service: Service) -> None:
        service.access.check_page(request)
        permissions = service.access.permissions(credential_of(request))
        if self._grant != "own":
            permissions.check_fresh()
        if self._grant != "any" and self._grant != "own":
            permissions.check(self._grant)

    async def _respond(self, request: Request, service: Service) -> Response:
        stack = service.ready_stack()
        if service.http_requests > service.settings.max_http_requests:
            raise NamedError("server_full", "Too many requests are running. Try again soon.")
        body = await self._read_body(request, service.settings.max_upload_bytes)

        async def replay() -> dict[str, Any]:
            return {"type": "http.request", "body": body}

        # Callers on the line go first: they are waiting in real time.
        ticket = Ticket(f"http_{uuid.uuid4().hex}", Priority.BACKGROUND)

        async def handle() -> Response:
            return await self._handler(Request(request.scope, replay), stack, ticket)

        async def hang_up() -> None:
            await request.receive()

        work, gone = speculate(handle()), speculate(hang_up())
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise ClientDisconnect
            return work.result()
        finally:
            work.cancel()
            gone.cancel()

    async def _read_body(self, request: Request, max_upload_bytes: int) -> bytes:
        limit = max_upload_bytes if self._max_bytes is None else self._max_bytes
        too_large = NamedError("too_large", f"The request is over {limit} bytes.")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(UPLOAD_TIMEOUT_S):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        raise too_large
        except TimeoutError:
            raise NamedError(
                "upload_timeout", f"The request took over {UPLOAD_TIMEOUT_S} s to arrive."
            ) from None
        return bytes(body)


def validated(model: type[Model], fields: Any) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise NamedError("bad_message", describe(error)) from None


async def json_body(request: Request, model: type[Model]) -> Model:
    try:
        fields = await asyncio.to_thread(from_json, await request.body(), allow_inf_nan=False)
    except ValueError as error:
        raise NamedError("bad_json", f"The body must be JSON: {error}.") from None
    return validated(model, fields)
