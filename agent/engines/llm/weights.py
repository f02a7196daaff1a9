"""Finds the GGUF file for a chat model setting."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from agent.engines import hub
from agent.engines.convert.to_gguf import GGUF_NAME
from agent.errors import NamedError

# The families that convert here, with their weights. Not every hub lists a repository's files.
CHECKPOINTS = {
    "smollm2": ("model.safetensors",),
    "smollm3": (
        "chat_template.jinja",
        "model-00001-of-00002.safetensors",
        "model-00002-of-00002.safetensors",
    ),
}
SETTINGS_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


@dataclass(frozen=True)
class ChatWeights:
    path: Path
    name: str


def find_chat_weights(model: str, cache_dir: Path) -> ChatWeights:
    """The model that is named is loaded or refused: no other takes its place."""
    checkpoint = next((files for name, files in CHECKPOINTS.items() if name in model.lower()), ())
    if hub.is_local(model):
        path = Path(model).expanduser()
        files = (
            [path]
            if path.is_file()
            else sorted({path / _parts(each.name)[0] for each in path.glob("*.gguf")})
        )
        if len(files) == 1:
            return ChatWeights(files[0], files[0].name)
        if files:
            raise NamedError("model_unavailable", f"{model} holds several GGUF files. Name one.")
    elif model.endswith(".gguf") and model.count("/") >= 2:
        repo, name = _repo_and_file(model)
        first, *_ = [hub.fetch_file(repo, part) for part in _parts(name)]
        return ChatWeights(first, model)
    elif not checkpoint:
        raise NamedError(
            "model_unavailable", f"Name a file in {model}, in the form owner/name/file.gguf."
        )
    folder = hub.convert_once(model, (*SETTINGS_FILES, *checkpoint), "gguf", cache_dir)
    return ChatWeights(folder / GGUF_NAME, hub.label(model))


def _parts(name: str) -> list[str]:
    """llama.cpp is given the first, and finds the others beside it."""
    if not (split := re.fullmatch(r"(.*)-\d{5}-of-(\d{5})\.gguf", name)):
        return [name]
    return [f"{split[1]}-{n + 1:05}-of-{split[2]}.gguf" for n in range(int(split[2]))] or [name]


def _repo_and_file(model: str) -> tuple[str, str]:
    owner, repo, name = model.split("/", 2)
    return f"{owner}/{repo}", name
