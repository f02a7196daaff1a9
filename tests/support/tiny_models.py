"""Checkpoints of Transformers' real Qwen3-ASR and VibeVoice classes, tiny and random."""

import json

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from tests.support.mock_qwen import SPECIAL

EMBED_CODE = """
import torch
from transformers import PreTrainedModel, VibeVoiceAcousticTokenizerEncoderConfig
from transformers import VibeVoiceAcousticTokenizerEncoderModel
from transformers.modeling_outputs import BaseModelOutputWithPooling


class EmbedConfig(VibeVoiceAcousticTokenizerEncoderConfig):
    model_type = "vibevoice_embed"


class EmbedModel(VibeVoiceAcousticTokenizerEncoderModel):
    config_class = EmbedConfig

    def forward(self, wave):
        return BaseModelOutputWithPooling(pooler_output=super().forward(wave).latents.mean(1))
"""
VIBEVOICE = {"hidden_size": 12, "num_filters": 2, "depths": [1] * 7, "initializer_range": 0.3}


def save_qwen(folder, aligner=False):
    torch.manual_seed(0)
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({char: n for n, char in enumerate(alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(SPECIAL)
    backend.add_tokens(["<asr_text>", "<timestamp>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        eos_token="<|im_end|>",
        pad_token="<|im_end|>",
        extra_special_tokens={
            "audio_token": "<|audio_pad|>",
            "audio_bos_token": "<|audio_start|>",
            "audio_eos_token": "<|audio_end|>",
        },
    )
    config = transformers.Qwen3ASRConfig(
        audio_config={
            "model_type": "qwen3_asr_encoder",
            "encoder_layers": 1,
            "encoder_attention_heads": 2,
            "encoder_ffn_dim": 16,
            "d_model": 16,
            "output_dim": 16,
            "downsample_hidden_size": 4,
        },
        text_config={
            "model_type": "qwen3",
            "vocab_size": len(tokenizer),
            "hidden_size": 16,
            "intermediate_size": 16,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "head_dim": 8,
            "initializer_range": 1.0,
        },
        audio_token_id=backend.token_to_id("<|audio_pad|>"),
        timestamp_token_id=backend.token_to_id("<timestamp>"),
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.eos_token_id,
        num_labels=40,
    )
    kind = "Qwen3ASRForTokenClassification" if aligner else "Qwen3ASRForConditionalGeneration"
    getattr(transformers, kind)(config).save_pretrained(folder)
    extractor = transformers.Qwen3ASRFeatureExtractor()
    transformers.Qwen3ASRProcessor(extractor, tokenizer).save_pretrained(folder)
    return str(folder)


def save_vibevoice(folder):
    torch.manual_seed(0)
    config = transformers.VibeVoiceAcousticTokenizerConfig(**VIBEVOICE)
    transformers.VibeVoiceAcousticTokenizerModel(config).save_pretrained(folder)
    transformers.VibeVoiceAcousticTokenizerFeatureExtractor().save_pretrained(folder)
    return str(folder)


def save_vibevoice_with_code(folder):
    """Laid out as VibeVoice-Embed is: its own model class, which pools the encoder's output."""
    torch.manual_seed(0)
    config = transformers.VibeVoiceAcousticTokenizerEncoderConfig(**VIBEVOICE)
    transformers.VibeVoiceAcousticTokenizerEncoderModel(config).save_pretrained(folder)
    (folder / "embed.py").write_text(EMBED_CODE)
    settings = json.loads((folder / "config.json").read_text()) | {
        "model_type": "vibevoice_embed",
        "sampling_rate": 22_050,
        "auto_map": {"AutoConfig": "embed.EmbedConfig", "AutoModel": "embed.EmbedModel"},
    }
    (folder / "config.json").write_text(json.dumps(settings))
    return str(folder)
