"""Failures that a user is told about."""

from __future__ import annotations

import logging

from pydantic import ValidationError

log = logging.getLogger(__name__)

MAX_MESSAGE_CHARS = 600
MAX_PROBLEMS_LISTED = 3
EXTRAS = {
    "pocket_tts": "pocket",
    "torch": "gpu",
    "transformers": "gpu",
    "librosa": "gpu",
    "matplotlib": "plot",
}


class NamedError(Exception):
    """A failure with a stable code, and a message that gives the cause and the remedy."""

    def __init__(self, code: str, message: str) -> None:
        # Messages quote their input, which may be huge or hold lone surrogates.
        message = message[:MAX_MESSAGE_CHARS].encode(errors="replace").decode()
        super().__init__(message)
        self.code = code
        self.message = message

    @property
    def for_operator(self) -> str:
        """With its notes, which hold what a client should not see: addresses, servers' output."""
        notes = " ".join(" ".join(getattr(self, "__notes__", ())).split())
        return f"{self.message} [{notes}]" if notes else self.message


def describe(error: ValidationError) -> str:
    """A validation failure on one line, as `field.path: cause`."""
    problems = []
    for problem in error.errors()[:MAX_PROBLEMS_LISTED]:
        path = ".".join(str(part)[:60] for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = "unknown field"
        problems.append(f"{path}: {cause}" if path else cause)
    return "; ".join(problems)


def missing_extra(error: Exception) -> NamedError | None:
    name = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
    if not (extra := EXTRAS.get(package := name.partition(".")[0])):
        return None
    return NamedError(
        "model_unavailable",
        f"This needs {package}. Add it with `make setup EXTRAS={extra}`, or without make, "
        f"`pip install '.[{extra}]'` in the checkout.",
    )


def named(error: Exception, role: str) -> NamedError:
    """What to tell the client of a failure. One that nobody foresaw is logged, not passed on."""
    if isinstance(error, NamedError):
        if error.code.startswith("engine_"):
            log.warning("The %s failed: %s", role, error.for_operator)
        return error
    log.error("The %s failed", role, exc_info=error)
    return missing_extra(error) or NamedError(
        "engine_failed", f"The {role} failed. The server's log has the cause."
    )


def internal_error(error: BaseException) -> NamedError:
    log.error("A call failed", exc_info=error)
    return NamedError("internal_error", "The server failed. Its log has the cause.")
