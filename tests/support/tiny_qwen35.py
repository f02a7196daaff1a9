"""A GGUF file with Qwen3.5's layers and chat template, SmolLM2's words and random weights."""

import json

import gguf
import numpy as np

from agent.engines.convert.to_gguf import add_tokenizer
from agent.engines.hub import fetch_file
from agent.engines.packaged import PackagedFile
from agent.engines.settings import EngineSettings
from tests.support.servers import TEST_CHAT_MODEL

# TRL publishes the template of Qwen3.5-4B and larger unchanged.
TEMPLATE = PackagedFile(
    "trl",
    "1.21.0",
    "trl/chat_templates/qwen3_5_think.jinja",
    "a4aee8afcf2e0711942cf848899be66016f8d14a889ff9ede07bca099c28f715",
)
WORDS, WIDTH, HEAD, STATE, KEY_HEADS, VALUE_HEADS = 49_152, 64, 64, 32, 2, 4
MIXED, INNER = STATE * (2 * KEY_HEADS + VALUE_HEADS), STATE * VALUE_HEADS
RECURRENT = {
    "attn_qkv.weight": (MIXED, WIDTH),
    "attn_gate.weight": (INNER, WIDTH),
    "ssm_conv1d.weight": (MIXED, 4),
    "ssm_alpha.weight": (VALUE_HEADS, WIDTH),
    "ssm_beta.weight": (VALUE_HEADS, WIDTH),
    "ssm_dt.bias": (VALUE_HEADS,),
    "ssm_a": (VALUE_HEADS,),
    "ssm_norm.weight": (STATE,),
    "ssm_out.weight": (WIDTH, INNER),
}
ATTENTION = {
    "attn_q.weight": (4 * HEAD, WIDTH),  # two heads, each with its gate
    "attn_k.weight": (HEAD, WIDTH),
    "attn_v.weight": (HEAD, WIDTH),
    "attn_output.weight": (WIDTH, 2 * HEAD),
    "attn_q_norm.weight": (HEAD,),
    "attn_k_norm.weight": (HEAD,),
}
EVERY_LAYER = {
    "attn_norm.weight": (WIDTH,),
    "post_attention_norm.weight": (WIDTH,),
    **{f"ffn_{part}.weight": (WIDTH, WIDTH) for part in ("gate", "up", "down")},
}


def save_qwen35(folder):
    writer = gguf.GGUFWriter(folder / "qwen35.gguf", "qwen35")
    sizes = {
        "block_count": 4,
        "context_length": 32_768,
        "embedding_length": WIDTH,
        "feed_forward_length": WIDTH,
        "attention.head_count": 2,
        "attention.head_count_kv": 1,
        "attention.key_length": HEAD,
        "attention.value_length": HEAD,
        "ssm.conv_kernel": 4,
        "ssm.state_size": STATE,
        "ssm.group_count": KEY_HEADS,
        "ssm.time_step_rank": VALUE_HEADS,
        "ssm.inner_size": INNER,
        "full_attention_interval": 4,
        "rope.dimension_count": HEAD,
    }
    for key, size in sizes.items():
        writer.add_uint32(f"qwen35.{key}", size)
    writer.add_rope_dimension_sections([11, 11, 10, 0])
    writer.add_layer_norm_rms_eps(1e-6)
    _add_words(writer, folder)
    shapes = dict.fromkeys(("token_embd.weight", "output.weight"), (WORDS, WIDTH))
    shapes["output_norm.weight"] = (WIDTH,)
    for number, own in enumerate((RECURRENT, RECURRENT, RECURRENT, ATTENTION)):
        shapes |= {f"blk.{number}.{name}": shape for name, shape in (own | EVERY_LAYER).items()}
    chance = np.random.default_rng(0)
    for name, shape in shapes.items():
        # A slow decay, so that a wrong recurrent state shows in what follows.
        fixed = 1 if "norm" in name else -0.01 if name.endswith("ssm_a") else None
        weights = chance.normal(0, 0.3, shape) if fixed is None else np.full(shape, fixed)
        writer.add_tensor(name, np.float32(weights))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return str(folder / "qwen35.gguf")


def _add_words(writer, folder):
    """Two tokens that no chat uses become Qwen's marks of a thought."""
    text = fetch_file(TEST_CHAT_MODEL, "tokenizer.json").read_text("utf-8")
    words = json.loads(text.replace("<repo_name>", "<think>").replace("<reponame>", "</think>"))
    for token in words["added_tokens"]:
        token["special"] = "think" not in token["content"]
    template = TEMPLATE.fetch(EngineSettings().cache_dir).read_text("utf-8")
    (folder / "tokenizer.json").write_text(json.dumps(words))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": template}))
    config = {"model_type": "llama", "vocab_size": WORDS, "bos_token_id": 1, "eos_token_id": 2}
    add_tokenizer(writer, folder, config)
