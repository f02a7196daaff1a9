"""Fetches, checks and starts the NVFP4 checkpoint's own runtime, in its own environment."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import safetensors

from agent.engines import hub
from agent.errors import NamedError

log = logging.getLogger(__name__)

CHECKPOINT = "ajh-code/Fish-Audio-S2-Pro-NVFP4-Balanced"
FORMAT = "fish-s2-pro-project-local-nvfp4-mixed"
POLICY = "w4a16_gate_up_middle30_mxfp8_rest"
REQUIRED = ("quantization.json", "config.json", "codec.pth", "runtime/server.py")
MAX_TEXT_CHARS = 1000  # the runtime's default is no limit
USE_STOCK = "Serve the stock weights, fishaudio/s2-pro, instead: see docs/gpu.md."


def check_gpu(index: int) -> None:
    query = ["nvidia-smi", f"--id={index}", "--query-gpu=name,compute_cap", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        raise _unfit(f"NVIDIA GPU {index} was not found. NVFP4 needs SM120. {USE_STOCK}") from None
    name, _, capability = answer.stdout.strip().rpartition(", ")
    if not capability.startswith("12."):
        raise _unfit(
            f"{name} has compute capability {capability}, and NVFP4 needs SM120 (RTX 50 series). "
            + USE_STOCK
        )


def fetch(checkpoint: str, revision: str | None, cache_dir: Path) -> Path:
    """Into a plain folder, since the runtime finds its files by resolving its own path."""
    into = hub.derived_folder(checkpoint, "fish", cache_dir)
    fetched = into / ".fetched"
    if hub.is_local(checkpoint):
        return Path(checkpoint).expanduser().resolve()
    # Once fetched it is never updated unasked: it holds code that is about to run.
    if not fetched.exists() or revision not in (None, fetched.read_text()):
        fetched.unlink(missing_ok=True)
        hub.fetch_folder(checkpoint, revision, into)
        fetched.write_text(revision or "")
    return into


def check_files(folder: Path, *, checksums: bool) -> None:
    shards = {path.name for path in folder.glob("*.safetensors")}
    if (index := folder / "model.safetensors.index.json").exists():
        shards |= set(_read(index).get("weight_map", {}).values())
    for name in (*REQUIRED, *sorted(shards or ["model.safetensors"])):
        _check_whole(folder / name)
    about = _read(folder / "quantization.json")
    for key, expected in (("format", FORMAT), ("policy", POLICY)):
        if about.get(key) != expected:
            raise _unfit(f"The checkpoint's {key} is {about.get(key)!r}, not {expected!r}.")
    verification = about.get("fresh_load_verification")
    if not isinstance(verification, dict) or verification.get("status") != "passed":
        raise _unfit("The checkpoint has not passed its load verification. Use a release that has.")
    if checksums:
        _check_sums(folder)


def environment(folder: Path) -> Path:
    """The runtime's Python. It pins its own torch and CUDA, so it cannot share ours."""
    python, installed = folder / ".venv/bin/python", folder / ".venv/.installed"
    if installed.exists():
        return python
    if (folder / "install.sh").exists():
        steps = [["bash", "install.sh"]]
    elif (folder / "requirements.txt").exists() and shutil.which("python3.12"):
        install = [str(python), "-m", "pip", "install", "-r", "requirements.txt"]
        steps = [["python3.12", "-m", "venv", ".venv"], install]
    else:
        steps = []
    log.info("Installing the runtime's environment in %s, once", folder)
    ours = {key: value for key, value in os.environ.items() if key != "VIRTUAL_ENV"}
    failed = any(subprocess.run(step, cwd=folder, env=ours).returncode for step in steps)
    if failed or not python.exists():
        raise _unfit(
            f"Could not install the runtime in {python.parents[1]}. It needs Python 3.12 and "
            "CUDA 13. Follow the checkpoint's README, then pass that environment as --python."
        )
    installed.touch()
    return python


def run(
    folder: Path, python: Path, *, port: int, gpu: int, api_key: str | None, checksums: bool
) -> None:
    """Replaces this process with the server."""
    command = [str(python.absolute()), "runtime/server.py", "--checkpoint", str(folder)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cuda:0"]
    command += ["--max-text-length", str(MAX_TEXT_CHARS)]
    command += [f"--api-key={api_key}"] if api_key else []
    command += ["--verify-checksums"] if checksums else []
    # The same numbering as nvidia-smi, so that the card checked is the card used.
    card = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": str(gpu)}
    os.chdir(folder)
    os.execve(command[0], command, os.environ | card)


def _check_whole(path: Path) -> None:
    if not path.is_file() or not path.stat().st_size:
        raise _unfit(f"{path} is missing. Download the checkpoint again.")
    with path.open("rb") as file:
        if file.read(64).startswith(b"version https://git-lfs"):
            raise _unfit(f"{path} is only a Git LFS pointer. Run git lfs pull.")
    if path.suffix == ".safetensors":
        try:
            safetensors.safe_open(path, "numpy")
        except safetensors.SafetensorError:
            raise _unfit(f"{path} is cut short or damaged. Download it again.") from None


def _check_sums(folder: Path) -> None:
    """The runtime checks the weights against its own record as well, when it loads them."""
    if not (loaded := folder / "SHA256SUMS").exists():
        return
    for line in filter(str.strip, loaded.read_text(encoding="utf-8").splitlines()):
        expected, _, name = line.partition(" ")
        path = folder / name.strip().removeprefix("*")
        if not path.is_file():
            raise _unfit(f"{path} is missing. Download the checkpoint again.")
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected.lower():
                raise _unfit(f"{path} does not match its checksum. Download it again.")


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (ValueError, TypeError):
        raise _unfit(f"{path} is not a JSON object. Download the checkpoint again.") from None


def _unfit(message: str) -> NamedError:
    return NamedError("model_unavailable", message)
