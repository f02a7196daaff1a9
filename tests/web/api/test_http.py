"""The engine routes: the official `openai` client on real models, and refusals on fake ones."""

import asyncio
import base64
import io
import json

import httpx
import numpy as np
import openai
import pytest

from agent.audio.file_reader import read_sound, wav_bytes, wav_data_uri
from agent.audio.pcm import RATE, Sound, silence
from tests.antiphon.test_conversation import QUESTION, words
from tests.conftest import FEMALE, MALE
from tests.support.fakes import fake_stack
from tests.support.servers import app_server, eventually

QUIET = wav_bytes(Sound(silence(RATE), RATE))
ASK = {"user_prompt": "Yes?", "schema": {"type": "boolean"}}


@pytest.fixture
def client(real_server):
    with openai.OpenAI(base_url=f"{real_server}/v1", api_key="unused", max_retries=0) as client:
        yield client


def test_transcription_in_each_format(client, recording):
    sound = recording(QUESTION)

    def transcribe(**options):
        file = ("question.wav", wav_bytes(sound))
        return client.audio.transcriptions.create(model="whisper-1", file=file, **options)

    assert words(transcribe(prompt="France, Spain").text) == words(QUESTION)
    assert words(transcribe(response_format="text", language="en")) == words(QUESTION)
    assert transcribe(response_format="srt").startswith("1\n00:00:00,")
    assert [event.type for event in transcribe(stream=True)][-1] == "transcript.text.done"
    verbose = transcribe(response_format="verbose_json", timestamp_granularities=["word"])
    assert words(" ".join(word.word for word in verbose.words)) == words(QUESTION)
    assert verbose.language == "english" and verbose.duration == pytest.approx(sound.seconds, 0.01)
    assert verbose.words[-1].end == pytest.approx(sound.seconds, abs=0.5)


def test_a_batch_keeps_its_order(real_server, recording):
    files = [("file", QUIET), ("file", wav_bytes(recording(QUESTION)))]
    answer = httpx.post(f"{real_server}/v1/audio/transcriptions", files=files, timeout=60).json()
    assert [words(result["text"]) for result in answer["results"]] == [[], words(QUESTION)]


@pytest.mark.parametrize("file_format", ["mp3", "opus", "aac", "flac", "wav"])
def test_speech_can_be_transcribed_back(client, file_format):
    speech = client.audio.speech.create(
        model="tts-1", voice="nova", input=QUESTION, response_format=file_format
    )
    heard = client.audio.transcriptions.create(model="any", file=("a", speech.content))
    # Piper never reads a text twice alike, so a word may be misheard.
    assert len(set(words(QUESTION)) & set(words(heard.text))) > len(words(QUESTION)) / 2


def test_speech_is_streamed_and_can_be_slowed(client):
    asked = {"model": "tts-1", "voice": MALE, "input": f"{QUESTION} " * 3}
    with client.audio.speech.with_streaming_response.create(**asked, response_format="pcm") as pcm:
        assert "content-length" not in pcm.headers
        seconds = len(pcm.read()) / 48_000
    slow = client.audio.speech.create(**asked, speed=0.5).content
    assert read_sound(io.BytesIO(slow), RATE, 99).seconds == pytest.approx(2 * seconds, rel=0.2)


def test_embeddings_tell_speakers_apart(client, recording):
    clips = [
        wav_data_uri(recording(QUESTION, FEMALE)),
        base64.encodebytes(wav_bytes(recording("Good evening to you all.", FEMALE))).decode(),
        wav_data_uri(recording(QUESTION, MALE)),
    ]
    answer = client.embeddings.create(model="any", input=clips, extra_body={"normalize": True})
    her, her_again, him = (np.array(item.embedding) for item in answer.data)
    assert her @ her == pytest.approx(1) and her @ her_again > her @ him + 0.1


def test_models_and_errors_have_openais_shape(client):
    assert "openai/whisper-base" in [model.id for model in client.models.list()]
    with pytest.raises(openai.BadRequestError, match="no voice 'nobody'"):
        client.audio.speech.create(model="tts-1", voice="nobody", input="Hello")


