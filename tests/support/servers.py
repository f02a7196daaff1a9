"""Servers on loopback: the real command in a process, or the app in this one."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from web.server import Server
from web.service import Service
from web.settings import load_settings

COMMAND = str(Path(sys.executable).with_name("antiphon"))
TEST_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def clean_environment(**extra):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ANTIPHON_")}
    return inherited | {"ANTIPHON_LLM__MODEL": TEST_CHAT_MODEL} | extra


@contextmanager
def command_server(folder, *arguments, **environment):
    """Yields the URL. Fails if the server logs a traceback or does not stop cleanly."""
    log = folder / "server.log"
    with log.open("w") as errors:
        process = subprocess.Popen(
            [COMMAND, "serve", "--port", "0", "--data-dir", folder / "data", *arguments],
            cwd=folder,
            env=clean_environment(**environment),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )
    with process:
        try:
            announcement = process.stdout.readline()
            assert "ready at" in announcement, log.read_text()
            yield announcement.split()[-1]
        finally:
            process.terminate()
            status = process.wait(30)
    assert status == 0 and "Traceback" not in log.read_text(), log.read_text()


@asynccontextmanager
async def app_server(stack, **settings):
    scratch = tempfile.TemporaryDirectory()
    service = Service(load_settings(**{"port": 0, "data_dir": scratch.name} | settings))
    if stack:
        await service.start(stack)
    server = Server(service)
    serving = asyncio.create_task(server.serve([server.listener]))
    server.service = service
    server.talk_url = server.url.replace("http", "ws") + "/v1/talk"
    try:
        yield server
    finally:
        server.should_exit = True
        await serving
        await service.close()
        scratch.cleanup()


@contextmanager
def fake_process(folder, **settings):
    """The service on fake engines in a process of its own, with `url` set. See `fake_server`."""
    log = folder / f"server-{uuid.uuid4().hex}.log"
    given = json.dumps({"port": 0, "data_dir": str(folder)} | settings)
    with log.open("w") as errors:
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.fake_server", given],
            env=clean_environment(),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )
    with process:
        try:
            process.url, process.log = process.stdout.readline().strip(), log
            assert process.url, log.read_text()
            process.talk_url = process.url.replace("http", "ws") + "/v1/talk"
            yield process
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()[-3000:]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def eventually(holds):
    async with asyncio.timeout(20):
        while not holds():
            await asyncio.sleep(0.01)
