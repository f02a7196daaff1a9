"""A small sentence encoder on CTranslate2, for ranking actions."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from agent.audio.pcm import Samples
from agent.engines import hub
from agent.engines.base import SentenceEncoder, Threaded
from agent.engines.options import (
    EngineOptions,
    EngineSpec,
)
from agent.engines.text.tokenizer import load_tokenizer
from agent.runtime.scheduler import Ticket

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
MAX_TOKENS = 64
BATCH = 32
MAX_CACHED = 10_000


class MiniLmOptions(EngineOptions):
    model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class MiniLm(Threaded, SentenceEncoder):
    def __init__(self, options: MiniLmOptions, cache_dir: Path) -> None:
        super().__init__("sentence encoder")
        self.model = hub.label(options.model)
        self._source = options.model
        self._cache_dir = cache_dir
        self._cache: LRUCache[str, Samples] = LRUCache(MAX_CACHED)

    def load(self) -> None:
        import ctranslate2

        folder = hub.convert_once(self._source, CHECKPOINT_FILES, "ctranslate2", self._cache_dir)
        self._network = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)
        self._tokenize = load_tokenizer(folder, MAX_TOKENS)

    async def encode(self, texts: Collection[str], ticket: Ticket) -> dict[str, Samples]:
        vectors = {text: self._cache[text] for text in texts if text in self._cache}
        new = sorted(set(texts) - vectors.keys(), key=len)
        for start in range(0, len(new), BATCH):
            vectors |= await self.worker.run(
                ticket, partial(self._encode, new[start : start + BATCH])
            )
        self._cache.update(vectors)
        return vectors

    def _encode(self, texts: list[str]) -> dict[str, Samples]:
        tokens = self._tokenize(texts)
        states = np.array(self._network.forward_batch(tokens).last_hidden_state)
        means = [state[: len(ids)].mean(axis=0) for state, ids in zip(states, tokens, strict=True)]
        return {text: mean / np.linalg.norm(mean) for text, mean in zip(texts, means, strict=True)}


ENGINE = EngineSpec(MiniLmOptions, MiniLm, ("ctranslate2",))
