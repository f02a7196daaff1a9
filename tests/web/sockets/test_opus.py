import numpy as np
import pytest

import antiphon
from agent.audio.opus import OpusDecoder, OpusEncoder
from agent.audio.pcm import RATE, decode, encode
from agent.errors import NamedError

OPUS = {"format": "opus", "rate": RATE}


async def test_a_call_in_opus_is_heard_both_ways_in_a_fraction_of_the_bytes(real_server, recording):
    speech = encode(recording("Please open the door.").at_rate(RATE), "pcm16")
    start = {"audio_in": OPUS, "audio_out": OPUS, "turn_detection": "manual"}
    async with antiphon.connect(real_server, **start) as call:
        for packet in OpusEncoder(RATE).encode(speech + bytes(3200)):
            await call.send("audio", data=packet)
        await call.send("turn.commit")
        events = []
        while (event := await anext(call))["type"] != "reply.done":
            events.append(event)
    assert call.ready["audio_out"] == OPUS
    assert [each["name"] for each in events if each["type"] == "action"] == ["open_door"]
    packets, decoder = [e["data"] for e in events if e["type"] == "audio"], OpusDecoder(RATE)
    pcm = b"".join(map(decoder.decode, packets))
    assert len(pcm) == pytest.approx(640 * len(packets), abs=640)
    assert sum(map(len, packets)) < len(pcm) / 6 and np.abs(decode(pcm, "pcm16")).max() > 0.1


def test_noise_is_decoded_or_refused_and_the_stream_goes_on():
    chance, decoder, refused = np.random.default_rng(0), OpusDecoder(RATE), 0
    for packet in [b"", b"OggS" + bytes(60), *(chance.bytes(n % 90) for n in range(500))]:
        try:
            decoder.decode(packet)
        except NamedError:
            refused += 1
    assert refused and decoder.decode(OpusEncoder(RATE).encode(bytes(640))[0])
