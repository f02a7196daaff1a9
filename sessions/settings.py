"""Turn-taking times and per-call limits."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from agent.characters.state.values import MAX_JSON_BYTES, MAX_JSON_DEPTH, merge_patch, within_limits
from agent.errors import NamedError


class TurnSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    speech_threshold: float | None = Field(None, gt=0, lt=1)  # in place of the detector's own
    min_speech_ms: int = Field(96, ge=32, le=1000)
    pre_roll_ms: int = Field(320, ge=0, le=2000)
    partial_every_ms: int = Field(400, ge=100)
    draft_after_ms: int = Field(64, ge=32)
    quick_end_ms: int = Field(320, ge=64, le=10_000)
    end_after_ms: int = Field(928, ge=64, le=10_000)
    patient_end_ms: int = Field(1800, ge=64, le=10_000)
    action_hold_ms: int | None = Field(None, ge=0, le=10_000)  # None: by how the turn ends
    barge_in_ms: int = Field(128, ge=32)
    stall_ms: int = Field(1000, ge=100)
    next_action_ms: int = Field(500, ge=0, le=10_000)
    answer_wait_ms: int = Field(3500, ge=0, le=60_000)
    result_timeout_ms: int = Field(10_000, ge=100, le=600_000)
    max_turn_s: int = Field(60, ge=2, le=600)


class Limits(BaseModel):
    max_sessions: int = Field(128, ge=1)
    max_load: float = Field(0.5, ge=0)  # of the models' time; 0 for no limit
    max_message_bytes: int = Field(1 << 20, ge=1024, le=64 << 20)
    max_nesting: int = Field(MAX_JSON_DEPTH, ge=1, le=100)
    max_state_bytes: int = Field(MAX_JSON_BYTES, ge=2, le=1 << 20)
    max_text_chars: int = Field(2000, ge=1, le=3000)  # its transcript must fit in one message
    max_sample_rate: int = Field(96_000, ge=8000, le=96_000)
    max_audio_speed: float = Field(50, ge=1.1)  # times real time
    max_messages_per_s: float = Field(500, ge=20)
    idle_timeout_s: float = Field(600, gt=0)
    start_timeout_s: float = Field(30, gt=0)
    resume_window_s: float = Field(300, ge=0, le=7 * 86_400)

    def check_json(self, value: Any) -> Any:
        return within_limits(value, self.max_state_bytes, self.max_nesting)

    def patched(self, state: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
        try:
            return dict(self.check_json(merge_patch(state, patch)))
        except ValueError as error:
            raise NamedError(
                "bad_message", f"The patch was not applied. With it in the state, {error}."
            ) from None
