"""Indexes each version of a character's knowledge once. A book's vectors are kept on disk."""

from __future__ import annotations

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from agent.audio.pcm import Samples
from agent.characters.files.definition import Source
from agent.engines import hub
from agent.engines.base import SentenceEncoder
from agent.errors import NamedError
from agent.recall.lore import Lore
from agent.runtime.scheduler import Priority, Ticket
from agent.runtime.tasks import speculate

log = logging.getLogger(__name__)

MAX_KEPT, MAX_KEPT_CHARS = 128, 16_000_000
MAX_FILES = 32
BOOK_SENTENCES = 300  # fewer are embedded in a moment
BATCH = 8  # a caller's turn waits for one batch at most

Key = tuple[Source, ...]


Indexing = tuple[int, asyncio.Task[Lore], asyncio.Task[None]]  # its size, its words, its vectors


class _Kept(LRUCache[Key, Indexing]):
    def popitem(self) -> tuple[Key, Indexing]:
        key, indexing = super().popitem()
        indexing[2].cancel()
        return key, indexing


class LoreCache:
    def __init__(self, encoder: SentenceEncoder | None, cache_dir: Path) -> None:
        self._encoder = encoder
        self._folder = cache_dir / "books"
        self._kept = _Kept(MAX_KEPT_CHARS, lambda indexing: indexing[0])
        self._one_book = asyncio.Lock()  # characters who share it then find it on disk

    async def get(self, sources: Sequence[Source]) -> Lore:
        """Its words can be searched at once. Its vectors follow in the background."""
        key = tuple(sources)
        if key not in self._kept:
            indexing = speculate(asyncio.to_thread(Lore, key))
            size = max(MAX_KEPT_CHARS // MAX_KEPT, sum(len(source.text) for source in key))
            self._kept[key] = (size, indexing, speculate(self._embed_all(indexing)))
        return await asyncio.shield(self._kept[key][1])

    async def embed(self, lore: Lore, rows: Sequence[int], ticket: Ticket) -> None:
        index = lore.index
        for start in range(0, len(rows), BATCH):
            batch = [row for row in rows[start : start + BATCH] if not index.has_vector[row]]
            if self._encoder and batch:
                texts = [index.sentences[row].text for row in batch]
                vectors = await self._encoder.encode(texts, ticket)
                index.set_vectors(batch, np.array([vectors[text] for text in texts]))

    def close(self) -> None:
        for _, _, embedding in self._kept.values():
            embedding.cancel()

    async def _embed_all(self, indexing: asyncio.Task[Lore]) -> None:
        lore, ticket = await asyncio.shield(indexing), Ticket("lore", Priority.BACKGROUND)
        try:
            by_size = sorted(
                zip(lore.rows, lore.sources, strict=True), key=lambda each: len(each[0])
            )
            for rows, source in by_size if self._encoder else ():
                # Only the server's own files: an inline agent's text may be personal.
                is_book = source.file and len(rows) > BOOK_SENTENCES
                await (self._embed_book if is_book else self.embed)(lore, rows, ticket)
        except (NamedError, OSError) as error:
            log.warning("Some knowledge has no vectors, and is found by its words: %s", error)

    async def _embed_book(self, lore: Lore, rows: Sequence[int], ticket: Ticket) -> None:
        assert self._encoder
        texts = [self._encoder.model, *(lore.index.sentences[row].text for row in rows)]
        path = self._folder / f"{hashlib.sha256(repr(texts).encode()).hexdigest()[:24]}.npy"
        async with self._one_book:
            if path.exists():
                lore.index.set_vectors(rows, await asyncio.to_thread(np.load, path))
                path.touch()
            else:
                await self.embed(lore, rows, ticket)
                await asyncio.to_thread(self._save, path, lore.index.vectors(rows))

    def _save(self, path: Path, vectors: Samples) -> None:
        def write(to: Path) -> None:
            with to.open("wb") as file:
                np.save(file, vectors.astype(np.float16))

        hub.made_once(path, write)
        for old in sorted(self._folder.glob("*.npy"), key=lambda p: -p.stat().st_mtime)[MAX_FILES:]:
            old.unlink(missing_ok=True)
