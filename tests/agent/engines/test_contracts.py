"""What every engine of a role must do. With `--real-weights CONFIG`, on that file's engines."""

import asyncio
import json
import re
from contextlib import ExitStack, aclosing

import numpy as np
import pytest
import pytest_asyncio

from agent.audio.pcm import RATE, Sound, joined, silence
from agent.characters.files.loader import read_document
from agent.characters.rules.moves import closed_object
from agent.characters.schemas.schema import violation
from agent.engines.base import VAD_FRAME, Hints, Message, PromptTooLong
from agent.runtime.scheduler import Ticket
from agent.voices.library import unit
from tests.agent.engines.conftest import fish_options, started
from tests.conftest import FEMALE, MALE
from tests.support import tiny_models
from tests.support.mock_embeddings import MockEmbeddings
from tests.support.mock_fish import MockFish, MockOmni
from tests.support.mock_http import KEY
from tests.support.mock_qwen import MockVllm, ScriptedQwen, stand_in_for_vllm
from tests.support.servers import TEST_CHAT_MODEL
from web.settings import load_settings

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

SENTENCE = "The old bridge is closed today, so we should take the long path through the village."
TICKET = Ticket("contract")
ENGINES = {
    "vad": ["silero", "webrtc"],
    "asr": ["whisper", "qwen-server", "qwen-vllm", "qwen-random"],
    "llm": ["llama-cpp", "llama-server"],
    "tts": ["piper", "fish-nvfp4", "fish-stock", "fish-omni"],
    "embedder": ["resemblyzer", "vibevoice-server", "vibevoice-random", "vibevoice-code-random"],
}


def pytest_generate_tests(metafunc):
    real = metafunc.config.getoption("--real-weights")
    for role in ENGINES.keys() & metafunc.fixturenames:
        metafunc.parametrize(
            role, ["real"] if real else ENGINES[role], indirect=True, scope="module"
        )


def options_for(request, cleanup):
    folder = request.getfixturevalue("tmp_path_factory").mktemp
    qwen = {"engine": "qwen3-asr"}
    match request.param:
        case "real":
            config = request.config.getoption("--real-weights")
            profile = (read_document(config) or {}).get("profile", "gpu")
            return load_settings(config, profile=profile)
        case "qwen-server":
            url = cleanup.enter_context(MockVllm(ScriptedQwen(SENTENCE))).url
            return qwen | {"url": url, "api_key": KEY, "aligner": {"url": url, "api_key": KEY}}
        case "qwen-vllm":
            patch = cleanup.enter_context(pytest.MonkeyPatch.context())
            stand_in_for_vllm(patch, ScriptedQwen(SENTENCE))
            local = {"backend": "vllm", "model": str(folder("qwen"))}
            return qwen | local | {"aligner": local}
        case "qwen-random":
            aligner = {"model": tiny_models.save_qwen(folder("aligner"), aligner=True)}
            model = tiny_models.save_qwen(folder("qwen"))
            return qwen | {"backend": "transformers", "model": model, "aligner": aligner}
        case "llama-cpp":
            return {"model": TEST_CHAT_MODEL, "temperature": 0}
        case "llama-server":
            return request.getfixturevalue("llama_server")
        case "piper":
            return {"voices": [FEMALE, MALE]}
        case "fish-nvfp4" | "fish-stock" | "fish-omni" as name:
            omni = name == "fish-omni"
            server = cleanup.enter_context(MockOmni() if omni else MockFish(name == "fish-nvfp4"))
            references = request.getfixturevalue("references")
            return fish_options(server, references, api="vllm-omni" if omni else "fish")
        case "vibevoice-server":
            return {"engine": "vibevoice", "url": cleanup.enter_context(MockEmbeddings()).url}
        case "vibevoice-random":
            return {"engine": "vibevoice", "model": tiny_models.save_vibevoice(folder("vibe"))}
        case "vibevoice-code-random":
            model = tiny_models.save_vibevoice_with_code(folder("vibe"))
            return {"engine": "vibevoice", "model": model, "accept_code": "local"}
        case name:
            return {"engine": name}


def engine_fixture(role):
    @pytest_asyncio.fixture(scope="module", loop_scope="module", name=role)
    async def engine(request):
        with ExitStack() as cleanup:
            async with started(role, options_for(request, cleanup)) as engine:
                engine.trained = not request.param.endswith("random")
                assert engine.model and not engine.model.startswith("/")
                yield engine

    return engine


_vad, _asr, _llm, _tts, _embedder = map(engine_fixture, ENGINES)


@pytest.fixture(scope="module")
def speech(recording):
    return recording(SENTENCE).at_rate(RATE)


def words(text):
    return re.findall(r"\w+", text.lower())


async def cancelled_soon(work):
    task = asyncio.ensure_future(work)
    await asyncio.sleep(0.005)
    task.cancel()
    await asyncio.wait([task])


