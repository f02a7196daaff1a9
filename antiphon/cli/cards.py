"""`antiphon import`."""

from __future__ import annotations

from pathlib import Path

from agent.characters.cards.card_file import read_card
from agent.characters.cards.conversion import Conversion
from agent.characters.files.definition import parse_agent
from agent.characters.files.loader import MAX_FILE_BYTES
from agent.characters.state.values import as_text
from agent.errors import NamedError


def write_agent(card: Path, out: Path) -> list[str]:
    """Returns what it left out."""
    try:
        made = Conversion(read_card(card))
        parse_agent(made.agent, str(card))
        data = (as_text(made.agent) if out.suffix.lower() == ".json" else made.as_yaml()).encode()
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"its agent file would be over {MAX_FILE_BYTES} bytes")
    except ValueError as error:
        raise NamedError("invalid_agent", f"{card}: {str(error).rstrip('.')}.") from None
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("xb") as file:  # never over an author's edits
            file.write(data)
    except OSError as error:
        raise NamedError("invalid_agent", f"{out}: {error.strerror}. Choose another.") from None
    return made.left_out
