"""`/v1/voices`: list, hear, enrol and forget."""

from __future__ import annotations

import asyncio
from dataclasses import asdict

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import Sound
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from agent.voices.enrolment import Name, recordings_of
from sessions.permissions import Permissions
from sessions.persistence.db.voices import Person
from sessions.protocol.commands import Player
from web.api.endpoint import Endpoint, validated
from web.api.forms import form_of, sounds_in
from web.auth import credential_of
from web.service import Service

MAX_SECONDS = 300  # of all the files together
SAMPLE_S = 5


class _Enrolment(BaseModel):
    name: Name
    consent: bool = False
    player: Player | None = None


class _Mine(BaseModel):
    player: Player | None = None
    memories: bool = False
    id: str | None = None  # only this one


def _described(person: Person) -> dict[str, object]:
    shown = {key: value for key, value in asdict(person).items() if key != "owner"}
    return shown | {"kind": "enrolled"}


def _permissions(request: Request) -> Permissions:
    return Service.of(request).access.permissions(credential_of(request))


async def _list(request: Request, stack: Stack, ticket: Ticket) -> Response:
    people = Service.of(request).people
    await people.refresh()
    library = [voice | {"kind": "library"} for voice in stack.library.described()]
    data = [*library, *map(_described, people.directory.people.values())]
    return await asyncio.to_thread(JSONResponse, {"object": "list", "data": data})


async def _sample(request: Request, stack: Stack, ticket: Ticket) -> Response:
    stack.library.check(voice := request.path_params["voice"])
    sound = await stack.tts.sample(voice)
    opening = Sound(sound.samples[: SAMPLE_S * sound.rate], sound.rate)
    return Response(await asyncio.to_thread(wav_bytes, opening), media_type="audio/wav")


async def _enrol(request: Request, stack: Stack, ticket: Ticket) -> Response:
    async with form_of(request) as (form, fields):
        asked = validated(_Enrolment, fields)
        if not asked.consent:
            raise NamedError("consent_required", "Send consent=true once the speaker has agreed.")
        sounds = await sounds_in(form, "audio", MAX_SECONDS)
    recordings = await recordings_of([sound.samples for sound in sounds], stack, ticket)
    owner = _permissions(request).owner(asked.player)
    person = await Service.of(request).people.enrol(asked.name, recordings, ticket, owner)
    return JSONResponse(_described(person))


async def _forget(request: Request, stack: Stack, ticket: Ticket) -> Response:
    voice, people = request.path_params["voice"], Service.of(request).people
    permissions = _permissions(request)
    if voice not in [each.id for each in await people.owned_by(permissions.owner(None))]:
        permissions.check("voices")
    await people.forget(voice)
    return JSONResponse({"id": voice, "deleted": True})


async def _mine(request: Request, stack: Stack, ticket: Ticket) -> Response:
    service, asked = Service.of(request), validated(_Mine, dict(request.query_params))
    permissions = _permissions(request)
    if permissions.player:  # with none, no other token could ever delete what this one stored
        permissions.check_fresh()
    owned = await service.people.owned_by(permissions.owner(asked.player))
    owned = [each for each in owned if asked.id in (None, each.id)]
    if request.method != "DELETE":
        listed = {"object": "list", "data": list(map(_described, owned))}
        return JSONResponse(listed, headers={"Cache-Control": "no-store"})
    await service.people.forget(*(ids := [each.id for each in owned]))
    player = permissions.player if permissions.token_id else asked.player
    count = await service.memories.erase(player) if asked.memories and player else 0
    return JSONResponse({"voices": ids, "memories": count, "deleted": True})


list_voices = Endpoint(_list, "server", max_bytes=0, grant="voices")
voice_sample = Endpoint(
    _sample, "synthesiser", max_bytes=0, statuses={"unknown_voice": 404}, grant="any"
)
enrol_voice = Endpoint(_enrol, "speaker embedder", max_bytes=None, grant="enroll")
forget_voice = Endpoint(
    _forget, "server", max_bytes=0, statuses={"unknown_voice": 404}, grant="any"
)
own_voices = Endpoint(_mine, "server", max_bytes=0, grant="own")
