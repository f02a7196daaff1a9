"""Reads a Character Card, of version 2 or 3, from JSON or from a PNG."""

from __future__ import annotations

import base64
import json
from pathlib import Path
from typing import Any

import png
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from agent.characters.files.loader import MAX_FILE_BYTES, read_text
from agent.errors import describe

MAX_PNG_BYTES = 32 << 20
KEYWORDS = (b"ccv3", b"chara")  # of a PNG's text chunks, the newer first


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, given: Any) -> Any:
        return (
            {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given
        )


class BookEntry(_Part):
    content: str = ""
    name: str = ""
    comment: str = ""
    keys: list[str] = []
    secondary_keys: list[str] = []
    enabled: bool = True
    constant: bool = False
    selective: bool = False


class Book(_Part):
    entries: list[BookEntry] = []


class Card(_Part):
    name: str = Field(pattern=r"\S")
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    first_mes: str = ""
    mes_example: str = ""
    character_book: Book = Book()


def read_card(path: Path) -> Card:
    """Raises `ValueError` with the cause."""
    try:
        with path.open("rb") as file:
            is_png = file.read(len(png.signature)) == png.signature
        document = json.loads(_in_png(path) if is_png else read_text(path))
        is_wrapped = isinstance(document, dict) and isinstance(document.get("data"), dict)
        return Card.model_validate(document["data"] if is_wrapped else document)
    except OSError as error:
        raise ValueError(error.strerror) from None
    except ValidationError as error:
        raise ValueError(f"it is not a Character Card: {describe(error)}") from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is neither a card's PNG nor its JSON: {error}") from None


def _in_png(path: Path) -> bytes:
    if path.stat().st_size > MAX_PNG_BYTES:
        raise ValueError(f"it is over {MAX_PNG_BYTES} bytes")
    try:
        chunks = png.Reader(bytes=path.read_bytes()).chunks()
        texts = (data.partition(b"\0") for kind, data in chunks if kind == b"tEXt")
        by_keyword = {keyword.lower(): text for keyword, _, text in texts}
        cards = [base64.b64decode(by_keyword[each]) for each in KEYWORDS if each in by_keyword]
    except (png.Error, EOFError, ValueError) as error:
        raise ValueError(f"the picture is damaged: {error}") from None
    if not cards:
        raise ValueError("the picture holds no card. Sites and editors that resize one strip it")
    if len(cards[0]) > MAX_FILE_BYTES:
        raise ValueError(f"its card is over {MAX_FILE_BYTES} bytes")
    return cards[0]
