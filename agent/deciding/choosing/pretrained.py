"""What is the same for every agent. Fitted on the first start, and kept on disk."""

from __future__ import annotations

import asyncio
import hashlib
import json
from pathlib import Path

import numpy as np

from agent.deciding.choosing import ranking, speech_acts
from agent.deciding.choosing.classifier import Classifier, Kernel, Vectors
from agent.deciding.choosing.speech_acts import ACT_KERNEL, JOINER_KERNEL, Act, CharacterAct
from agent.engines import hub
from agent.engines.base import SentenceEncoder
from agent.runtime.workers import STARTUP

VERSION = 1  # raise it when a change to the code alters what is fitted
HEADS: dict[str, tuple[Kernel, list[str]]] = {
    "caller": (ACT_KERNEL, list(Act)),
    "character": (ACT_KERNEL, list(CharacterAct)),
    "joiner": (JOINER_KERNEL, ["joiner", "other"]),
}


class Pretrained:
    def __init__(self, path: Path) -> None:
        with np.load(path) as saved:
            index = json.loads(saved["index"].tobytes())
            self.vectors: Vectors = dict(zip(index["texts"], saved["vectors"], strict=True))
            self.deeds: list[list[str]] = index["deeds"]
            self.caller, self.character, self.joiner = (
                Classifier(kernel, index[name], self.vectors, saved[name])
                for name, (kernel, _) in HEADS.items()
            )


async def load(encoder: SentenceEncoder, cache_dir: Path) -> Pretrained:
    source = f"{VERSION} {encoder.model}".encode()
    source += speech_acts.DATA.read_bytes() + ranking.DATA.read_bytes()
    path = cache_dir / "deciding" / f"{hashlib.sha256(source).hexdigest()[:16]}.npz"
    if not path.exists():
        sets = await asyncio.to_thread(speech_acts.training_sets)
        chat = dict.fromkeys(text for text, label in sets["caller"] if label == Act.SMALL_TALK)
        deeds = ranking.generic_deeds() + [[text] for text in list(chat)[::2]]
        texts = {text for pairs in sets.values() for text, _ in pairs}.union(*deeds)
        vectors = await encoder.encode(texts, STARTUP)
        await asyncio.to_thread(hub.made_once, path, lambda to: _fit(sets, deeds, vectors, to))
    return await asyncio.to_thread(Pretrained, path)


def _fit(
    sets: dict[str, list[tuple[str, str]]], deeds: list[list[str]], vectors: Vectors, path: Path
) -> None:
    index: dict[str, object] = {"texts": list(vectors), "deeds": deeds}
    weights = {}
    for name, (kernel, labels) in HEADS.items():
        index[name] = texts = [text for text, _ in sets[name]]
        targets = np.array([[label == x for x in labels] for _, label in sets[name]], np.float32)
        weights[name] = kernel.fit(texts, vectors, targets)
    with path.open("wb") as file:
        np.savez(
            file,
            allow_pickle=False,
            index=np.frombuffer(json.dumps(index).encode(), np.uint8),
            vectors=np.array(list(vectors.values()), np.float32),
            **weights,
        )
