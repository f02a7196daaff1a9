"""What each release wrote still opens. The files are those releases' own output."""

import json
import sqlite3
from contextlib import closing

import httpx
import pytest

from sessions.persistence.db.database import FILE_NAME
from sessions.persistence.export import Importer
from tests.sessions.persistence.test_resume import FIXTURES, wire
from tests.support.fakes import fake_stack
from tests.support.servers import app_server

KINDS = ["caller", "character", "event", "caller", "call", "character"]


@pytest.mark.parametrize("release", ["a948255", "0a0882b", "98e09d2"])
async def test_its_voices_calls_memories_and_save_files_open_whole(release, tmp_path):
    old = json.loads((FIXTURES / release / "call.json").read_text())
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.executescript((FIXTURES / release / "database.sql").read_text("utf-8"))
        database.execute("UPDATE calls SET expires_at = 1e12")
    async with (
        app_server(await fake_stack(), data_dir=tmp_path) as server,
        httpx.AsyncClient(base_url=f"{server.url}/v1") as http,
    ):
        assert (await http.get("/voices")).json()["data"][-1]["name"] == "Zoë"
        assert ("Pip" in (await http.get("/players/ada/memories")).text) == (release != "a948255")
        assert await server.service.backend._store.stored_state(old["session_id"]) == {"gold": 7}
        async with wire(server, resume={"token": old["resume_token"], "seq": 0}) as call:
            assert (await call.until("action"))["args"] == {"item": "ale"}
            await call.send("session.export")
            resumed = (await call.until("session.exported"))["data"]
    for save in (old["save"], resumed):
        statuses = [each.stands for each in Importer().feed(save).records]
        assert release == "a948255" or statuses == [release == "98e09d2"]  # the other's failed
        history = Importer().feed(save).characters[0].history
        assert (history[0].text, history[2].description) == (
            "My dog is called Pip.",
            "A bell rings.",
        )
        assert [entry.kind for entry in history][:-1] == KINDS
        assert "The barrel is dry." in history[-1].text
