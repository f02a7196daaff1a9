"""The two wire formats of `/v1/talk`. A dialect translates, and holds no policy."""

from __future__ import annotations

import json
from typing import Any, Protocol

import msgpack
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from agent.errors import NamedError, describe
from sessions.protocol.commands import BY_TYPE, Command, Ref
from sessions.protocol.events import Event, Replayed, ReplyAudio
from sessions.settings import Limits

Fields = dict[str, Any]

_REF: TypeAdapter[Ref] = TypeAdapter(Ref)


class Dialect(Protocol):
    subprotocol: str | None

    def decode(self, frame: str | bytes) -> Fields: ...

    def encode(self, seq: int, event: Event) -> str | bytes: ...


class Json:
    subprotocol: str | None = None

    def decode(self, frame: str | bytes) -> Fields:
        if isinstance(frame, bytes):
            return {"type": "audio", "data": frame}
        try:
            return _as_map(from_json(frame, allow_inf_nan=False))
        except ValueError as error:
            raise NamedError("bad_json", f"A text frame must be JSON: {error}.") from None

    def encode(self, seq: int, event: Event) -> str | bytes:
        if isinstance(event, ReplyAudio):
            return event.data
        return json.dumps(_fields(seq, event), ensure_ascii=False, separators=(",", ":"))


class Msgpack:
    subprotocol: str | None = "antiphon.msgpack"

    def decode(self, frame: str | bytes) -> Fields:
        try:
            return _as_map(msgpack.unpackb(frame))
        except (ValueError, TypeError, msgpack.UnpackException):
            raise NamedError(
                "bad_msgpack", "Each frame must be binary and hold one msgpack map with text keys."
            ) from None

    def encode(self, seq: int, event: Event) -> str | bytes:
        # A JSON Schema integer can be larger than msgpack's.
        return bytes(msgpack.packb(_fields(seq, event), default=float))


def choose_dialect(subprotocols: list[str]) -> Dialect:
    return Msgpack() if Msgpack.subprotocol in subprotocols else Json()


def audio_of(fields: Fields) -> bytes | None:
    """Nearly every message is plain audio, which is worth telling without the parser."""
    is_audio = len(fields) == 2 and fields.get("type") == "audio"
    return data if is_audio and isinstance(data := fields.get("data"), bytes) else None


def ref_of(fields: Fields) -> Ref | None:
    """The `ref` to echo, even of a message that is otherwise bad."""
    try:
        return _REF.validate_python(fields["ref"]) if "ref" in fields else None
    except ValidationError:
        return None


def parse_command(fields: Fields, limits: Limits | None = None) -> Command:
    name = fields.get("type")
    if not isinstance(name, str):
        raise NamedError("bad_message", "A message needs a 'type', as text.")
    if name not in BY_TYPE:
        raise NamedError(
            "unknown_type", f"There is no message {name[:60]!r}. Use: {', '.join(BY_TYPE)}."
        )
    try:
        return BY_TYPE[name].model_validate(fields, context=limits)
    except ValidationError as error:
        raise NamedError("bad_message", f"{name}: {describe(error)}") from None


def _as_map(value: Any) -> Fields:
    if not isinstance(value, dict):
        raise NamedError("bad_message", "A message must be an object with a 'type'.")
    return value


def _fields(seq: int, event: Event) -> Fields:
    kind, own = (
        (event.kind, event.fields) if isinstance(event, Replayed) else (event.type, vars(event))
    )
    fields = {"type": kind, "seq": seq, **own}
    if fields.get("ref") is None:
        fields.pop("ref", None)
    return fields
