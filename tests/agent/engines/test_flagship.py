"""`--profile gpu` on the real code of each flagship model, tiny and random, and Fish's stand-in."""

import json

import numpy as np

import antiphon
from agent.audio.pcm import RATE, decode, encode
from tests.agent.engines.conftest import fish_options
from tests.conftest import FEMALE, MALE
from tests.support import tiny_models
from tests.support.mock_fish import tone_for
from tests.support.servers import command_server

TURNS = ("Good evening, what is on the fire tonight?", "I will have the stew.", "Thank you kindly.")


async def test_two_spoken_calls_of_three_turns(
    llama_server, qwen35, fish, references, recording, tmp_path
):
    fish.body = lambda text: tone_for(text[:8])  # random words are many, and play in real time
    settings = {
        "asr": {"backend": "transformers", "model": tiny_models.save_qwen(tmp_path / "asr")},
        # Random weights never choose to stop, so they need room to reach the grammar's limits.
        "llm": {"binary": llama_server["binary"], "max_tokens": 500},
        "tts": fish_options(fish, str(references)),
        "embedder": {"model": tiny_models.save_vibevoice(tmp_path / "embedder")},
    }
    # A server from before October 2026 can crash on a recurrent model, and is then restarted.
    settings["llm"] |= {"temperature": 0, "context": 8192, "retries": 8}
    (config := tmp_path / "gpu.json").write_text(json.dumps(settings))
    arguments = ("--profile", "gpu", "--config", config)
    with command_server(
        tmp_path, *arguments, ANTIPHON_MAX_LOAD="0", ANTIPHON_LLM__MODEL=qwen35
    ) as url:
        for voice in (FEMALE, MALE):
            start = {"turn_detection": "manual", "language": "en", "trace": True}
            async with antiphon.connect(url, **start) as call:
                assert call.ready["engines"]["llm"] == "qwen35.gguf"
                for text in TURNS:
                    sound = recording(text, voice).at_rate(RATE)
                    check(await call.say(encode(sound, "pcm16")))
    assert fish.requests


def check(reply):
    types = [event["type"] for event in reply.events]
    order = ["speech.started", "speech.stopped", "reply.text", "reply.done"]
    places = [len(types) - types[::-1].index(each) for each in order]
    assert places == sorted(places) and "error" not in types
    assert reply.status == "completed" and reply.transcript and reply.text
    assert reply.trace["steps"]["reader"]
    samples = decode(reply.audio, "pcm16")
    assert len(reply.audio) % 2 == 0 and 0.01 < np.abs(samples).max() <= 1
