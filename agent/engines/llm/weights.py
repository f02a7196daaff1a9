"""Finds the GGUF file for a chat model setting, and decides on the fallback."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from agent.engines import hub
from agent.engines.convert.to_gguf import GGUF_NAME
from agent.errors import NamedError

DEFAULT_CHAT_MODEL = "Qwen/Qwen2.5-1.5B-Instruct-GGUF/qwen2.5-1.5b-instruct-q4_k_m.gguf"
FALLBACK_CHAT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMOLLM_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


@dataclass(frozen=True)
class ChatWeights:
    path: Path
    name: str
    notice: str | None = None


def find_chat_weights(model: str | None, cache_dir: Path) -> ChatWeights:
    """A model that the user names is loaded or refused. Only the default one falls back."""
    if model is None:
        return _default(cache_dir)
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
    elif "smollm2" not in model.lower():
        raise NamedError(
            "model_unavailable", f"Name a file in {model}, in the form owner/name/file.gguf."
        )
    folder = hub.convert_once(model, SMOLLM_FILES, "gguf", cache_dir)
    return ChatWeights(folder / GGUF_NAME, hub.label(model))


def _default(cache_dir: Path) -> ChatWeights:
    repo, name = _repo_and_file(DEFAULT_CHAT_MODEL)
    fell_back_before = hub.derived_folder(FALLBACK_CHAT_MODEL, "gguf", cache_dir).exists()
    if not fell_back_before or hub.cached_file(repo, name) or hub.is_served(repo, name):
        try:
            return find_chat_weights(DEFAULT_CHAT_MODEL, cache_dir)
        except hub.HubRefused:
            pass
    fallback = find_chat_weights(FALLBACK_CHAT_MODEL, cache_dir)
    notice = (
        f"The hub does not serve {repo} here, so the fallback "
        f"{FALLBACK_CHAT_MODEL} is answering. Set llm.model to a GGUF file for better answers."
    )
    return ChatWeights(fallback.path, fallback.name, notice)


def _parts(name: str) -> list[str]:
    """llama.cpp is given the first, and finds the others beside it."""
    if not (split := re.fullmatch(r"(.*)-\d{5}-of-(\d{5})\.gguf", name)):
        return [name]
    return [f"{split[1]}-{n + 1:05}-of-{split[2]}.gguf" for n in range(int(split[2]))] or [name]


def _repo_and_file(model: str) -> tuple[str, str]:
    owner, repo, name = model.split("/", 2)
    return f"{owner}/{repo}", name
