"""Two replicas behind real nginx, with the shipped config, on real PostgreSQL."""

import asyncio
import glob
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import antiphon
from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import RATE, Sound
from agent.conversation.history import ActionCall, CallerTurn
from sessions.persistence.db import tables
from sessions.persistence.db.database import Database
from sessions.persistence.export import Importer
from tests.sessions.persistence.test_resume import wire
from tests.sessions.speakers.test_voices import ADA, recorded
from tests.support.fakes import speech
from tests.support.line import PLAIN, SHOP
from tests.support.servers import eventually, fake_process, free_port

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
INITDB = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
pytestmark = [
    pytest.mark.skipif(not (NGINX and INITDB), reason="needs nginx and PostgreSQL"),
    pytest.mark.slow,
]
KEY = "a-key-that-the-replicas-share"
CALLERS, TURNS = 20, 5


@pytest.fixture(scope="module")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        who = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if who:
            shutil.chown(folder, "nobody")

        def run(program, *arguments):
            command = [Path(INITDB).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **who)

        port = free_port()
        run("initdb", "--username=antiphon", "--auth=trust", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        yield f"postgresql://antiphon@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def nginx(folder, replicas):
    config, port = (Path(__file__).parents[3] / "deploy/nginx.conf").read_text(), free_port()
    for number, replica in enumerate(replicas, 1):
        config = config.replace(
            f"antiphon-{number}:8000 resolve", replica.url.removeprefix("http://")
        )
    config = config.replace("resolver 127.0.0.11 valid=5s;", "")  # there are no names left
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    config = config.replace("listen 8080;", f"listen 127.0.0.1:{port};")
    (folder / "nginx.conf").write_text(config.replace("http {", f"http {{ {scratch}"))
    options = f"daemon off; master_process off; pid {folder / 'nginx.pid'};"
    command = [NGINX, "-e", folder / "nginx.log", "-c", folder / "nginx.conf", "-g", options]
    with subprocess.Popen(command) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            with httpx.Client(transport=httpx.HTTPTransport(retries=6)) as http:
                assert http.get(f"{url}/metrics").status_code == 404
            yield url
        finally:
            process.terminate()


@pytest.fixture
def replicas(postgres, tmp_path):
    with ExitStack() as stack:
        settings = {"database_url": postgres, "api_key": KEY}
        yield [stack.enter_context(fake_process(tmp_path, **settings)) for _ in range(2)]


async def test_every_call_survives_the_kill_of_a_replica(replicas, tmp_path):
    finished = []

    async def caller(url, number):
        start = {"agent": SHOP, "token": KEY, "turn_detection": "manual"}
        async with antiphon.connect(url, **start) as call:
            session, actions = call.ready["session_id"], []
            await asyncio.sleep(number * 0.05)  # so that the kill finds them in every phase
            for turn in range(TURNS):
                spoken = turn % 2
                reply = await (call.say(speech("one ale")) if spoken else call.ask(f"ale {turn}"))
                actions += [action["id"] for action in reply.actions]
                await call.send("action.result", id=actions[-1], patch={"sold": turn + 1})
                finished.append(number)
            await call.send("session.export")
            while (event := await anext(call))["type"] != "session.exported":
                assert event["type"] != "action"
            assert call.ready["session_id"] == session
            assert len(actions) == len(set(actions)) == TURNS
            history = Importer().feed(event["data"]).characters[0].history
            said = [entry.text for entry in history if isinstance(entry, CallerTurn)]
            assert said == ["ale 0", "one ale", "ale 2", "one ale", "ale 4"]
            sent = [entry.action.name for entry in history if isinstance(entry, ActionCall)]
            assert sent == ["sell"] * TURNS
            return call.ready["resumed"]

    with nginx(tmp_path, replicas) as url:
        calls = asyncio.gather(*(caller(url, number) for number in range(CALLERS)))
        await eventually(lambda: len(finished) >= CALLERS * 1.5 or calls.done())
        replicas[0].kill()
        assert sum(await calls) == CALLERS // 2


async def test_a_call_resumed_elsewhere_can_send_nothing_more_from_its_old_replica(replicas):
    async with (
        wire(replicas[0], agent=SHOP, token=KEY) as old,
        wire(replicas[1], resume=old.resume(), token=KEY) as new,
    ):
        await old.send("text", text="ale")
        assert (await old.until("error"))["code"] == "superseded"
        assert new.ready["resumed"] and len(old.events) == 2


async def test_voices_tokens_and_a_backends_patches_are_shared(replicas, postgres):
    one, other = (f"{replica.url}/v1" for replica in replicas)
    key = {"Authorization": f"Bearer {KEY}"}
    token = httpx.post(f"{one}/tokens", json={"grants": ["voices"]}, headers=key).json()["token"]
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}) as http:
        files = {"audio": wav_bytes(Sound(recorded(ADA)[0].samples, RATE))}
        voice = http.post(f"{other}/voices", data={"name": "Zoë", "consent": "true"}, files=files)
        assert http.get(f"{one}/voices").json()["data"][-1]["name"] == "Zoë"
        assert http.delete(f"{one}/voices/{voice.json()['id']}").status_code == 200
        assert "Zoë" not in http.get(f"{other}/voices").text
    async with wire(replicas[0], agent=SHOP, token=KEY) as call:
        path = f"{other}/calls/{call.ready['session_id']}/state"
        assert httpx.patch(path, json={"a": 1}, headers=key).json()["applied"]
        assert (await call.until("state.patched"))["patch"] == {"a": 1}
    with closing(Database(postgres, Path())) as database, database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


async def test_memories_are_shared(replicas):
    start = {"agent": PLAIN | {"memory": True}, "token": KEY, "player": 7, "trace": True}
    path, key = "/v1/players/7/memories", {"Authorization": f"Bearer {KEY}"}
    async with antiphon.connect(replicas[0].url, audio_out=None, **start) as call:
        for _ in range(2):
            await call.ask("My dog is Pip\0.")
    assert len(httpx.get(replicas[0].url + path, headers=key).json()["data"]) == 1
    async with antiphon.connect(replicas[1].url, audio_out=None, **start) as call:
        assert "Pip" in (await call.ask("Who is my dog?")).trace["memories"][0]["text"]
        httpx.delete(replicas[0].url + path, headers=key)
        assert not (await call.ask("Who is my dog?")).trace["memories"]
