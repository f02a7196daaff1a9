"""A conversation as text for a game's save file, in parts that each fit one message."""

from __future__ import annotations

import base64
import re
import zlib

from agent.errors import NamedError
from sessions.persistence.formats import read_conversation
from sessions.persistence.snapshot import Conversation

PART_CHARS = 12_000
MAX_PARTS = 480
MAX_JSON_BYTES = 4 << 20
# Each part says which it is, so that they can come back one by one or joined.
_PART = re.compile(r"antiphon1:(\d{1,3})/(\d{1,3}):([\w=-]{1,12000});")


def export(conversation: Conversation) -> list[str]:
    data = conversation.model_dump_json().encode()
    if len(data) > MAX_JSON_BYTES:
        raise NamedError("too_large", f"The conversation is over {MAX_JSON_BYTES} bytes.")
    text = base64.urlsafe_b64encode(zlib.compress(data)).decode()
    parts = [text[start : start + PART_CHARS] for start in range(0, len(text), PART_CHARS)]
    return [f"antiphon1:{n}/{len(parts)}:{part};" for n, part in enumerate(parts, 1)]


class Importer:
    def __init__(self) -> None:
        self._parts: list[str] = []

    def feed(self, data: str) -> Conversation | None:
        """The conversation, once its last part has come."""
        earlier, self._parts = self._parts, []
        if not data.strip() or _PART.sub("", data).strip():
            raise _bad("It is not what session.exported gave, or is from a newer release")
        for number, count, text in _PART.findall(data):
            earlier = [] if number == "1" else earlier
            if int(number) != len(earlier) + 1 or not int(number) <= int(count) <= MAX_PARTS:
                raise _bad(f"Part {number} came in place of part {len(earlier) + 1}. Start again")
            earlier.append(text)
        if len(earlier) < int(count):
            self._parts = earlier
            return None
        try:
            inflater = zlib.decompressobj()
            json = inflater.decompress(base64.urlsafe_b64decode("".join(earlier)), MAX_JSON_BYTES)
            if inflater.eof:
                return read_conversation(json)
        except (ValueError, zlib.error):
            pass
        raise _bad("It is damaged, or too large")


def _bad(cause: str) -> NamedError:
    return NamedError("bad_import", f"Nothing was imported. {cause}.")