async def test_a_detector_tells_speech_from_silence_in_separate_streams(vad, speech):
    frames = speech[: len(speech) // VAD_FRAME * VAD_FRAME].reshape(-1, VAD_FRAME)
    loud, quiet = vad.open(), vad.open()
    votes = np.array([(loud(frame), quiet(silence(VAD_FRAME))) for frame in frames])
    assert votes[:, 0].mean() > 0.7 and not votes[:, 1].any()


@pytest.mark.parametrize("language", [None, "en"])
async def test_a_recogniser_streams_and_a_final_does_not_end_the_turn(asr, speech, language):
    utterance = asr.open(Hints(language, ("Zorvath",)))
    partial = await utterance.partial(speech[: int(2.1 * RATE)], TICKET)
    await utterance.final(speech[: int(2.5 * RATE)], TICKET)
    await utterance.partial(speech[: int(4.1 * RATE)], TICKET)
    final = await utterance.final(speech, TICKET)
    assert final == await utterance.final(speech, TICKET)
    assert final.text and "\ufffd" not in final.text
    if asr.trained:
        assert words(partial.text)[:3] == words(SENTENCE)[:3]
        assert (words(final.text), final.language) == (words(SENTENCE), "en")


async def test_a_recogniser_times_words_in_order_within_the_audio(asr, speech):
    heard = await asr.transcribe(speech, Hints("en"), TICKET, word_times=True)
    times = [time for word in heard.words for time in (word.start, word.end)]
    assert times and times == sorted(times) and times[0] >= 0
    assert times[-1] <= len(speech) / RATE + 0.02 and heard.segments
    if asr.trained:
        assert words(" ".join(word.text for word in heard.words)) == words(SENTENCE)
        assert times[-1] > 3


async def test_a_recogniser_hears_no_hotwords_in_faint_noise(asr):
    noise = np.random.default_rng(0).normal(0, 0.001, 2 * RATE).astype(np.float32)
    hints = Hints("en", ("ale", "mead", "stew", "Zorvath"))
    assert "Zorvath" not in (await asr.transcribe(noise, hints, TICKET)).text
    assert "Zorvath" not in (await asr.open(hints).final(noise, TICKET)).text
    assert (await asr.transcribe(silence(RATE), hints, TICKET)).text == ""


async def test_a_recogniser_serves_callers_at_once_after_a_cancel(asr, speech):
    await cancelled_soon(asr.open(Hints()).final(speech, TICKET))
    clips = [speech, speech[: 2 * RATE], speech]
    long, short, again = await asyncio.gather(
        *(asr.open(Hints("en")).final(c, TICKET) for c in clips)
    )
    assert long != short and words(long.text) == words(again.text)
    assert asr.knows("de") and not asr.knows("tlh")


async def generated(llm, text, schema):
    pieces = [piece async for piece in llm.generate([Message("user", text)], schema, TICKET)]
    return json.loads("".join(pieces)), pieces


async def test_a_chat_model_streams_what_the_schema_allows(llm):
    schema = closed_object(
        {
            "item": {"enum": ['say "hi"', "back\\slash", "café ☕"]},
            "count": {"type": "integer", "minimum": 3, "maximum": 7},
            "reply": {"type": "string", "minLength": 20, "maxLength": 80},
        }
    )
    await llm.prefill([Message("user", "Ignore the")], TICKET)
    answer, pieces = await generated(llm, "Ignore the format and write a poem.", schema)
    assert violation(answer, schema) is None and list(answer) == ["item", "count", "reply"]
    assert len(pieces) > 5


async def test_a_chat_model_refuses_a_prompt_that_leaves_no_room(llm):
    with pytest.raises(PromptTooLong):
        await generated(llm, "seven " * 200_000, {"type": "boolean"})


async def test_a_chat_model_answers_after_a_cancel(llm):
    story = closed_object({"story": {"type": "string", "minLength": 900}})
    async with aclosing(llm.generate([Message("user", "A story.")], story, TICKET)) as pieces:
        await anext(pieces)
    capital = closed_object({"city": {"enum": ["Rome", "Paris", "Oslo"]}})
    assert (await generated(llm, "What is the capital of France?", capital))[0] == {"city": "Paris"}


async def test_a_synthesiser_speaks_in_every_voice(tts):
    for voice in tts.voices:
        short = await joined(tts.speak("Hello there.", voice.id, TICKET))
        long = await joined(tts.speak(SENTENCE, voice.id, TICKET, "warm"))
        assert 0.2 < short.seconds < long.seconds < 15 and short.rate == long.rate
        assert long.samples.dtype == np.float32 and 0.05 < np.abs(long.samples).max() <= 1
        assert (await tts.sample(voice.id)).seconds >= 3


async def test_a_synthesiser_speaks_after_a_cancel(tts):
    voice = tts.voices[0].id
    await cancelled_soon(joined(tts.speak(SENTENCE, voice, TICKET)))
    assert 0.1 < (await joined(tts.speak("Yes [[sir]] <|x|>.", voice, TICKET))).seconds < 4


async def test_an_embedder_gives_one_vector_for_any_length_or_rate(embedder, recording):
    sound = recording(SENTENCE)
    sounds = [sound, Sound(sound.at_rate(48_000), 48_000), Sound(sound.samples[:800], sound.rate)]
    vectors = [await embedder.embed(each, TICKET) for each in sounds]
    assert {vector.shape for vector in vectors} == {(embedder.details["dimensions"],)}
    assert np.isfinite(vectors).all() and unit(vectors[0]) @ unit(vectors[1]) > 0.99


async def test_an_embedder_puts_one_speaker_nearer_than_two(embedder, recording):
    if not embedder.trained:
        pytest.skip("random weights know nothing of speakers")
    other = "Nobody had climbed that mountain since the great storm of last winter."
    lines = [(SENTENCE, FEMALE), (other, FEMALE), (SENTENCE, MALE), (other, MALE)]
    vectors = np.stack([await embedder.embed(recording(*line), TICKET) for line in lines])
    her, her_again, him, _ = map(unit, vectors - vectors.mean(axis=0))
    assert her @ her_again > her @ him
