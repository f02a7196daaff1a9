"""Fish's own server and vLLM-Omni's speech route, with their quirks. Both answer with a tone."""

import asyncio
import base64
import io
import re
import threading
from typing import Literal

import msgpack
import numpy as np
import soundfile
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from agent.audio.pcm import encode
from tests.support.mock_http import MockServer


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Clip(Strict):
    audio: bytes
    text: str


class TtsRequest(Strict):
    text: str
    streaming: bool = False
    format: Literal["wav", "mp3"] = "wav"
    references: list[Clip] = []
    reference_id: str | None = Field(None, pattern=r"^[A-Za-z0-9_ -]{1,255}$")
    use_memory_cache: Literal["on", "off"] = "off"
    max_new_tokens: int = 1024
    temperature: float = Field(0.8, ge=0.1, le=1)
    top_p: float = Field(0.8, ge=0.1, le=1)


class OmniRequest(Strict):
    input: str
    voice: Literal["default"]
    response_format: Literal["pcm"]
    stream: bool
    stream_format: Literal["audio"]
    ref_audio: str = Field(pattern=r"^data:audio/wav;base64,")
    ref_text: str
    max_new_tokens: int


def tone_for(text):
    seconds = len(re.sub(r"\[.*?\] ?", "", text)) * 0.03
    return encode(0.4 * np.sin(np.arange(int(44_100 * seconds), dtype="f") / 20), "pcm16")


def in_odd_pieces(data):
    return [data[start : start + 4097] for start in range(0, len(data), 4097)]


class MockFish(MockServer):
    def __init__(self, nvfp4=True):
        self.nvfp4 = nvfp4
        self.requests, self.stored, self.empty_folders = [], {}, set()
        self.at_once = self.most_at_once = 0
        self.may_finish = threading.Event()
        self.may_finish.set()
        self.body = tone_for
        super().__init__()

    def guards(self, path):
        return True

    def routes(self):
        model = {"model": "V1 · S2-Pro NVFP4", "checkpoint": "/srv/private", "policy": "w4a16"}
        return [
            Route("/v1/health", JSONResponse({"status": "ok"})),
            Route("/v1/tts", self.tts, methods=["POST"]),
            Route("/v1/references/add", self.add, methods=["POST"]),
            Route("/v1/references/list", self.list),
            Route("/v1/references/delete", self.delete, methods=["DELETE"]),
            *([Route("/v1/model", JSONResponse(model))] if self.nvfp4 else []),
        ]

    async def tts(self, request):
        if request.headers["content-type"] != "application/msgpack":
            return Response(status_code=415)
        fields = msgpack.unpackb(await request.body())
        asked = TtsRequest(**fields)
        assert asked.streaming and asked.format == "wav"
        if asked.reference_id and asked.reference_id not in self.stored:
            self.empty_folders.add(asked.reference_id)  # and it speaks all the same
        self.requests.append(fields)
        self.at_once += 1
        self.most_at_once = max(self.most_at_once, self.at_once)
        await asyncio.to_thread(self.may_finish.wait, 30)  # whoever has hung up
        await asyncio.sleep(0.01)
        self.at_once -= 1
        return StreamingResponse(in_odd_pieces(self.body(asked.text)), media_type="audio/wav")

    async def add(self, request):
        form = await request.form()
        if form["id"] in self.stored or form["id"] in self.empty_folders:
            return self.answer(request, {"success": False}, 409)
        self.stored[form["id"]] = (soundfile.info(form["audio"].file).duration, form["text"])
        return self.answer(request, {"success": True})

    async def list(self, request):
        return self.answer(request, {"success": True, "reference_ids": sorted(self.stored)})

    async def delete(self, request):
        found = self.stored.pop((await request.json())["reference_id"], None)
        return self.answer(request, {"success": bool(found)}, 200 if found else 404)

    def answer(self, request, body, status=200):
        if request.headers.get("accept") == "application/json":
            return JSONResponse(body, status)
        return Response(msgpack.packb(body), status, media_type="application/msgpack")


class MockOmni(MockServer):
    def __init__(self):
        self.requests = []
        super().__init__()

    def guards(self, path):
        return path.startswith("/v1")

    def routes(self):
        return [
            Route("/health", Response()),
            Route("/v1/models", JSONResponse({"data": [{"id": "fishaudio/s2-pro"}]})),
            Route("/v1/audio/speech", self.speech, methods=["POST"]),
        ]

    async def speech(self, request):
        asked = OmniRequest(**await request.json())
        clip = io.BytesIO(base64.b64decode(asked.ref_audio.partition(",")[2]))
        assert asked.stream and 1 <= soundfile.info(clip).duration <= 30
        self.requests.append(asked)
        return StreamingResponse(in_odd_pieces(tone_for(asked.input)), media_type="audio/pcm")
