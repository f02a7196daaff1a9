"""Splitting and searching, by words alone."""

import asyncio

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.characters.files.definition import Source
from agent.recall import lore_cache
from agent.recall.index import Query
from agent.recall.lore import MAX_CHARS, Lore
from agent.recall.sentences import MAX_SENTENCE_CHARS, split
from agent.text.words import folded_words
from tests.support.servers import eventually

WORDS = ["king", "Voss", "bell", "well", "river", "the", "of", "Ærø", "鐘", '"', "*", "NEAR", "OR"]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(
    lambda w: " ".join(w) + "."
)
texts = st.lists(sentences, min_size=1, max_size=8).map(" ".join)


def look_up(sources, known, question):
    lore = Lore(sources)
    among = lore.among(known)
    query = lore.respelt(Query(dict.fromkeys(folded_words(question), 1), None), among)
    return lore.passages(lore.index.match(query.words, None, among).scores)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_is_split_by_headings_and_loses_its_marks(newline):
    text = """---
tags: [lore]
---
# The **Keep**
<!-- spoiler: the butler -->
It stands on [the hill](hill.md) above
the town. Mr. Voss lives there.

![a map](map.png)

Prices
======

| Ware | Cost |
|---|---|
| Rope | 3 |

- A *green* lamp
"""
    assert [(s.title, s.text) for s in split(text.replace("\n", newline))] == [
        ("The Keep", "It stands on the hill above the town."),
        ("The Keep", "Mr. Voss lives there."),
        ("Prices", "Ware: Rope, Cost: 3"),
        ("Prices", "A green lamp"),
    ]


@given(st.lists(st.from_regex(r"[a-zé]{1,12}[.,]?\s\s?", fullmatch=True), max_size=150))
def test_prose_loses_no_word_and_no_sentence_is_too_long(words):
    parts = [sentence.text for sentence in split("".join(words))]
    assert " ".join(parts).split() == "".join(words).split()
    assert all(len(part) <= MAX_SENTENCE_CHARS for part in parts)


@given(before=texts, locked=texts, after=texts, question=sentences | st.text(max_size=20))
def test_what_is_locked_changes_no_result(before, locked, after, question):
    known = [Source(text=before, title="A"), Source(text=after, title="B")]
    with_secret = [known[0], Source(text=locked, when="$.x"), known[1]]
    found = look_up(with_secret, known, question)
    assert found == look_up(known, known, question)
    assert sum(len(passage.text) for passage in found) <= MAX_CHARS + 12


def test_a_misheard_name_is_found_and_a_passage_stays_within_its_section():
    sources = [Source(text="# A\nThe mill burned.\n# B\nThe witch is Teasel. She is old.")]
    [passage] = look_up(sources, sources, "Who is Teazel?")
    assert (passage.title, passage.text) == ("B", "The witch is Teasel. She is old.")


async def test_a_book_is_indexed_once_and_its_vectors_outlive_a_restart(tmp_path):
    class Encoder:
        model, encoded = "counting", 0

        async def encode(self, texts, ticket):
            self.encoded += len(texts)
            return {text: np.float32([1, 0]) for text in texts}

    count, encoder = lore_cache.BOOK_SENTENCES + 1, Encoder()
    text = " ".join(f"This is line {number}." for number in range(count))
    book = Source.model_validate({"file": "book.md"}, context=lambda _: text)
    for _ in range(2):
        cache = lore_cache.LoreCache(encoder, tmp_path)
        lore, again = await asyncio.gather(*(cache.get([book]) for _ in range(2)))
        await eventually(
            lambda at=lore: at.index.has_vector.all() and list(tmp_path.rglob("*.npy"))
        )
        cache.close()
        assert lore is again and encoder.encoded == count
    inline = await lore_cache.LoreCache(encoder, tmp_path / "other").get([Source(text=text)])
    await eventually(lambda: inline.index.has_vector.all() and len(asyncio.all_tasks()) == 1)
    assert not (tmp_path / "other").exists()
