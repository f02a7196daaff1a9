"""A session's events, told as OpenAI's."""

from __future__ import annotations

import base64
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from agent.characters.state.values import as_text
from sessions.protocol import events
from web.sockets.realtime.items import Item, Items
from web.sockets.realtime.options import SessionOptions

Fields = dict[str, Any]

STATUSES = {"completed": "completed", "interrupted": "cancelled", "failed": "failed"}
ERROR_CODES = {"empty_turn": "input_audio_buffer_commit_empty"}
SERVER_FAULTS = ("engine_", "bad_model", "internal_", "storage_", "not_ready", "restarting")
# Clients read these counts, but nothing is billed, so nothing is counted.
NO_USAGE = {
    "total_tokens": 0,
    "input_tokens": 0,
    "output_tokens": 0,
    "input_token_details": {"cached_tokens": 0, "text_tokens": 0, "audio_tokens": 0},
    "output_token_details": {"text_tokens": 0, "audio_tokens": 0},
}


@dataclass(frozen=True)
class Told(events.Event):
    """An event that the dialect makes itself. It goes through the outbox to keep its place."""

    type = "told"
    fields: Fields


@dataclass(frozen=True)
class Asked(events.Event):
    """The client has asked for a response."""

    type = "asked"
    response: Response


@dataclass(frozen=True)
class Cancelled(events.Event):
    """The next reply to end does so at the client's wish."""

    type = "cancelled"


@dataclass(eq=False)
class Response:
    is_text: bool
    metadata: dict[str, str] | None = None
    id: str = field(default_factory=lambda: f"resp_{uuid.uuid4().hex[:24]}")
    output: list[Item] = field(default_factory=list)
    message: Item | None = None
    before_message: str | None = None

    def shown(self, status: str, **more: Any) -> Fields:
        return {
            "id": self.id,
            "object": "realtime.response",
            "status": status,
            "status_details": None,
            "output": self.output,
            "output_modalities": ["text" if self.is_text else "audio"],
            "metadata": self.metadata,
            **more,
        }


def told(kind: str, /, **fields: Any) -> Fields:
    return {"type": kind, "event_id": f"event_{uuid.uuid4().hex[:24]}", **fields}


def error_of(code: str, message: str, param: str | None = None, cause: Any = None) -> Fields:
    kind = "server_error" if code.startswith(SERVER_FAULTS) else "invalid_request_error"
    error = {"type": kind, "code": ERROR_CODES.get(code, code), "message": message, "param": param}
    return told("error", error=error | {"event_id": cause if isinstance(cause, str) else None})


