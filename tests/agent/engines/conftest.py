import os
import shutil
from contextlib import asynccontextmanager

import numpy as np
import pytest
import soundfile

from agent.engines.settings import EngineSettings
from tests.conftest import FEMALE, MALE
from tests.support.mock_fish import MockFish
from tests.support.mock_http import KEY
from tests.support.servers import TEST_CHAT_MODEL
from tests.support.tiny_qwen35 import save_qwen35

REFERENCE_TEXT = "This is how I sound on an ordinary day, when I am reading aloud to a friend."
TONE = (0.3 * np.sin(np.arange(16_000 * 12) / 9)).astype(np.float32)


@asynccontextmanager
async def started(role, options):
    settings = options if isinstance(options, EngineSettings) else EngineSettings(**{role: options})
    engine = settings.build(role)
    try:
        await engine.start()
        yield engine
    finally:
        await engine.close()


@pytest.fixture(scope="session")
def llama_server():
    """Options that launch the real `llama-server` on the small model."""
    binary = shutil.which(os.environ.get("LLAMA_SERVER", "llama-server"))
    if not binary:
        assert not os.environ.get("CI"), "CI must install llama-server"
        pytest.skip("llama-server is not on PATH; install llama.cpp or set LLAMA_SERVER")
    return {
        "engine": "llama-server",
        "binary": binary,
        "model": TEST_CHAT_MODEL,
        "slots": 2,
        "context": 2048,
        "temperature": 0,
    }


@pytest.fixture(scope="session")
def qwen35(tmp_path_factory):
    return save_qwen35(tmp_path_factory.mktemp("qwen35"))


@pytest.fixture(scope="session")
def references(tmp_path_factory, recording):
    folder = tmp_path_factory.mktemp("references")
    for name, voice in (("anna", FEMALE), ("bert", MALE)):
        sound = recording(REFERENCE_TEXT, voice)
        soundfile.write(folder / f"{name}.flac", sound.samples, sound.rate)
        (folder / f"{name}.txt").write_text(f"{REFERENCE_TEXT}\r\n", "utf-8-sig")
    return folder


@pytest.fixture
def fish(references):
    with MockFish() as server:
        server.options = fish_options(server, references)
        yield server
        server.may_finish.set()


def fish_options(server, references, **more):
    return {"engine": "fish", "url": server.url, "api_key": KEY, "references": references, **more}
