"""The installed form: its names, and engines from other packages."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import antiphon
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


async def test_the_installed_wheel_serves_a_call_and_the_page_and_logs(real_server, server_folder):
    async with antiphon.connect(real_server, audio_out=None) as call:
        assert (await call.ask("An ale, please.")).actions
    for path in ("", "static/page.js", "static/antiphon.js", "static/worklets.js"):
        assert httpx.get(f"{real_server}/{path}").status_code == 200
    logged = (server_folder / "server.log").read_text()
    assert f'Reply done session_id="{call.ready["session_id"]}"' in logged


def test_a_heroku_style_host_gets_a_database_and_a_portable_build(tmp_path):
    from pip._internal.req.req_file import parse_requirements

    root = Path(__file__).parents[2]
    (file := tmp_path / "requirements.txt").write_text((root / "requirements.txt").read_text())
    subprocess.run([root / "bin/pre_compile"], cwd=tmp_path, check=True)
    wanted = {each.requirement.split("==")[0]: each for each in parse_requirements(str(file), None)}
    assert (
        wanted["llama-cpp-python"].options["config_settings"]["cmake.define.GGML_NATIVE"] == "OFF"
    )
    assert "psycopg" in wanted and json.loads((root / "app.json").read_text())["addons"]
    command = (
        (root / "Procfile").read_text().removeprefix("web:").replace("antiphon serve", "env #")
    )
    printed = subprocess.check_output(command, shell=True, env={"DATABASE_URL": "postgres://x"})
    assert b"ANTIPHON_DATABASE_URL=postgres://x" in printed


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


@pytest.mark.slow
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
