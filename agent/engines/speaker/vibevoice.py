"""VibeVoice-Embed, in this process or on its embeddings server.

Its vectors are left unnormalised, because the voice library centres them first.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from agent.audio.file_reader import wav_data_uri
from agent.audio.pcm import Samples, Sound, silence
from agent.engines import hub
from agent.engines.base import SpeakerEmbedder, Threaded
from agent.engines.native import torch_device
from agent.engines.options import (
    Dtype,
    EngineSpec,
    RemoteOptions,
)
from agent.engines.remote import Remote
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket


class VibeVoiceOptions(RemoteOptions):
    """Reached at `url`, or else loaded with the options here."""

    model: str = "lemuriandezapada/VibeVoice-Embed"
    accept_code: str | None = Field(None, pattern=r"^([0-9a-f]{40}|local)$")
    device: str = "auto"
    dtype: Dtype = "float32"


class VibeVoiceLocal(Threaded, SpeakerEmbedder):
    def __init__(self, options: VibeVoiceOptions) -> None:
        super().__init__("speaker embedder")
        self.model = hub.label(options.model)
        self._options = options

    def load(self) -> None:
        import transformers

        folder, own_code = self._checkpoint()
        network = transformers.AutoModel.from_pretrained(
            folder, dtype=self._options.dtype, trust_remote_code=own_code
        )
        self._extractor = None
        if own_code:
            self._rate = int(network.config.sampling_rate)
        else:  # Transformers' own acoustic tokenizer, of which only the encoder is needed
            self._extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
            self._rate = int(self._extractor.sampling_rate)
            network = getattr(network, "encoder", network)
        self._hop = int(network.config.hop_length)
        self._network = network.to(torch_device(self._options.device)).eval()
        self.details = {"dimensions": len(self._embed(silence())), "sample_rate": self._rate}

    async def embed(self, sound: Sound, ticket: Ticket) -> Samples:
        return await self.worker.run(ticket, lambda: self._embed(sound.at_rate(self._rate)))

    def _checkpoint(self) -> tuple[Path, bool]:
        """The folder, and whether it brings code, which runs only at a revision accepted."""
        model, accepted = self._options.model, self._options.accept_code
        local = hub.is_local(model)
        if accepted and local == (accepted == "local"):
            folder = hub.fetch_folder(model, None if local else accepted)
            references = _code_references(folder / "config.json")
            if any("--" in reference for reference in references):
                raise NamedError(
                    "model_unavailable",
                    f"{model} loads code from another repository, which no revision here pins.",
                )
            return folder, bool(references)
        config = Path(model).expanduser() / "config.json"
        if not local:
            config = hub.fetch_file(model, config.name)
        if _code_references(config):
            raise NamedError(
                "model_unavailable",
                f"{model} runs its own Python code. Read it, then set embedder.accept_code to "
                f"{'local' if local else config.parent.name}, or set embedder.url to its server.",
            )
        return hub.fetch_folder(model), False

    def _embed(self, audio: Samples) -> Samples:
        import torch

        audio = np.pad(audio, (0, max(0, self._hop - len(audio))))
        if self._extractor:
            wave = self._extractor(audio, sampling_rate=self._rate)["input_values"]
        else:
            wave = torch.from_numpy(audio)[None, None]
        with torch.inference_mode():
            output = self._network(wave.to(self._network.device, self._network.dtype))
        vector = output.latents.mean(dim=1) if self._extractor else output.pooler_output
        return np.asarray(vector[0].float().cpu().numpy(), np.float32)


def _code_references(config: Path) -> list[str]:
    try:
        settings: dict[str, Any] = json.loads(config.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise NamedError("model_unavailable", f"Cannot read {config}: {error}") from None
    return [str(reference) for reference in settings.get("auto_map", {}).values()]


class VibeVoiceServer(SpeakerEmbedder):
    def __init__(self, options: VibeVoiceOptions) -> None:
        self._remote = Remote("The embeddings server", "embedder", options)

    async def start(self) -> None:
        await self._remote.wait_until_up("/health")
        loaded = await self._remote.json("GET", "/v1/models")
        with self._remote.expecting("/v1/models"):
            served = loaded["data"][0]
            self.model = str(served["id"])
            self.details = {key: int(served[key]) for key in ("dimensions", "sample_rate")}
            self._frame_s = 1 / float(served["frame_rate"])

    async def is_up(self) -> bool:
        return await self._remote.is_up("/health")

    async def close(self) -> None:
        await self._remote.close()

    async def embed(self, sound: Sound, ticket: Ticket) -> Samples:
        # Always a file that we made: the server would read any other string as a path.
        missing = max(0, int(self._frame_s * sound.rate) + 1 - len(sound.samples))
        clip = wav_data_uri(Sound(np.pad(sound.samples, (0, missing)), sound.rate))
        answer = await self._remote.json(
            "POST", "/v1/embeddings", json={"input": clip, "normalize": False}
        )
        with self._remote.expecting("/v1/embeddings"):
            vector = np.asarray_chkfinite(answer["data"][0]["embedding"], np.float32)
            return vector.reshape(self.details["dimensions"])


ENGINE = EngineSpec(
    VibeVoiceOptions, lambda given, _: (VibeVoiceServer if given.url else VibeVoiceLocal)(given)
)
