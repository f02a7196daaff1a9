"""The route table."""

from __future__ import annotations

import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from agent.errors import NamedError
from web.api.calls import patch_state
from web.api.embeddings import embeddings
from web.api.endpoint import openai_failure
from web.api.generate import generate
from web.api.models import list_models
from web.api.players import player_memories
from web.api.speech import speech
from web.api.tokens import mint_token
from web.api.transcriptions import transcriptions
from web.api.voices import enrol_voice, forget_voice, list_voices, own_voices, voice_sample
from web.service import Service
from web.sockets.realtime import calls
from web.sockets.realtime.secrets import create_secret
from web.sockets.realtime.socket import realtime
from web.sockets.talk import talk

REALTIME_PATH = "/v1/realtime"
STATIC = Path(__file__).parent / "static"
JS_CLIENT = Path(__file__).parents[1] / "clients/js"
PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"


def unkeyed(handler: Callable[[Service], Response]) -> Callable[[Request], Awaitable[Response]]:
    """A route that needs no credential."""

    async def route(request: Request) -> Response:
        service = Service.of(request)
        try:
            service.access.check_host(request)
        except NamedError as error:
            return JSONResponse(openai_failure(error, 0), 403)
        return handler(service)

    return route


def page(service: Service) -> Response:
    return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": PAGE_POLICY})


async def health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


def ready(service: Service) -> Response:
    stack = service.stack
    if stack is None or service.draining:
        return JSONResponse({"status": "draining" if service.draining else "loading"}, 503)
    if service.down:
        return JSONResponse({"status": "degraded", "down": service.down}, 503)
    return JSONResponse(
        {
            "status": "ready",
            "load": round(service.registry.gate.load, 2),
            "engines": stack.models,
            "notices": stack.notices,
            "voices": stack.library.described(stack.library.first),
            "default_agent": service.agents.default,
            "needs_token": service.settings.api_key is not None,
        }
    )


def metrics(service: Service) -> Response:
    return Response(service.metrics.render(), media_type="text/plain; version=0.0.4")


def create_app(service: Service) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # some systems say otherwise, and modules fail
    cors = Middleware(
        CORSMiddleware,
        allow_origins=service.settings.allowed_origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["Location"],
    )
    static = StaticFiles(directory=STATIC)
    static.all_directories.append(JS_CLIENT)
    app = Starlette(
        routes=[
            Route("/", unkeyed(page)),
            Route("/health", health),
            Route("/ready", unkeyed(ready)),
            Route("/metrics", unkeyed(metrics)),
            Route("/v1/tokens", mint_token, methods=["POST"]),
            Route("/v1/models", list_models),
            Route("/v1/generate", generate, methods=["POST"]),
            Route("/v1/audio/transcriptions", transcriptions, methods=["POST"]),
            Route("/v1/audio/speech", speech, methods=["POST"]),
            Route("/v1/embeddings", embeddings, methods=["POST"]),
            Route("/v1/voices", list_voices, methods=["GET"]),
            Route("/v1/voices", enrol_voice, methods=["POST"]),
            Route("/v1/voices/mine", own_voices, methods=["GET", "DELETE"]),
            Route("/v1/voices/{voice}", forget_voice, methods=["DELETE"]),
            Route("/v1/voices/{voice}/sample", voice_sample),
            Route("/v1/players/{player:path}/memories", player_memories, methods=["GET", "DELETE"]),
            Route("/v1/calls/{session_id}/state", patch_state, methods=["PATCH"]),
            WebSocketRoute("/v1/talk", talk),
            WebSocketRoute(REALTIME_PATH, realtime),
            Route("/v1/realtime/client_secrets", create_secret, methods=["POST"]),
            Route(calls.PATH, calls.create_call, methods=["POST"]),
            Route(calls.PATH + "/{call_id}/hangup", calls.hang_up, methods=["POST"]),
            Mount("/static", static),
        ],
        middleware=[cors],
    )
    app.state.service = service
    return app
