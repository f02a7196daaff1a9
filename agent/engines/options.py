"""What the engines' options have in common. Imports no model library."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from agent.runtime.cores import usable_cores

# Models this small gain little beyond four.
Threads = Annotated[int, Field(ge=1, le=256, default_factory=lambda: min(usable_cores(), 4))]
Url = Annotated[str, Field(pattern=r"^https?://[^\s/]+(/\S*)?$")]
Dtype = Literal["auto", "float32", "bfloat16", "float16"]


class EngineOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    engine: str = ""

    @field_validator("*", mode="wrap")
    @classmethod
    def _json_in_a_variable(cls, value: Any, validate: Callable[[Any], Any]) -> Any:
        try:
            return validate(value)
        except ValidationError:
            if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
                return validate(json.loads(value))
            raise

    def voice_ids(self) -> tuple[str, ...]:
        """Of a synthesiser, if they are known before it has started."""
        return ()

    def lacks_voice_for(self, language: str) -> bool:
        """Of a synthesiser, if that is known before it has started."""
        return False


@dataclass(frozen=True)
class EngineSpec:
    """What an engine's module offers as `ENGINE`."""

    options: type[EngineOptions]
    build: Callable[[Any, Path], Any]  # from its options and the cache folder
    libraries: tuple[str, ...] = ()  # imported ahead, since engines load side by side


class RemoteOptions(EngineOptions):
    url: Url | None = None
    api_key: SecretStr | None = None
    timeout_s: float = Field(30, gt=0)  # the longest wait for the next bytes of an answer
    retries: int = Field(2, ge=0, le=20)
    start_timeout_s: float = Field(600, gt=0)


class PooledOptions(RemoteOptions):
    replicas: tuple[Url, ...] = Field((), max_length=1000)  # more servers like the one at `url`

    @model_validator(mode="after")
    def _replicas_of_something(self) -> Self:
        if self.replicas and not self.url:
            raise ValueError("replicas are servers beside the one at url, so set url too")
        return self

    def for_each_server(self) -> list[Self]:
        """Another server is a better second try than the same one."""
        alone = {"replicas": (), "retries": min(1, self.retries)}
        return [self.model_copy(update=alone | {"url": url}) for url in (self.url, *self.replicas)]


class SamplingOptions(EngineOptions):
    temperature: float = Field(0.3, ge=0, le=2)
    max_tokens: int = Field(384, ge=16, le=8192)
