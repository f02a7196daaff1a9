"""Which engine serves each role, and with what options. Imports no model library."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

from agent.runtime.cores import usable_cores
from agent.text.languages import Language

DEFAULT_CHAT_MODEL = "Qwen/Qwen2.5-1.5B-Instruct-GGUF/qwen2.5-1.5b-instruct-q4_k_m.gguf"
FALLBACK_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FLAGSHIP_CHAT_MODEL = "bartowski/Qwen_Qwen3.5-9B-GGUF/Qwen_Qwen3.5-9B-Q4_K_M.gguf"

PROFILES = {
    "cpu": {
        "vad": "silero",
        "asr": "whisper",
        "llm": "llama-cpp",
        "tts": "piper",
        "embedder": "resemblyzer",
        "grounding": "minilm",
        "turn_model": "smart-turn",
    },
    "gpu": {
        "vad": "silero",
        "asr": "qwen3-asr",
        "llm": "llama-server",
        "tts": "fish",
        "embedder": "vibevoice",
        "grounding": "none",
        "turn_model": "smart-turn",
    },
}


def _default_threads() -> int:
    return min(usable_cores(), 4)  # models this small gain little beyond four


Threads = Annotated[int, Field(ge=1, le=256, default_factory=_default_threads)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


Url = Annotated[str, Field(pattern=r"^https?://[^\s/]+(/\S*)?$")]
Share = Annotated[float, Field(gt=0, le=1)]
Dtype = Literal["auto", "float32", "bfloat16", "float16"]


class RemoteOptions(Options):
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


class SileroOptions(Options):
    engine: Literal["silero"] = "silero"
    threshold: float = Field(0.5, gt=0, lt=1)


class WebrtcOptions(Options):
    engine: Literal["webrtc"] = "webrtc"
    aggressiveness: int = Field(2, ge=0, le=3)


class WhisperOptions(Options):
    engine: Literal["whisper"] = "whisper"
    model: str = "openai/whisper-base"
    threads: Threads


class QwenModelOptions(RemoteOptions):
    backend: Literal["vllm", "server", "transformers"] = "vllm"  # `server` if there is a url
    model: str | None = None  # the backends need different checkpoints
    gpu_memory_utilization: Share
    tensor_parallel_size: int = Field(1, ge=1)
    enforce_eager: bool = False
    device: str = "auto"
    dtype: Dtype = "auto"

    @model_validator(mode="before")
    @classmethod
    def _server_if_there_is_a_url(cls, given: Any) -> Any:
        has_url = isinstance(given, dict) and given.get("url")
        return {"backend": "server", **given} if has_url else given

    @model_validator(mode="after")
    def _url_only_for_a_server(self) -> Self:
        if (self.backend == "server") != bool(self.url):
            raise ValueError("the backend 'server' needs a url, and the others take none")
        return self


class AlignerOptions(QwenModelOptions):
    backend: Literal["vllm", "server", "transformers"] = "transformers"
    gpu_memory_utilization: Share = 0.1
    enforce_eager: bool = True


class QwenOptions(QwenModelOptions, PooledOptions):
    engine: Literal["qwen3-asr"] = "qwen3-asr"
    gpu_memory_utilization: Share = 0.25
    chunk_s: float = Field(2, ge=0.2, le=30)
    unfixed_chunks: int = Field(2, ge=0)
    unfixed_tokens: int = Field(5, ge=0)
    itn: bool = False
    aligner: AlignerOptions = AlignerOptions()


class SamplingOptions(Options):
    temperature: float = Field(0.3, ge=0, le=2)
    max_tokens: int = Field(384, ge=16, le=8192)


class LlamaCppOptions(SamplingOptions):
    engine: Literal["llama-cpp"] = "llama-cpp"
    model: str | None = None  # the default model, which alone may fall back
    context: int = Field(4096, ge=512)
    gpu_layers: int = Field(0, ge=-1)
    cache_mb: int = Field(128, ge=0)
    threads: Threads


class LlamaServerOptions(SamplingOptions, PooledOptions):
    """Reached at `url`, or else launched with the options here."""

    engine: Literal["llama-server"] = "llama-server"
    model: str = FLAGSHIP_CHAT_MODEL
    binary: str = "llama-server"
    slots: int = Field(4, ge=1, le=256)
    context: int = Field(4096, ge=512)  # of each slot
    gpu_layers: int = Field(99, ge=0)
    arguments: tuple[str, ...] = ()


class PiperOptions(Options):
    engine: Literal["piper"] = "piper"
    model: str = "rhasspy/piper-voices"
    voices: tuple[str, ...] | None = Field(None, min_length=1, max_length=64)
    threads: Threads


class FishOptions(PooledOptions):
    engine: Literal["fish"] = "fish"
    api: Literal["fish", "vllm-omni"] = "fish"
    url: Url = "http://127.0.0.1:8080"
    timeout_s: float = Field(60, gt=0)  # a clause comes all at once, when it is finished
    references: Path | None = None  # a folder of clips; otherwise rendered from `render_from`
    language: Language = "en"  # of the folder's clips
    render_from: PiperOptions = Field(default_factory=lambda: PiperOptions.model_validate({}))
    temperature: float = Field(0.8, ge=0.1, le=1)
    top_p: float = Field(0.8, ge=0.1, le=1)


class VibeVoiceOptions(RemoteOptions):
    """Reached at `url`, or else loaded with the options here."""

    engine: Literal["vibevoice"] = "vibevoice"
    model: str = "lemuriandezapada/VibeVoice-Embed"
    accept_code: str | None = Field(None, pattern=r"^([0-9a-f]{40}|local)$")
    device: str = "auto"
    dtype: Dtype = "float32"


class ResemblyzerOptions(Options):
    engine: Literal["resemblyzer"] = "resemblyzer"


class GroundingOptions(Options):
    engine: Literal["minilm", "none"] = "minilm"
    model: str = "sentence-transformers/all-MiniLM-L6-v2"


class TurnModelOptions(Options):
    engine: Literal["smart-turn", "none"] = "smart-turn"
    threads: Threads


class StackSettings(BaseModel):
    """A profile names the default engine of each role; a role's `engine` overrides it."""

    profile: Literal["cpu", "gpu"] = "cpu"
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("antiphon"))
    vad: SileroOptions | WebrtcOptions = Field(discriminator="engine")
    asr: WhisperOptions | QwenOptions = Field(discriminator="engine")
    llm: LlamaCppOptions | LlamaServerOptions = Field(discriminator="engine")
    tts: PiperOptions | FishOptions = Field(discriminator="engine")
    embedder: ResemblyzerOptions | VibeVoiceOptions = Field(discriminator="engine")
    grounding: GroundingOptions
    turn_model: TurnModelOptions

    @model_validator(mode="before")
    @classmethod
    def _apply_profile(cls, given: dict[str, Any]) -> dict[str, Any]:
        filled = dict(given)
        for role, engine in PROFILES.get(str(given.get("profile")), PROFILES["cpu"]).items():
            options = given.get(role) or {}
            if isinstance(options, dict):
                filled[role] = {"engine": engine, **options}
        return filled
