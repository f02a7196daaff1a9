"""`antiphon fish`, on a made-up checkpoint whose runtime prints its arguments."""

import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

from agent.engines.tts.fish.nvfp4 import FORMAT, POLICY
from tests.support.servers import COMMAND, clean_environment

pytestmark = pytest.mark.slow
ABOUT = {"format": FORMAT, "policy": POLICY, "fresh_load_verification": {"status": "passed"}}


@pytest.fixture
def checkpoint(tmp_path):
    folder = tmp_path / "checkpoint"
    (folder / "runtime").mkdir(parents=True)
    save_file({"w": np.zeros(99)}, folder / "model.safetensors")
    files = {
        "quantization.json": json.dumps(ABOUT),
        "config.json": "{}",
        "codec.pth": "codec",
        "SHA256SUMS": f"{hashlib.sha256(b'codec').hexdigest()}  codec.pth\n",
        "runtime/server.py": "import sys; print(sys.executable, *sys.argv[1:])",
        "install.sh": f"echo >> installs; {sys.executable} -m venv --without-pip .venv",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    return folder


def launch(checkpoint, *arguments, card="NVIDIA GeForce RTX 5090, 12.0"):
    smi = checkpoint.parent / "nvidia-smi"
    smi.write_text(f"#!/bin/sh\necho '{card}'" if card else "#!/bin/sh\nexit 9")
    smi.chmod(0o755)
    environment = clean_environment(
        PATH=f"{smi.parent}:{os.environ['PATH']}", ANTIPHON_TTS__API_KEY="secret"
    )
    command = [COMMAND, "fish", "--checkpoint", checkpoint, "--verify-checksums", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_the_runtime_starts_on_loopback_in_its_own_environment_installed_once(checkpoint):
    for _ in range(2):
        started = launch(checkpoint, "--port", "8099").stdout.splitlines()[-1]
    assert started.startswith(f"{checkpoint}/.venv/bin/python --checkpoint {checkpoint} ")
    assert "--host 127.0.0.1 --port 8099" in started
    assert "--api-key=secret --verify-checksums" in started
    assert (checkpoint / "installs").read_text() == "\n"


@pytest.mark.parametrize("card", ["NVIDIA H100, 9.0", "NVIDIA B200, 10.0", None])
def test_another_gpu_is_pointed_to_the_stock_weights(checkpoint, card):
    result = launch(checkpoint, card=card)
    assert result.returncode == 1 and "fishaudio/s2-pro" in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("codec.pth", "", "codec.pth is missing"),
        ("codec.pth", "version https://git-lfs.github.com/spec/v1", "LFS pointer"),
        ("codec.pth", "changed", "checksum"),
        ("model.safetensors", "half", "cut short"),
        ("model.safetensors.index.json", '{"weight_map": {"w": "two.safetensors"}}', "two.safet"),
        ("quantization.json", json.dumps(ABOUT | {"format": "x"}), "format"),
        ("quantization.json", json.dumps(ABOUT | {"policy": "x"}), "policy"),
        ("quantization.json", json.dumps(ABOUT | {"fresh_load_verification": {}}), "verification"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unfit_checkpoint_runs_none_of_its_code(checkpoint, name, content, cause):
    (checkpoint / name).write_text(content)
    result = launch(checkpoint)
    assert result.returncode == 1 and cause in result.stderr
    assert not (checkpoint / "installs").exists()
