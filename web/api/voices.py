"""`/v1/voices`: list, enrol and forget."""

from __future__ import annotations

import asyncio
from dataclasses import asdict

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.errors import NamedError
from agent.replies.stack import Stack
from agent.runtime.scheduler import Ticket
from agent.voices.enrolment import Name, recordings_of
from sessions.persistence.db.voices import Person
from web.api.endpoint import Endpoint, validated
from web.api.forms import form_of, sounds_in
from web.service import Service

MAX_SECONDS = 300  # of all the files together


class _Enrolment(BaseModel):
    name: Name
    consent: bool = False


def _described(person: Person) -> dict[str, object]:
    return asdict(person) | {"voice": person.id, "kind": "enrolled"}


async def _list(request: Request, stack: Stack, ticket: Ticket) -> Response:
    people = Service.of(request).people
    await people.refresh()
    library = [
        {"id": voice.id, "name": voice.id, "kind": "library", "language": voice.language}
        for voice in stack.library.voices.values()
    ]
    data = [*library, *map(_described, people.directory.people.values())]
    return await asyncio.to_thread(JSONResponse, {"object": "list", "data": data})


async def _enrol(request: Request, stack: Stack, ticket: Ticket) -> Response:
    async with form_of(request) as (form, fields):
        asked = validated(_Enrolment, fields)
        if not asked.consent:
            raise NamedError("consent_required", "Send consent=true once the speaker has agreed.")
        sounds = await sounds_in(form, "audio", MAX_SECONDS)
    recordings = await recordings_of([sound.samples for sound in sounds], stack, ticket)
    person = await Service.of(request).people.enrol(asked.name, recordings, ticket)
    return JSONResponse(_described(person))


async def _forget(request: Request, stack: Stack, ticket: Ticket) -> Response:
    voice = request.path_params["voice"]
    await Service.of(request).people.forget(voice)
    return JSONResponse({"id": voice, "deleted": True})


list_voices = Endpoint(_list, "server", max_bytes=0, grant="voices")
enrol_voice = Endpoint(_enrol, "speaker embedder", max_bytes=None, grant="enroll")
forget_voice = Endpoint(
    _forget, "server", max_bytes=0, statuses={"unknown_voice": 404}, grant="voices"
)
