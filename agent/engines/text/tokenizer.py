"""A sentence encoder's `tokenizer.json`, as a function from texts to their tokens."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable
from pathlib import Path

from agent.engines.hub import made_once

Tokenize = Callable[[list[str]], list[list[int]]]

START, END, UNKNOWN = 0, 2, 3  # of XLM-R's vocabulary
XLM_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]


def load_tokenizer(folder: Path, max_tokens: int) -> Tokenize:
    """SentencePiece holds XLM-R's 250,000 pieces in a fifth of the memory of `tokenizers`."""
    source = folder / "tokenizer.json"
    pieces = made_once(folder / "pieces.model", lambda to: to.write_bytes(_as_pieces(source)))
    if pieces.stat().st_size:
        from sentencepiece import SentencePieceProcessor

        model = SentencePieceProcessor(str(pieces))
        return lambda texts: [[START, *model.encode(t)[: max_tokens - 2], END] for t in texts]
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(source))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return lambda texts: [encoding.ids for encoding in tokenizer.encode_batch(texts)]


def _as_pieces(source: Path) -> bytes:
    """Empty for any other kind of tokenizer."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    described = json.loads(source.read_text(encoding="utf-8"))
    model, charmap = described["model"], (described["normalizer"] or {}).get("precompiled_charsmap")
    if not charmap or [piece for piece, _ in model["vocab"][:4]] != XLM_SPECIALS:
        return b""
    proto, kinds = ModelProto(), ModelProto.SentencePiece
    proto.normalizer_spec.precompiled_charsmap = base64.b64decode(charmap)
    specials = {token["id"]: kinds.CONTROL for token in described["added_tokens"]}
    specials[UNKNOWN] = kinds.UNKNOWN
    for number, (piece, score) in enumerate(model["vocab"]):
        proto.pieces.add(piece=piece, score=score, type=specials.get(number, kinds.NORMAL))
    return bytes(proto.SerializeToString())
