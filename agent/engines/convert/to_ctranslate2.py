"""A Transformers checkpoint as an int8 CTranslate2 folder. Whisper and BERT need no torch."""

from __future__ import annotations

import importlib.util
import json
import shutil
from pathlib import Path
from types import SimpleNamespace
from typing import Any

KEPT = ("tokenizer.json", "preprocessor_config.json")
LOADERS = {"whisper": "WhisperLoader", "bert": "BertLoader"}


def convert(source: Path, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    config, kept = _settings(source / "config.json"), [n for n in KEPT if (source / n).exists()]
    has_files = (source / "model.safetensors").exists() and KEPT[0] in kept
    if config.model_type in LOADERS and has_files:
        spec = _spec(source, config)
        spec.validate()
        spec.optimize(quantization="int8")
        folder.mkdir()
        spec.save(str(folder))
    elif importlib.util.find_spec("transformers"):
        TransformersConverter(str(source)).convert(str(folder), quantization="int8")
    else:
        raise SystemExit("this kind of checkpoint needs torch. Add it: make setup EXTRAS=gpu")
    for name in kept:
        shutil.copyfile(source / name, folder / name)


def _spec(source: Path, config: SimpleNamespace) -> Any:
    """CTranslate2's loaders only read a model's attributes, so arrays can stand in for it."""
    import ml_dtypes  # noqa: F401  (it teaches numpy bfloat16)
    from ctranslate2.converters import transformers as loaders
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    tensors = load_file(source / "model.safetensors")
    model = _modules({k.removeprefix("bert."): v.astype("float32") for k, v in tensors.items()})
    model.config, model.name_or_path = config, ""
    if config.model_type == "whisper":
        model.proj_out = model.model.decoder.embed_tokens
        if (source / "generation_config.json").exists():
            model.generation_config = _settings(source / "generation_config.json")
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    vocabulary = tokenizer.get_vocab()
    unknown = "[UNK]" if "[UNK]" in vocabulary else "<unk>"
    loader = getattr(loaders, LOADERS[config.model_type])()
    loader.set_linear = _set_linear
    return loader(model, SimpleNamespace(get_vocab=lambda: vocabulary, unk_token=unknown))


def _set_linear(spec: Any, module: SimpleNamespace) -> None:
    for name, array in vars(module).items():
        setattr(spec, name, array)


def _modules(tensors: dict[str, Any]) -> Any:
    """`layers.0.weight` as `.layers[0].weight`."""
    if "" in tensors:
        return tensors[""]
    groups: dict[str, dict[str, Any]] = {}
    for name, tensor in tensors.items():
        first, _, rest = name.partition(".")
        groups.setdefault(first, {})[rest] = tensor
    if "0" in groups:
        return [_modules(groups[str(number)]) for number in range(len(groups))]
    return SimpleNamespace(**{name: _modules(group) for name, group in groups.items()})


def _settings(path: Path) -> SimpleNamespace:
    return SimpleNamespace(**json.loads(path.read_text(encoding="utf-8")))
