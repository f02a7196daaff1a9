"""`--profile gpu` through the real command: the real llama-server, and mocks for the rest."""

import io
import json
import subprocess
from types import SimpleNamespace

import httpx
import pytest
import soundfile

import antiphon
from agent.audio.pcm import RATE, encode
from tests.agent.engines.conftest import REFERENCE_TEXT, fish_options
from tests.antiphon.test_conversation import speak_live
from tests.conftest import FEMALE, MALE
from tests.support.mock_embeddings import MockEmbeddings
from tests.support.mock_fish import MockFish
from tests.support.mock_http import KEY
from tests.support.mock_qwen import MockVllm, ScriptedQwen
from tests.support.servers import COMMAND, clean_environment, command_server, eventually

QUESTION = "Could you tell me what the weather is like in the hills today?"
AGENT = {"instructions": "Answer in one short sentence.", "fields": {"mood": {"enum": ["warm"]}}}


@pytest.fixture(scope="module")
def gpu(llama_server, references, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    with MockVllm(ScriptedQwen(QUESTION)) as vllm, MockFish() as fish, MockEmbeddings() as vibe:
        settings = {
            "asr": {"url": vllm.url, "api_key": KEY},
            "llm": llama_server,
            "tts": fish_options(fish, str(references), retries=0),
            "embedder": {"url": vibe.url},
        }
        config = folder / "gpu.json"
        config.write_text(json.dumps(settings))
        with command_server(folder, "--profile", "gpu", "--config", config) as url:
            yield SimpleNamespace(url=url, fish=fish, config=config)


@pytest.mark.parametrize(("caller", "voice"), [(FEMALE, "anna"), (MALE, "bert")])
async def test_a_spoken_turn_reaches_fish_with_the_matched_voice(gpu, recording, caller, voice):
    gpu.fish.requests.clear()
    async with antiphon.connect(gpu.url, agent=AGENT) as call:
        await speak_live(call, recording(QUESTION, caller).at_rate(RATE))
        reply = await call.reply()
    assert (reply.transcript, reply.status, reply.voice) == (QUESTION, "completed", voice)
    assert any(event.get("final") is False for event in reply.events) and reply.audio
    clauses = [event["text"] for event in reply.events if event["type"] == "reply.text"]
    sent = gpu.fish.requests[-len(clauses) :]
    assert [request["text"] for request in sent] == [f"[warm] {clause}" for clause in clauses]
    clip = soundfile.info(io.BytesIO(sent[0]["references"][0]["audio"]))
    assert clip.duration == pytest.approx(recording(REFERENCE_TEXT, caller).seconds, abs=0.01)


async def test_a_consenting_caller_is_cloned_for_the_call_only(gpu, recording):
    turn = encode(recording(f"{QUESTION} {QUESTION}").at_rate(RATE), "pcm16")
    start = {"agent": AGENT, "turn_detection": "manual", "voice": "clone"}
    with pytest.raises(antiphon.CallError, match="consent"):
        async with antiphon.connect(gpu.url, **start):
            pass
    async with antiphon.connect(gpu.url, consent=True, **start) as call:
        replies = [await call.say(turn), await call.say(turn)]
        matches = [e for reply in replies for e in reply.events if e["type"] == "voice.matched"]
        assert [match["cloned"] for match in matches] == [False, True]
        assert [text for _, text in gpu.fish.stored.values()] == [f"{QUESTION} {QUESTION}"]
        with pytest.raises(antiphon.CallError, match="no voice"):
            async with antiphon.connect(gpu.url, voice=replies[1].voice):
                pass
    await eventually(lambda: not gpu.fish.stored)


async def test_a_dead_engine_fails_one_reply_and_the_call_survives(gpu):
    async with antiphon.connect(gpu.url, agent=AGENT) as call:
        gpu.fish.stop()
        try:
            with pytest.raises(antiphon.CallError) as failure:
                await call.ask("Hello")
            speech = httpx.post(f"{gpu.url}/v1/audio/speech", json={"input": "Hello"})
        finally:
            gpu.fish.start()
        assert (failure.value.code, speech.status_code) == ("engine_unreachable", 503)
        assert (await call.ask("Hello again")).status == "completed"


def test_the_models_route_shows_the_fish_checkpoint_without_its_path(gpu):
    listing = httpx.get(f"{gpu.url}/v1/models")
    models = {model["role"]: model for model in listing.json()["data"]}
    assert (models["tts"]["id"], models["tts"]["policy"]) == ("V1 · S2-Pro NVFP4", "w4a16")
    assert models["embedder"]["dimensions"] == 48 and "/srv" not in listing.text


def doctor(*arguments, **environment):
    command = [COMMAND, "doctor", *arguments]
    result = subprocess.run(
        command, capture_output=True, text=True, env=clean_environment(**environment)
    )
    lines = result.stdout.splitlines()
    reports = {
        head.split()[1]: f"{head} {body}"
        for head, body in zip(lines[::2], lines[1::2], strict=True)
    }
    return result.returncode, reports


@pytest.mark.slow
def test_doctor_passes_the_cpu_profile():
    status, reports = doctor()
    assert status == 0 and len(reports) == 7
    assert "whisper-base" in reports["asr"] and "Heard" in reports["asr"]


def test_doctor_gives_the_remedy_for_each_failure_and_checks_the_rest(gpu):
    faults = {"ANTIPHON_TTS__API_KEY": "wrong", "ANTIPHON_LLM__BINARY": "missing"}
    status, reports = doctor("--profile", "gpu", "--config", gpu.config, **faults)
    assert status == 1 and "tts.api_key" in reports["tts"] and "llm.binary" in reports["llm"]
    assert all(reports[role].startswith("ok") for role in ("vad", "asr", "embedder"))
