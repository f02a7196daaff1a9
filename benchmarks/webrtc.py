"""WebRTC beside the WebSocket, on `/v1/realtime`.

`python -m benchmarks.webrtc first-sound FOLDER`, and `memory PID` with the server's process id.
"""

from __future__ import annotations

import asyncio
import base64
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import numpy as np
import psutil
import typer
import websockets

from agent.audio.pcm import RATE, Sound, decode, encode
from benchmarks.caller import AUDIBLE
from benchmarks.corpus import clips, spoken
from benchmarks.peer import PeerCaller

URL = "http://127.0.0.1:8000"
FRAME_BYTES, FRAME_S = 960, 0.02

app = typer.Typer()


@asynccontextmanager
async def peer_call(url: str) -> AsyncIterator[PeerCaller]:
    caller = PeerCaller()
    async with httpx.AsyncClient(base_url=url) as http:
        answer = await http.post("/v1/realtime/calls", content=await caller.offer())
        await caller.accept(answer.raise_for_status().text)
        yield caller
        await http.post(f"{answer.headers['location']}/hangup")
    await caller.peer.close()


async def over_webrtc(url: str, pcm: bytes) -> float:
    async with peer_call(url) as caller:
        await asyncio.sleep(1)
        ended = await caller.play(pcm)
        while not caller.sounds:
            await asyncio.sleep(0.01)
        return caller.sounds[0] - ended


async def over_websocket(url: str, pcm: bytes) -> float:
    async with websockets.connect(f"ws{url[4:]}/v1/realtime", compression=None) as socket:

        async def first_sound() -> float:
            while True:
                event = json.loads(await socket.recv())
                is_sound = event["type"] == "response.output_audio.delta"
                sound = base64.b64decode(event["delta"]) if is_sound else b""
                if (np.frombuffer(sound, "<i2") > AUDIBLE).any():
                    return time.monotonic()

        heard, began = asyncio.create_task(first_sound()), time.monotonic()
        stream, sent = bytes(50 * FRAME_BYTES) + pcm, 0
        while not heard.done():
            await asyncio.sleep(began + sent * FRAME_S - time.monotonic())
            frame = stream[sent * FRAME_BYTES :][:FRAME_BYTES].ljust(FRAME_BYTES, b"\0")
            audio, sent = base64.b64encode(frame).decode(), sent + 1
            await socket.send(json.dumps({"type": "input_audio_buffer.append", "audio": audio}))
        return heard.result() - began - (len(stream) - 1) // FRAME_BYTES * FRAME_S


@app.command()
def first_sound(folder: Path, turns: int = 12, url: str = URL) -> None:
    waits: dict[str, list[float]] = {"over_websocket": [], "over_webrtc": []}
    for number, row in enumerate(clips(folder, "orders")[: turns + 1]):
        pcm = encode(Sound(decode(spoken(row), "pcm16"), RATE).at_rate(24_000), "pcm16")
        # The second has the first's prompt in the cache, so they take turns at it.
        for way in (over_websocket, over_webrtc)[:: 1 if number % 2 else -1]:
            waits[way.__name__].append(1000 * asyncio.run(way(url, pcm)))
    for name, each in waits.items():
        print(f"{name}: median {np.median(each[1:]):.0f} ms")
    later = np.subtract(waits["over_webrtc"], waits["over_websocket"])[1:]
    print(f"WebRTC is later by {np.median(later):.0f} ms, at the median of the same clips")


@app.command()
def memory(pid: int, calls: int = 200, url: str = URL) -> None:
    async def call() -> None:
        async with peer_call(url):
            await asyncio.sleep(0.2)

    async def run() -> None:
        for done in range(4, calls + 1, 4):
            await asyncio.gather(*(call() for _ in range(4)))
            if done % 40 == 0:
                server = psutil.Process(pid)
                held = f"{server.memory_info().rss >> 20} MiB, {server.num_threads()} threads"
                print(f"{done} calls: {held}, {server.num_fds()} files", flush=True)

    asyncio.run(run())


if __name__ == "__main__":
    app()
