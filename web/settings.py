"""The server's settings. Flags win over `ANTIPHON_*` variables, and those over the config file."""

from __future__ import annotations

import ipaddress
import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    DirectoryPath,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from agent.characters.files.loader import read_document
from agent.engines.settings import EngineSettings
from agent.errors import NamedError, describe
from sessions.settings import Limits, TurnSettings


class IceServer(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    urls: str = Field(pattern=r"^(stun|turns?):[^\s/]+$")
    username: str | None = None
    credential: SecretStr = SecretStr("")


class WebRtcSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    ice_servers: tuple[IceServer, ...] = ()
    public_address: ipaddress.IPv4Address | None = None  # of a NAT that forwards every port


class Settings(BaseSettings, EngineSettings, Limits):
    model_config = SettingsConfigDict(
        env_prefix="ANTIPHON_", env_nested_delimiter="__", env_ignore_empty=True
    )

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65_535)
    api_key: SecretStr | None = Field(None, validate_default=False)
    allow_public: bool = False
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    allowed_origins: Annotated[tuple[str, ...], NoDecode] = ()
    agents: DirectoryPath | None = None
    default_agent: str | None = None
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("antiphon"))
    database_url: SecretStr | None = None
    max_voices: int = Field(100_000, ge=0)
    max_upload_bytes: int = Field(25 << 20, ge=1024)
    max_append_bytes: int = Field(15 << 20, ge=0, le=64 << 20)
    max_http_requests: int = Field(16, ge=1)
    drain_timeout_s: float = Field(20, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    log_transcripts: bool = False
    turns: TurnSettings = TurnSettings()
    webrtc: WebRtcSettings = WebRtcSettings()

    @property
    def database(self) -> str | None:
        return self.database_url.get_secret_value() if self.database_url else None

    @field_validator("allowed_origins", "allowed_hosts", mode="before")
    @classmethod
    def _split_list(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return json.loads(value) if value.startswith("[") else value.replace(",", " ").split()

    @field_validator("allowed_origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        origins = tuple(origin.lower().rstrip("/") for origin in origins)
        for origin in origins:
            parts = urlsplit(origin)
            if origin not in ("*", "null") and (not parts.scheme or not parts.netloc or parts.path):
                raise ValueError(f"{origin!r} is not an origin, such as https://game.example")
        return origins

    @field_validator("allowed_hosts")
    @classmethod
    def _names_alone(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            urlsplit(host if "//" in host else f"//{host}").hostname or "" for host in hosts
        )

    @field_validator("api_key", mode="before")
    @classmethod
    def _never_blank(cls, key: Any) -> Any:
        # A secret that failed to load must not open the server.
        if key is None or not str(key).strip():
            raise ValueError("it is empty. Set a key, or remove the setting")
        if isinstance(key, str) and not (key.strip().isascii() and key.strip().isprintable()):
            raise ValueError("it must be printable ASCII, as it is sent in a header")
        return key.strip() if isinstance(key, str) else key

    @model_validator(mode="after")
    def _public_only_on_purpose(self) -> Self:
        if not (self.api_key or self.allow_public or is_loopback(self.host)):
            raise ValueError(
                f"host {self.host} is not loopback, and anyone who can reach it could use the "
                "server. Set ANTIPHON_API_KEY, or pass --allow-public if something else guards it"
            )
        return self


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """Flags that are None were not given."""
    try:
        from_file = (read_document(config) or {}) if config else {}
        if not isinstance(from_file, dict):
            raise ValueError("it must hold a mapping of settings")
    except ValueError as error:
        raise NamedError("invalid_settings", f"{config}: {error}") from None

    class Layered(Settings):
        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            return init_settings, env_settings, InitSettingsSource(settings_cls, from_file)

    if os.environ.get("ANTIPHON_API_KEY") == "":  # any other empty variable counts as unset
        flags["api_key"] = ""
    try:
        return Layered(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        raise NamedError("invalid_settings", f"Invalid settings: {describe(error)}") from None
    except SettingsError as error:
        raise NamedError("invalid_settings", f"Invalid ANTIPHON_ variable: {error}") from None
