import asyncio

import numpy as np
import pytest
from scipy.signal import fftconvolve

from agent.audio.pcm import RATE, InputFormat, encode
from agent.engines.settings import EngineSettings
from agent.engines.vad.silero import Silero, SileroOptions
from agent.runtime.tasks import now
from sessions.listening.microphone import Microphone
from tests.conftest import FEMALE, MALE
from tests.support.fakes import InlineWorker
from tests.support.virtual_time import on_virtual_clock

REPLY = "The old bridge is closed today. We should take the village path, and judge from there."
DELAY = RATE * 120 // 1000


@pytest.fixture(scope="module")
def detector():
    silero = Silero(SileroOptions(), EngineSettings().cache_dir)
    silero.load()
    silero.worker.close()
    silero.worker = InlineWorker()
    return silero


def through_room(reply, reverb_s):
    length = max(1, int(reverb_s * RATE))
    room = np.random.default_rng(0).normal(size=length) * 10 ** (-3 * np.arange(length) / length)
    room[0] = np.linalg.norm(room)
    echo = fftconvolve(reply, room / np.linalg.norm(room)) * 10 ** (-15 / 20)
    return np.pad(echo, (DELAY, RATE // 2)).astype(np.float32)


async def speech_onsets(detector, reply, microphone):
    """The seconds at which three frames in a row were the caller's."""
    listener, voiced, sent, began = Microphone(detector, InputFormat(), "test"), [], 0, now()
    for start in range(0, len(microphone), 320):
        while sent < min(len(reply), (now() - began + 0.25) * RATE):
            listener.echo.played(reply[sent : sent + 640], now())
            sent += 640
        await asyncio.sleep(0.02)
        data = encode(microphone[start : start + 320], "pcm16")
        voiced += [frame.voiced async for frame in listener.hear(data)]
    return np.flatnonzero(np.convolve(voiced, np.ones(3), "valid") == 3) * 0.032


@pytest.mark.parametrize("voice", [FEMALE, MALE])
@pytest.mark.parametrize("reverb_s", [0, 0.3])
@on_virtual_clock
async def test_the_agents_echo_is_not_speech(detector, recording, voice, reverb_s):
    reply = recording(REPLY, voice).at_rate(RATE)
    echo = through_room(reply, reverb_s)
    assert len(await speech_onsets(detector, reply[:0], echo)) > 50
    assert not len(await speech_onsets(detector, reply, echo))


@pytest.mark.parametrize("echo_level", [0, 1])
@on_virtual_clock
async def test_a_caller_with_the_agents_own_voice_is_heard_over_it(detector, recording, echo_level):
    reply = recording(REPLY).at_rate(RATE)
    microphone = through_room(reply, 0.3) * echo_level
    caller = recording("No, wait a moment.").at_rate(RATE)
    microphone[2 * RATE : 2 * RATE + len(caller)] += caller
    assert 2 <= (await speech_onsets(detector, reply, microphone))[0] < 2.3
