"""Takes a card's JSON out of the picture or the archive that holds it."""

from __future__ import annotations

import base64
import io
import zipfile
import zlib
from pathlib import Path

import png

from agent.characters.files.loader import MAX_FILE_BYTES, read_text

MAX_PNG_BYTES = 32 << 20
KEYWORDS = (b"ccv3", b"chara")  # of a PNG's text chunks, the newer first
MEMBER = "card.json"
OTHER_PICTURES = {b"WEBP": "WebP", b"\xff\xd8\xff": "JPEG", b"GIF8": "GIF", b"ftyp": "AVIF or HEIC"}


def json_in(path: Path) -> str | bytes:
    """By its content, whatever its name. Raises `ValueError` with the cause."""
    with path.open("rb") as file:
        opening = file.read(12)
    if opening.startswith(png.signature):
        return _in_png(path)
    if opening.startswith(b"PK") or zipfile.is_zipfile(path):  # one may follow its cover picture
        return _in_archive(path)
    for sign, kind in OTHER_PICTURES.items():
        if any(opening.startswith(sign, at) for at in (0, 4, 8)) and b'"' not in opening[:2]:
            raise ValueError(f"it is a {kind} picture. Export the card as PNG, JSON or CHARX")
    return read_text(path)


def _in_archive(path: Path) -> bytes:
    """Only the card is unpacked, and none of its assets."""
    try:
        with zipfile.ZipFile(path) as archive:
            if MEMBER not in archive.namelist():
                raise ValueError(f"the archive has no {MEMBER} at its top level")
            with archive.open(MEMBER) as member:
                return _within_limit(member.read(MAX_FILE_BYTES + 1))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"the archive is damaged or locked: {error}") from None


def _in_png(path: Path) -> bytes:
    if path.stat().st_size > MAX_PNG_BYTES:
        raise ValueError(f"it is over {MAX_PNG_BYTES} bytes")
    try:
        chunks = png.Reader(file=io.BytesIO(path.read_bytes())).chunks()
        texts = ((kind, *data.partition(b"\0")) for kind, data in chunks if kind.endswith(b"Xt"))
        by_keyword = {keyword.lower(): (kind, rest) for kind, keyword, _, rest in texts}
        found = [by_keyword[each] for each in KEYWORDS if each in by_keyword]
        text = _text_of(*found[0]) if found else None
        is_encoded = text and len(text) <= 2 * MAX_FILE_BYTES and not text.lstrip().startswith(b"{")
        card = base64.b64decode(text) if text and is_encoded else text
    except (png.Error, EOFError, ValueError, zlib.error) as error:
        raise ValueError(f"the picture is damaged: {error}") from None
    if card is None:
        raise ValueError("the picture holds no card. Sites and editors that resize one strip it")
    return _within_limit(card)


def _text_of(kind: bytes, rest: bytes) -> bytes:
    """Of a text chunk, from what follows its keyword."""
    is_packed, text = kind == b"zTXt", rest[1:] if kind == b"zTXt" else rest
    if kind == b"iTXt":  # a flag, a method, a language and a translated keyword come first
        is_packed, text = rest[:1] == b"\1", rest[2:].split(b"\0", 2)[-1]
    return zlib.decompressobj().decompress(text, 2 * MAX_FILE_BYTES + 1) if is_packed else text


def _within_limit(card: bytes) -> bytes:
    if len(card) > MAX_FILE_BYTES:
        raise ValueError(f"its card is over {MAX_FILE_BYTES} bytes when unpacked")
    return card
