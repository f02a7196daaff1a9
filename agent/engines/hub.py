"""Model files from the Hugging Face hub or a folder. What is on disk is used without asking."""

from __future__ import annotations

import logging
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import huggingface_hub
from filelock import FileLock
from huggingface_hub.errors import HfHubHTTPError

from agent.errors import NamedError

log = logging.getLogger(__name__)

REFUSALS = (401, 403, 404)


class HubRefused(NamedError):
    """The hub answered, and will not serve the file."""


def is_local(model: str) -> bool:
    """Whether a model setting names something on disk rather than on the hub."""
    path = Path(model).expanduser()
    if path.exists():
        return True
    if model.startswith(("/", ".", "~")) or "/" not in model:
        raise NamedError(
            "model_unavailable", f"{model} is neither a path that exists nor a hub id (owner/name)."
        )
    return False


def label(model: str) -> str:
    """A model's name for clients, who should not learn the server's paths."""
    path = Path(model).expanduser()
    return path.resolve().name if path.exists() else model


def cached_file(repo: str, name: str) -> Path | None:
    found = huggingface_hub.try_to_load_from_cache(repo, name)
    return Path(found) if isinstance(found, str) else None


def fetch_file(repo: str, name: str, into: Path | None = None) -> Path:
    """The hub's client shows progress, and names a file only once it is whole."""
    if into is None and (cached := cached_file(repo, name)):
        return cached
    log.info("Downloading %s from %s", name, repo)
    with _explained(f"{repo}/{name}"):
        return Path(huggingface_hub.hf_hub_download(repo, name, local_dir=into))


def fetch_folder(model: str, revision: str | None = None, into: Path | None = None) -> Path:
    """A whole repository, or the folder that the setting names. Offline, the cached one."""
    if is_local(model):
        return Path(model).expanduser()
    with _explained(model):
        return Path(huggingface_hub.snapshot_download(model, revision=revision, local_dir=into))


@contextmanager
def _explained(wanted: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if status := _refusal(error):
            raise HubRefused(
                "model_unavailable",
                f"The hub refused {wanted} (HTTP {status}). Check the name, set HF_TOKEN "
                "if it is gated, or name a folder as the model.",
            ) from error
        raise NamedError(
            "model_unavailable",
            f"Could not download {wanted} ({type(error).__name__}). Check the network and "
            "free disk space, or name a folder as the model.",
        ) from error


def _refusal(error: BaseException | None) -> int | None:
    while error is not None:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in REFUSALS:
            return error.response.status_code
        error = error.__cause__
    return None


Format = Literal["ctranslate2", "gguf"]
FOLDERS = {"gguf": "gguf-2"}  # `gguf` may hold a large model at 8 bits


def derived_folder(model: str, target: str, cache_dir: Path) -> Path:
    source = str(Path(model).expanduser().resolve()) if is_local(model) else model
    return cache_dir / FOLDERS.get(target, target) / re.sub(r"[^\w.-]+", "--", source).strip("-")


def convert_once(model: str, files: Sequence[str], target: Format, cache_dir: Path) -> Path:
    """A folder with the publisher's checkpoint in another format."""
    folder = derived_folder(model, target, cache_dir)
    # A chat checkpoint is several times the size of its result, so it stays out of the hub's cache.
    downloads = Path(f"{folder}.download") if target == "gguf" else None

    def convert(partial: Path) -> None:
        if is_local(model):
            source = Path(model).expanduser()
        else:
            source = [fetch_file(model, name, downloads) for name in files][-1].parent
        log.info("Converting %s to %s, once", model, target)
        _convert(target, source, partial)
        if downloads:
            _remove(downloads)

    return made_once(folder, convert)


def made_once(path: Path, make: Callable[[Path], object]) -> Path:
    """`make` creates the file or folder under another name, so that it appears only when whole."""
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if path.exists():
            return path
        partial = Path(f"{path}.partial")
        _remove(partial)  # left by a process that was killed
        try:
            make(partial)
            partial.rename(path)
        finally:
            _remove(partial)
    return path


def _remove(path: Path) -> None:
    if path.is_file():
        path.unlink()
    else:
        shutil.rmtree(path, ignore_errors=True)


def _convert(target: Format, source: Path, destination: Path) -> None:
    # Its own process gives the memory back afterwards. -P keeps the user's modules off its path.
    module = f"{__package__}.convert"
    command = [sys.executable, "-P", "-m", module, target, str(source), str(destination)]
    result = subprocess.run(command, stdout=sys.__stderr__, stderr=subprocess.PIPE, text=True)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}"
        raise NamedError("model_unavailable", f"Could not convert {source} to {target}: {cause}")