def test_generate_answers_under_the_schema(real_server):
    schema = {"properties": {"pet": {"enum": ["violin", "tiger"]}}, "required": ["pet"]}
    asked = {"context": {"pet": "tiger"}, "user_prompt": "Which pet?", "schema": schema}
    answer = httpx.post(f"{real_server}/v1/generate", json=asked, timeout=60).json()
    assert answer["ok"] and answer["data"]["pet"] in ("violin", "tiger") and answer["ms"] > 0


@pytest.fixture
async def http():
    async with (
        app_server(await fake_stack(), max_http_requests=1) as server,
        httpx.AsyncClient(base_url=f"{server.url}/v1") as http,
    ):
        http.service = server.service
        yield http


async def endless():
    for _ in range(40):
        yield bytes(1 << 16)


@pytest.mark.parametrize(
    ("path", "request_", "status", "cause"),
    [
        ("generate", {"content": "{"}, 400, "JSON"),
        ("generate", {"json": {"user_prompt": "a"}}, 400, "schema: Field required"),
        ("generate", {"json": ASK | {"schema": {"type": "x"}}}, 400, "not a valid JSON Schema"),
        ("generate", {"json": ASK}, 502, "breaks the schema"),
        ("generate", {"content": endless}, 413, "over"),
        ("generate", {"json": ASK, "headers": {"Origin": "https://evil.example"}}, 403, "ORIGINS"),
        ("embeddings", {"json": {"input": ["QQ=="] * 65}}, 400, "64"),
        ("embeddings", {"json": {"input": "http://127.0.0.1:9/a.wav"}}, 400, "not a path or URL"),
        ("embeddings", {"json": {"input": "QUJD"}}, 400, "input 0: This is not audio"),
        ("audio/transcriptions", {"data": {"file": "/tmp/a.wav"}}, 400, "Upload the audio"),
        ("audio/transcriptions", {"files": [("file", QUIET)] * 17}, 400, "Too many files"),
        ("audio/transcriptions", {"files": {"file": QUIET}, "data": {"language": "fr"}}, 400, "fr"),
        ("audio/speech", {"json": {"input": "a" * 4097}}, 400, "4096"),
        ("audio/speech", {"json": {"input": "..."}}, 400, "no words"),
    ],
)
async def test_a_bad_request_gets_a_status_and_the_cause(http, path, request_, status, cause):
    if request_.get("content") is endless:
        request_ = {"content": endless()}
    response = await http.post(path, **request_)
    assert response.status_code == status and cause in response.text
    assert response.json().get("ok") is (False if path == "generate" else None)


async def test_a_path_is_never_read_and_long_audio_is_refused(http, tmp_path):
    (tmp_path / "a.wav").write_bytes(QUIET)
    refusal = await http.post("embeddings", json={"input": str(tmp_path / "a.wav")})
    assert refusal.status_code == 400
    long = wav_data_uri(Sound(silence(61 * 8000), 8000))
    assert (await http.post("embeddings", json={"input": long})).status_code == 413


async def test_a_client_that_hangs_up_frees_the_model_and_its_place(http):
    model = http.service.stack.llm
    model.delay = 60
    waiting = asyncio.create_task(http.post("generate", json=ASK))
    await eventually(lambda: model.running)
    assert (await http.post("generate", json=ASK)).status_code == 429
    waiting.cancel()
    await eventually(lambda: not model.running and not http.service.http_requests)


async def test_speech_comes_as_events_when_asked_and_without_its_markup():
    asked = {
        "model": "any",
        "voice": "ash",
        "input": "The **red** key: $2",
        "response_format": "pcm",
    }
    async with (
        app_server(await fake_stack()) as server,
        openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key="unused") as sdk,
    ):
        whole = (await sdk.audio.speech.create(**asked)).content
        text = (await sdk.audio.speech.create(**asked, stream_format="sse")).text
    *deltas, done = (json.loads(each.removeprefix("data: ")) for each in text.split("\n\n")[:-1])
    assert b"".join(base64.b64decode(each["audio"]) for each in deltas) == whole
    assert done["type"] == "speech.audio.done"
    assert [text for text, _ in server.service.stack.tts.spoken[-2:]] == [
        "The red key:",
        "two dollars",
    ]
