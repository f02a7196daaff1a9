"""What is the same for every agent. Fitted on the first start, and kept on disk."""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from agent.deciding.choosing import ranking, speech_acts, topics
from agent.deciding.choosing.classifier import Classifier, Kernel, Vectors
from agent.deciding.choosing.speech_acts import ACT_KERNEL, JOINER_KERNEL, Act, CharacterAct
from agent.deciding.choosing.topics import Persona, Topic
from agent.deciding.values.meanings import Meanings
from agent.engines import hub
from agent.engines.base import SentenceEncoder
from agent.runtime.scheduler import STARTUP

VERSION = 1  # raise it when a change to the code alters what is fitted
HEADS: dict[str, tuple[Kernel, list[str]]] = {
    "caller": (ACT_KERNEL, list(Act)),
    "character": (ACT_KERNEL, list(CharacterAct)),
    "joiner": (JOINER_KERNEL, ["joiner", "other"]),
    "topic": (ACT_KERNEL, list(Topic)),
    "persona": (ACT_KERNEL, list(Persona)),
}


class Pretrained:
    def __init__(self, path: Path) -> None:
        with np.load(path) as saved:
            index = json.loads(saved["index"].tobytes())
            self.vectors: Vectors = dict(zip(index["texts"], saved["vectors"], strict=True))
            self.deeds: list[list[str]] = index["deeds"]
            self.plain_words = frozenset(index["plain_words"])
            self.caller, self.character, self.joiner, self.topic, self.persona = (
                Classifier(kernel, index[name], self.vectors, saved[name])
                for name, (kernel, _) in HEADS.items()
            )


async def load(encoder: SentenceEncoder, cache_dir: Path) -> Pretrained:
    source = f"{VERSION} {encoder.model}".encode()
    source += b"".join(module.DATA.read_bytes() for module in (speech_acts, ranking, topics))
    path = cache_dir / "deciding" / f"{hashlib.sha256(source).hexdigest()[:16]}.npz"
    if not path.exists():
        sets = await asyncio.to_thread(lambda: speech_acts.training_sets() | topics.training_sets())
        chat = dict.fromkeys(text for text, label in sets["caller"] if label == Act.SMALL_TALK)
        deeds = ranking.generic_deeds() + [[text] for text in list(chat)[::2]]
        texts = {text for pairs in sets.values() for text, _ in pairs}.union(*deeds)
        vectors = await encoder.encode(texts, STARTUP)
        lists = {"deeds": deeds, "plain_words": await _plain_words(encoder)}
        await asyncio.to_thread(hub.made_once, path, lambda to: _fit(sets, lists, vectors, to))
    return await asyncio.to_thread(Pretrained, path)


async def _plain_words(encoder: SentenceEncoder) -> list[str]:
    """Those that say little of any subject."""
    is_common = await asyncio.to_thread(topics.vocabulary)
    meaningful = set(await Meanings(encoder, STARTUP).with_content(is_common))
    return sorted(word for word in is_common if is_common[word] or word not in meaningful)


def _fit(
    sets: dict[str, list[tuple[str, str]]],
    lists: Mapping[str, object],
    vectors: Vectors,
    path: Path,
) -> None:
    index = {"texts": list(vectors), **lists}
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
