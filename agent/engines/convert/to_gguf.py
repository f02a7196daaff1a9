"""A SmolLM2 or SmolLM3 checkpoint as a quantised GGUF file."""

from __future__ import annotations

import ctypes
import json
import math
import os
from pathlib import Path
from typing import Any

GGUF_NAME = "model.gguf"
# Four bits cost a smaller model much of its quality, and it is fast enough without them.
FOUR_BITS_FROM_PARAMETERS = 1_000_000_000
# llama.cpp's name for the tokenizer, by the kind of network and the size of its vocabulary.
TOKENIZERS = {("llama", 49_152): "smollm", ("smollm3", 128_256): "smaug-bpe"}


def convert(source: Path, folder: Path) -> None:
    config = _read(source / "config.json")
    if (config["model_type"], config.get("vocab_size")) not in TOKENIZERS:
        raise SystemExit("only SmolLM2 and SmolLM3 convert here; use a GGUF file for other models")
    folder.mkdir()
    unquantised = folder / "f16.tmp"
    try:
        parameters = _write_f16(source, config, unquantised)
        _quantise(unquantised, folder / GGUF_NAME, parameters >= FOUR_BITS_FROM_PARAMETERS)
    finally:
        unquantised.unlink(missing_ok=True)


def _quantise(source: Path, target: Path, four_bits: bool) -> None:
    import llama_cpp

    options = llama_cpp.llama_model_quantize_default_params()
    # Q4_K_M is slower on a CPU, and decides no better: see docs/performance.md.
    options.ftype = (
        llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0 if four_bits else llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0
    )
    options.token_embedding_type = options.output_tensor_type = llama_cpp.GGML_TYPE_Q8_0
    if llama_cpp.llama_model_quantize(
        os.fsencode(source), os.fsencode(target), ctypes.pointer(options)
    ):
        raise SystemExit("llama.cpp could not quantise the model; is the disk full?")


def _write_f16(source: Path, config: dict[str, Any], target: Path) -> int:
    """Returns the number of parameters."""
    import gguf

    writer = gguf.GGUFWriter(target, config["model_type"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    add_tokenizer(writer, source, config)
    parameters = _write_tensors(writer, source, config)
    writer.close()
    return parameters


def add_tokenizer(writer: Any, source: Path, config: dict[str, Any]) -> None:
    import gguf

    tokenizer = _read(source / "tokenizer.json")
    added = tokenizer["added_tokens"]
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kinds = {
        token["content"]: gguf.TokenType["CONTROL" if token["special"] else "USER_DEFINED"]
        for token in added
    }
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(TOKENIZERS[config["model_type"], config["vocab_size"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(
        _read(source / "tokenizer_config.json").get("chat_template")
        or (source / "chat_template.jinja").read_text(encoding="utf-8")
    )


def _write_tensors(writer: Any, source: Path, config: dict[str, Any]) -> int:
    """The header first, so that only one tensor is in memory at a time."""
    import gguf
    import ml_dtypes  # noqa: F401  (it teaches numpy bfloat16)
    import numpy as np
    from rich.progress import track
    from safetensors import safe_open

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    shapes, shards = {}, {}
    for shard in sorted(source.glob("model*.safetensors")):
        with safe_open(shard, "numpy") as file:
            for name in file.keys():  # noqa: SIM118
                shapes[name], shards[name] = file.get_slice(name).get_shape(), shard
    types = {name: np.dtype("f4" if len(shape) == 1 else "f2") for name, shape in shapes.items()}
    for name, shape in shapes.items():
        target = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor_info(target, shape, types[name], math.prod(shape) * types[name].itemsize)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for name, shape in track(shapes.items(), "Converting"):
        # Opened for each tensor, or the pages already read would stay mapped.
        with safe_open(shards[name], "numpy") as file:
            weights = file.get_tensor(name).astype(np.float32).astype(types[name])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Transformers rotates a head's two halves; llama.cpp rotates neighbouring pairs.
            weights = weights.reshape(-1, 2, head_size // 2, shape[1]).swapaxes(1, 2).reshape(shape)
        writer.write_tensor_data(weights)
    return sum(map(math.prod, shapes.values()))


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
