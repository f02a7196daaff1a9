"""Log lines with fields: `key=value` for people, or JSON for a collector."""

from __future__ import annotations

import faulthandler
import json
import logging
import sys
from contextvars import ContextVar
from typing import Any

# Set by a connection, and inherited by the tasks of its call.
call_fields: ContextVar[dict[str, str] | None] = ContextVar("call_fields", default=None)

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    extra = {key: value for key, value in vars(record).items() if key not in _STANDARD}
    return (call_fields.get() or {}) | extra


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        fields = (
            f"{key}={json.dumps(value, default=str)}" for key, value in _fields(record).items()
        )
        return " ".join([self.formatTime(record), record.levelname, record.getMessage(), *fields])


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"time": record.created, "level": record.levelname, "message": record.getMessage()}
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line | _fields(record), default=str)


def start_logging(level: str, style: str = "text") -> None:
    faulthandler.enable(sys.__stderr__ or 2)  # a crash in native code would otherwise leave no word
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if style == "json" else _Text())
    # Libraries stay at warnings: below that they log headers and frames, and so keys and speech.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    for package in ("agent", "sessions", "web", "antiphon"):  # in a wheel, the last has the rest
        logging.getLogger(package).setLevel(level.upper())
