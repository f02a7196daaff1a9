"""The installed form: its names, and engines from other packages."""

import json
import os
import subprocess
import sys

import pytest

from agent.errors import NamedError
from tests.support.servers import clean_environment
from web.settings import load_settings

PLUG_IN = """
import numpy as np
from antiphon import EngineOptions, Sound, Synthesizer, Voice


class Beep(Synthesizer):
    class Options(EngineOptions):
        seconds: tuple[float, ...] = (1,)

    model = "beep"
    voices = (Voice("sine", "en"),)

    def __init__(self, options, cache_dir):
        self.sound = Sound(np.zeros(int(8000 * sum(options.seconds)), np.float32), 8000)

    async def start(self): ...

    async def close(self): ...

    async def speak(self, text, voice, ticket, mood=None):
        yield self.sound

    async def sample(self, voice):
        return self.sound
"""
DOCTOR = """
import asyncio, json, agent
from antiphon.agent.engines.doctor import Examination
from antiphon.web.settings import load_settings

finding = asyncio.run(anext(Examination(load_settings()).findings()))
print(json.dumps([agent.OWNER, finding.ok, finding.model, finding.outcome]))
"""


@pytest.fixture
def plug_in(tmp_path):
    """As pip leaves a package."""
    (tmp_path / "beep_engine.py").write_text(PLUG_IN)
    (info := tmp_path / "beep_engine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: beep-engine\nVersion: 1\n")
    entries = "[antiphon.engines]\nbeep = beep_engine:Beep\nbroken = beep_engine:Missing\n"
    (info / "entry_points.txt").write_text(entries)
    return tmp_path


def test_the_wheel_has_one_top_level_package(installed):
    assert [path.name for path in installed.iterdir() if not path.suffix] == ["antiphon"]
    assert (installed / "antiphon/web/static/index.html").is_file()


def test_an_installed_plug_in_speaks_beside_a_users_own_agent_module(installed, plug_in):
    (plug_in / "agent.py").write_text("OWNER = 'the user'")
    environment = clean_environment(
        PYTHONPATH=f"{plug_in}{os.pathsep}{installed}",
        ANTIPHON_TTS__ENGINE="beep",
        ANTIPHON_TTS__SECONDS="[2, 0.5]",
    )
    printed = subprocess.check_output([sys.executable, "-c", DOCTOR], cwd=plug_in, env=environment)
    assert json.loads(printed) == ["the user", True, "beep", "2.5 s of speech; 1 voices."]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (
            {"asr": {"engine": "beep"}},
            "asr: 'beep' is no asr engine. Use one of openai, qwen3-asr, whisper",
        ),
        ({"llm": {"engine": "weights"}}, "Use one of llama-cpp, llama-server,"),
        ({"tts": {"engine": "none"}}, "no tts engine"),
        ({"tts": {"engine": "broken"}}, "beep_engine:Missing does not load"),
        ({"tts": {"engine": "beep", "pitch": 3}}, "tts.pitch: unknown field"),
    ],
)
def test_a_wrong_engine_or_option_is_named(plug_in, monkeypatch, given, cause):
    monkeypatch.syspath_prepend(plug_in)
    with pytest.raises(NamedError, match=cause):
        load_settings(**given)


WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "librosa", "matplotlib"]))
from antiphon.cli.app import main
main()
"""


def test_the_cpu_profile_needs_no_extra_and_what_does_names_it(tmp_path):
    def run(*arguments, **settings):
        command = [sys.executable, "-c", WITHOUT_EXTRAS, *arguments]
        done = subprocess.run(
            command, env=clean_environment(**settings), capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    status, printed = run("doctor")
    assert status == 0, printed
    assert "make setup EXTRAS=plot" in run("load", "--plot", tmp_path / "plot.png")[1]
