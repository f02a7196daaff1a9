"""One scripted caller of `antiphon load`: it speaks in real time, and times what comes back."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from antiphon.client import Call
from antiphon.connection import Event

FRAME_BYTES, FRAME_S = 640, 0.02  # of 16 kHz PCM
REPLY_TIMEOUT_S = 30
LISTEN_BEFORE_BARGE_IN_S = 0.5


@dataclass(frozen=True)
class Clip:
    pcm: bytes  # ends with its last word
    onset_s: float  # where its first word starts


@dataclass
class Turn:
    caller: int
    number: int
    began: float
    outcome: str = "missed"  # or answered, or cut_off
    ms: dict[str, float] = field(default_factory=dict)
    longest_gap_ms: float = 0


class ScriptedCaller:
    def __init__(self, call: Call, number: int, on_error: Callable[[str], None]) -> None:
        self._call = call
        self._number = number
        self._on_error = on_error
        self._frames: asyncio.Queue[bytes] = asyncio.Queue()  # one clip at most
        self._turn = Turn(number, 0, 0)
        self._answering = self._turn  # whose reply is playing
        self._first_sound: asyncio.Future[float] = asyncio.Future()
        self._paused: asyncio.Future[float] = asyncio.Future()
        self._silent = asyncio.Event()
        self._silent.set()
        self._runs_out_at: float | None = None

    async def run(
        self, script: Iterator[tuple[Clip, bool]], every_s: float, on_turn: Callable[[Turn], None]
    ) -> None:
        """Each clip comes with whether it talks over the reply to the one before."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._microphone()), group.create_task(self._listen())]
            for number, (clip, barges_in) in enumerate(script, 1):
                if barges_in:
                    await asyncio.sleep(LISTEN_BEFORE_BARGE_IN_S)
                else:
                    await self._hear_out()
                    await asyncio.sleep(self._turn.began + every_s - time.monotonic())
                on_turn(await self._take_turn(number, clip))
            await self._hear_out()
            for task in tasks:
                task.cancel()

    async def _hear_out(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._silent.wait(), REPLY_TIMEOUT_S)

    async def _take_turn(self, number: int, clip: Clip) -> Turn:
        turn = self._turn = Turn(self._number, number, time.monotonic())
        self._first_sound, self._paused = asyncio.Future(), asyncio.Future()
        for start in range(0, len(clip.pcm), FRAME_BYTES):
            self._frames.put_nowait(clip.pcm[start : start + FRAME_BYTES])
        await self._frames.join()
        ended = time.monotonic()
        if self._first_sound.done():
            turn.outcome = "cut_off"
            return turn
        if self._paused.done():
            # Counted back from the end, since the microphone keeps its own beat.
            onset = ended - len(clip.pcm) / FRAME_BYTES * FRAME_S + clip.onset_s
            turn.ms["barge_in"] = (self._paused.result() - onset) * 1000
        await asyncio.wait([self._first_sound], timeout=REPLY_TIMEOUT_S)
        if self._first_sound.done():
            turn.outcome = "answered"
            turn.ms["voice_to_voice"] = (self._first_sound.result() - ended) * 1000
        return turn

    async def _microphone(self) -> None:
        due = time.monotonic()
        while True:
            speaking = not self._frames.empty()
            frame = self._frames.get_nowait() if speaking else bytes(FRAME_BYTES)
            due += len(frame) / FRAME_BYTES * FRAME_S
            await asyncio.sleep(due - time.monotonic())
            await self._call.send_audio(frame)
            if speaking:
                self._frames.task_done()

    async def _listen(self) -> None:
        async for event in self._call:
            self._note(event, time.monotonic())
            if event["type"] == "action":
                await self._call.send("action.result", id=event["id"])

    def _note(self, event: Event, at: float) -> None:
        match event["type"]:
            case "reply.started":
                self._answering, self._runs_out_at = self._turn, None
                self._silent.clear()
            case "audio":
                if self._answering is self._turn and not self._first_sound.done():
                    self._first_sound.set_result(at)
                runs_out_at, turn = self._runs_out_at or at, self._answering
                turn.longest_gap_ms = max(turn.longest_gap_ms, (at - runs_out_at) * 1000)
                rate = self._call.ready["audio_out"]["rate"]
                self._runs_out_at = max(runs_out_at, at) + len(event["data"]) / 2 / rate
            case "reply.paused":
                self._runs_out_at = None
                if not self._paused.done():
                    self._paused.set_result(at)
            case "reply.done":
                self._answering.ms |= event["timings"]
                self._silent.set()
            case "session.ready":
                self._on_error("reconnected")
            case "error":
                self._on_error(event["code"])