class Translator:
    def __init__(self, items: Items, options: SessionOptions, *, extensions: bool) -> None:
        self.options = options
        self.response: Response | None = None
        self.clock_offset_ms = 0
        self._items = items
        self.interrupted: str | None = None  # the last response's id, if the caller cut it short
        self._failure: Fields | None = None
        self._reason = "turn_detected"
        self._extensions = extensions
        self._started_ms = self._stopped_ms = 0
        # Clients stop playing at speech_started and cannot go on, so over a response it waits here
        # until the session has decided that it is more than a cough.
        self._held: list[Fields] = []

    def translate(self, event: events.Event) -> Iterator[Fields]:
        match event:
            case Told():
                yield event.fields
            case Asked():
                yield self._created(event.response)
            case Cancelled():
                self._reason = "client_cancelled"
            case events.SpeechStarted() | events.SpeechStopped():
                yield from self._speech(event)
            case events.Transcribed(final=True):
                yield from self._turn(event)
            case events.ReplyStarted() if self.response is None:
                yield self._created(Response(self.options.policy.is_silent))
            case events.ActionSent():
                yield from self._function_call(event)
            case events.ReplyText():
                yield from self._words(event)
            case events.ReplyAudio():
                delta = base64.b64encode(event.data).decode()
                yield told("response.output_audio.delta", **self._place(), delta=delta)
            case events.ReplyDone():
                yield from self._release()
                yield from self._done(event)
            case events.ReplyFailed():  # some clients hang up at any `error`
                error = error_of(event.code, event.message)["error"]
                self._failure = {key: error[key] for key in ("type", "code", "message")}
            case events.Error() if event.code != "turn_too_long":
                yield error_of(event.code, event.message)
            case events.VoiceMatched() | events.ReplyTiming() | events.StatePatched() if (
                self._extensions
            ):
                yield told(f"antiphon.{event.type}", **vars(event))

    def _speech(self, event: events.SpeechStarted | events.SpeechStopped) -> Iterator[Fields]:
        ms = event.ms + self.clock_offset_ms
        if isinstance(event, events.SpeechStarted):
            detection = self.options.audio.input.turn_detection
            self._started_ms = max(0, ms - ((detection and detection.prefix_padding_ms) or 300))
            kind, fields = "speech_started", {"audio_start_ms": self._started_ms}
            is_held = self.response and self.options.policy.interruptible
        else:
            self._stopped_ms = ms
            kind, fields, is_held = "speech_stopped", {"audio_end_ms": ms}, bool(self._held)
        if self.options.audio.input.turn_detection:
            self._held.append(told(f"input_audio_buffer.{kind}", item_id=event.turn_id, **fields))
        if not is_held:
            yield from self._release()

    def _release(self) -> Iterator[Fields]:
        held, self._held = self._held, []
        yield from held

    def _turn(self, event: events.Transcribed) -> Iterator[Fields]:
        if not event.text and self.options.audio.input.turn_detection:
            self._held = [each for each in self._held if each["item_id"] != event.turn_id]
            return
        yield from self._release()
        part = {"type": "input_audio", "transcript": event.text}
        item = _message(event.turn_id, "user", "completed") | {"content": [part]}
        is_new, previous = event.turn_id not in self._items, self._items.last_id
        self._items.add(item)
        if is_new:  # otherwise the turn went on, and only its transcript is told again
            yield told(
                "input_audio_buffer.committed", item_id=item["id"], previous_item_id=previous
            )
            yield told("conversation.item.added", item=item, previous_item_id=previous)
            yield told("conversation.item.done", item=item, previous_item_id=previous)
        kind, place = (
            "conversation.item.input_audio_transcription",
            {"item_id": item["id"], "content_index": 0},
        )
        if is_new and event.text:
            yield told(f"{kind}.delta", **place, delta=event.text)
        usage = {"type": "duration", "seconds": max(0, self._stopped_ms - self._started_ms) / 1000}
        yield told(f"{kind}.completed", **place, transcript=event.text, usage=usage)

    def _created(self, response: Response) -> Fields:
        self.response = response
        return told("response.created", response=response.shown("in_progress"))

    def _function_call(self, action: events.ActionSent) -> Iterator[Fields]:
        assert self.response
        call_id, arguments = action.id.replace("action", "call"), as_text(action.args)
        item = {"id": action.id, "object": "realtime.item", "type": "function_call"}
        item |= {"status": "in_progress", "name": action.name, "call_id": call_id, "arguments": ""}
        previous, index = self._items.last_id, len(self.response.output)
        yield from self._open(item)
        ids = {"response_id": self.response.id, "item_id": action.id, "call_id": call_id}
        kind = "response.function_call_arguments"
        yield told(f"{kind}.delta", **ids, output_index=index, delta=arguments)
        item |= {"status": "completed", "arguments": arguments}
        yield told(f"{kind}.done", **ids, output_index=index, name=action.name, arguments=arguments)
        yield from self._close(item, previous)

    def _words(self, event: events.ReplyText) -> Iterator[Fields]:
        assert self.response
        response, delta = self.response, f" {event.text}"
        kind, key = ("text", "text") if response.is_text else ("audio", "transcript")
        if response.message is None:
            response.message, delta = (
                _message(event.reply_id, "assistant", "in_progress"),
                event.text,
            )
            response.before_message = self._items.last_id
            yield from self._open(response.message)
            yield told("response.content_part.added", **self._place(), part={"type": kind, key: ""})
        stream = "output_text" if response.is_text else "output_audio_transcript"
        yield told(f"response.{stream}.delta", **self._place(), delta=delta)

    def _done(self, event: events.ReplyDone) -> Iterator[Fields]:
        assert self.response
        response, status = self.response, STATUSES[event.status]
        if message := response.message:
            kind, key = ("text", "text") if response.is_text else ("audio", "transcript")
            said, place = {key: event.text}, self._place()
            if response.is_text:
                yield told("response.output_text.done", **place, **said)
            else:
                yield told("response.output_audio.done", **place)
                yield told("response.output_audio_transcript.done", **place, **said)
            yield told("response.content_part.done", **place, part={"type": kind, **said})
            message["content"] = [{"type": f"output_{kind}", **said}]
            message["status"] = "completed" if status == "completed" else "incomplete"
            yield from self._close(message, response.before_message)
        reason, self._reason = self._reason, "turn_detected"
        details = {
            "cancelled": {"type": status, "reason": reason},
            "failed": {"type": status, "error": self._failure},
        }
        is_cut = status == "cancelled" and reason == "turn_detected"
        self.response, self.interrupted = None, response.id if is_cut else None
        shown = response.shown(status, status_details=details.get(status), usage=NO_USAGE)
        yield told("response.done", response=shown)

    def _open(self, item: Item) -> Iterator[Fields]:
        assert self.response
        previous, index = self._items.last_id, len(self.response.output)
        self.response.output.append(item)
        self._items.add(item)
        place = {"response_id": self.response.id, "output_index": index}
        yield told("response.output_item.added", **place, item=item)
        yield told("conversation.item.added", item=item, previous_item_id=previous)

    def _close(self, item: Item, previous: str | None) -> Iterator[Fields]:
        assert self.response
        place = {"response_id": self.response.id, "output_index": self.response.output.index(item)}
        yield told("conversation.item.done", item=item, previous_item_id=previous)
        yield told("response.output_item.done", **place, item=item)

    def _place(self) -> Fields:
        assert self.response and self.response.message
        return {
            "response_id": self.response.id,
            "item_id": self.response.message["id"],
            "output_index": len(self.response.output) - 1,
            "content_index": 0,
        }


def _message(item_id: str, role: str, status: str) -> Item:
    item: Item = {"id": item_id, "object": "realtime.item", "type": "message"}
    return item | {"role": role, "status": status, "content": []}
