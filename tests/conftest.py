import functools
import os
import shutil
from pathlib import Path

from agent.engines.native import calm_thread_pools

calm_thread_pools()

import hypothesis  # noqa: E402
import numpy as np  # noqa: E402
import pytest  # noqa: E402
from hatchling.builders.wheel import WheelBuilder  # noqa: E402

from agent.audio.pcm import Sound  # noqa: E402
from tests.support.servers import command_server  # noqa: E402

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

FEMALE, MALE = "en_US-ljspeech-medium", "en_US-john-medium"
ROOT = Path(__file__).parents[1]
MODEL_FIXTURES = {"real_server", "recording", "llama_server", "installed"}


def pytest_collection_modifyitems(items):
    for item in items:
        if MODEL_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=4, help="how often the crash test kills")
    parser.addoption(
        "--real-weights",
        metavar="CONFIG",
        type=Path,
        help="run the engine contracts on the engines of this config file (profile gpu by default)",
    )


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_the_shell():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # many tests start a process
        for name in list(os.environ):
            if name.startswith("ANTIPHON_"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder with the wheel's files, built from only what the Dockerfile is given."""
    folder, source = tmp_path_factory.mktemp("installed"), tmp_path_factory.mktemp("context")
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            path = ROOT / line[1:]
            (shutil.copytree if path.is_dir() else shutil.copy)(path, source / line[1:])
    assert (source / "requirements.txt").is_file()
    (wheel,) = WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"])
    shutil.unpack_archive(wheel, folder / "site", "zip")
    return folder / "site"


@pytest.fixture(scope="session")
def server_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def real_server(server_folder, installed):
    """`antiphon serve` from the wheel, with a user's own `agent.py` on its path."""
    folder = server_folder
    for name in ("agent.py", "web.py", "sessions.py"):
        (folder / name).write_text("raise SystemExit('a module of the user was imported')")
    with command_server(
        folder,
        PYTHONPATH=f"{folder}{os.pathsep}{installed}",
        ANTIPHON_MAX_LOAD="0",  # what it admits would depend on the machine
        ANTIPHON_ALLOWED_HOSTS="antiphon.test",
    ) as url:
        yield url


@pytest.fixture(scope="session")
def recording():
    """Speech for a text, the same on every run."""
    from piper import PiperVoice, SynthesisConfig

    from agent.engines.hub import fetch_file

    @functools.cache
    def speaker(voice):
        file = f"en/en_US/{voice.split('-')[1]}/medium/{voice}.onnx"
        paths = [fetch_file("rhasspy/piper-voices", name) for name in (file, f"{file}.json")]
        return PiperVoice.load(*paths)

    @functools.cache
    def record(text, voice=FEMALE):
        steady = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.6)
        chunks = list(speaker(voice).synthesize(text, steady))
        return Sound(np.concatenate([c.audio_float_array for c in chunks]), chunks[0].sample_rate)

    return record
