"""Reads a Character Card, of version 2 or 3, from JSON, a PNG or a CHARX archive."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from agent.characters.cards.containers import json_in
from agent.characters.files.loader import Unreadable
from agent.errors import describe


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
    use_regex: bool = False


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
        document = json.loads(json_in(path))
        is_wrapped = isinstance(document, dict) and isinstance(document.get("data"), dict)
        return Card.model_validate(document["data"] if is_wrapped else document)
    except OSError as error:
        raise ValueError(error.strerror) from None
    except ValidationError as error:
        raise ValueError(f"it is not a Character Card: {describe(error)}") from None
    except Unreadable:
        raise ValueError("it is not a card's PNG or CHARX, nor JSON in UTF-8") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"it is neither a card's PNG nor its JSON: {error}") from None
