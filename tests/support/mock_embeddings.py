"""VibeVoice-Embed's server. Its vectors are a spectrum on top of a large shared offset."""

import base64
import io

import numpy as np
import soundfile
import soxr
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.mock_http import MockServer


class MockEmbeddings(MockServer):
    def routes(self):
        model = {
            "id": "VibeVoice-Embed",
            "dimensions": 48,
            "sample_rate": 24_000,
            "frame_rate": 7.5,
        }
        return [
            Route("/health", JSONResponse({"status": "ok"})),
            Route("/v1/models", JSONResponse({"data": [model]})),
            Route("/v1/embeddings", self.embed, methods=["POST"]),
        ]

    async def embed(self, request):
        asked = await request.json()
        assert asked["input"].startswith("data:audio/wav;base64,") and not asked["normalize"]
        audio, rate = soundfile.read(io.BytesIO(base64.b64decode(asked["input"].partition(",")[2])))
        audio = soxr.resample(audio, rate, 8000)
        assert len(audio) >= 8000 / 7.5 - 1
        frames = audio[: len(audio) // 256 * 256].reshape(-1, 256) * np.hanning(256)
        spectrum = np.abs(np.fft.rfft(frames)).mean(axis=0)[:48]
        vector = 10 + spectrum / (np.linalg.norm(spectrum) + 1e-9)
        return JSONResponse({"data": [{"index": 0, "embedding": vector.tolist()}]})
