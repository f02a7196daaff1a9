"""Qwen3-ASR's streaming state, output and alignment, on a scripted model."""

import asyncio
import importlib.util
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.audio.pcm import RATE
from agent.engines.asr.qwen3_asr import text
from agent.engines.asr.qwen3_asr.aligner import in_order, units
from agent.engines.base import Hints, Transcript
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.text.lipsync import Span
from agent.text.numbers import with_digits
from tests.agent.engines.conftest import TONE, started
from tests.support.mock_http import KEY
from tests.support.mock_qwen import CHECKPOINT_TEMPLATE, MockVllm, ScriptedQwen, stand_in_for_vllm
from tests.support.servers import eventually

TICKET = Ticket("test")
SCRIPT = " ".join(f"word{n:02}" for n in range(60))
HEADER = "language English<asr_text>"
FAINT = TONE / 100


@pytest.fixture
def model():
    return ScriptedQwen(SCRIPT)


@pytest.fixture
def engines(monkeypatch, model):
    return stand_in_for_vllm(monkeypatch, model)


@pytest.fixture
def qwen(engines, tmp_path):
    local = {"backend": "vllm", "model": str(tmp_path)}
    return lambda **more: started("asr", {"engine": "qwen3-asr", "aligner": local} | local | more)


async def stream(asr, hints, seconds):
    utterance = asr.open(hints)
    for end in range(RATE // 2, seconds * RATE, RATE // 2):
        await utterance.partial(TONE[:end], TICKET)
    return await utterance.final(TONE[: seconds * RATE], TICKET)


@pytest.mark.parametrize("language", [None, "en"])
async def test_each_chunk_hears_all_the_audio_and_drops_the_last_five_tokens(qwen, model, language):
    async with qwen() as asr:
        final = await stream(asr, Hints(language), 9)
    assert [call.samples / RATE for call in model.calls] == [2, 4, 6, 8, 9]
    unfixed = HEADER if language else ""
    fixed = [HEADER + SCRIPT[: seconds * 30 - 5] for seconds in (4, 6, 8)]
    assert [call.prefix for call in model.calls] == [unfixed, unfixed, *fixed]
    assert final == Transcript(SCRIPT[:270].strip(), "en")


async def test_with_no_audio_left_over_the_final_costs_nothing(qwen, model):
    async with qwen() as asr:
        utterance = asr.open(Hints())
        partial = await utterance.partial(TONE[: 4 * RATE], TICKET)
        assert await utterance.final(TONE[: 4 * RATE], TICKET) == partial
    assert len(model.calls) == 1


async def test_the_rollback_never_splits_a_character(qwen, model):
    model.script, model.language = "".join(map(chr, range(0x4E00, 0x4F20))), "Chinese"
    async with qwen() as asr:
        assert await stream(asr, Hints(), 7) == Transcript(model.script[:210], "zh")
    assert model.calls[2].prefix == "language Chinese<asr_text>" + model.script[:118]


@pytest.mark.parametrize("hotwords", [("ale",), ("ale", "mead", "stew", "bread")])
async def test_hotwords_read_back_on_silence_are_not_a_transcript(qwen, model, hotwords):
    async with qwen() as asr:
        utterance = asr.open(Hints("en", hotwords))
        assert (await utterance.partial(FAINT[: 4 * RATE], TICKET)).text == ""
        assert (await utterance.final(FAINT[: 5 * RATE], TICKET)).text == ""
        model.script = "Ale."
        assert (await utterance.final(TONE[: 6 * RATE], TICKET)).text == "Ale."


async def test_a_long_file_is_split_and_its_times_are_the_files(qwen, model):
    model.script = "one two"
    async with qwen() as asr:
        heard = await asr.transcribe(np.tile(TONE, 11), Hints(), TICKET, word_times=True)
    first, second = heard.segments
    assert (first.start, first.end, second.end) == (0, second.start, 132)
    assert heard.words[1] == Span("two", 0.4, 0.72)
    assert heard.words[3].start == pytest.approx(second.start + 0.4, abs=0.001)


async def test_the_aligner_loads_once_on_demand_with_its_own_budget(qwen, engines):
    async with qwen(gpu_memory_utilization=0.4, tensor_parallel_size=2, enforce_eager=True) as asr:
        await asr.transcribe(TONE, Hints(), TICKET)
        assert len(engines) == 1
        await asyncio.gather(
            *(asr.transcribe(TONE, Hints(), TICKET, word_times=True) for _ in "ab")
        )
        with pytest.raises(NamedError, match="Word times are available for"):
            await asr.transcribe(TONE, Hints("th"), TICKET, word_times=True)
    recogniser, aligner = (engine.arguments for engine in engines)
    assert (recogniser["gpu_memory_utilization"], aligner["gpu_memory_utilization"]) == (0.4, 0.1)
    assert recogniser["tensor_parallel_size"] == 2 and recogniser["enforce_eager"]
    assert aligner["runner"] == "pooling" and all(engine.stopped for engine in engines)


async def test_callers_run_side_by_side_on_vllm_and_a_cancel_aborts(qwen, engines):
    async with qwen() as asr:
        engines[0].stalled = True
        calls = [asyncio.create_task(asr.open(Hints()).final(TONE, TICKET)) for _ in range(3)]
        await eventually(lambda: engines[0].running == 3)
        for call in calls:
            call.cancel()
        await eventually(lambda: engines[0].aborted == 3)


async def test_a_vllm_engine_that_has_died_is_started_again(qwen, engines):
    async with qwen() as asr:
        engines[0].errored = True
        assert not await asr.is_up()
        await eventually(lambda: asr.decoder._engine is not engines[0])
        assert engines[0].stopped and await asr.is_up()


async def test_a_cancel_disconnects_from_a_vllm_server(model):
    with MockVllm(model) as server:
        async with started(
            "asr", {"engine": "qwen3-asr", "url": server.url, "api_key": KEY}
        ) as asr:
            server.stalled = True
            call = asyncio.create_task(asr.open(Hints()).final(TONE, TICKET))
            await eventually(lambda: server.requests[-1][0] == "/v1/chat/completions")
            call.cancel()
            await eventually(lambda: server.aborted == 1)


async def test_a_server_with_the_checkpoints_own_template_is_refused(model):
    with (
        MockVllm(model, CHECKPOINT_TEMPLATE) as server,
        pytest.raises(NamedError, match="--chat-t"),
    ):
        async with started("asr", {"engine": "qwen3-asr", "url": server.url, "api_key": KEY}):
            pass


async def test_the_original_checkpoint_is_not_loaded_as_random_weights(tmp_path):
    (tmp_path / "config.json").write_text('{"thinker_config": {}}')
    options = {"engine": "qwen3-asr", "backend": "transformers", "model": str(tmp_path)}
    with pytest.raises(NamedError, match="-hf edition"):
        async with started("asr", options):
            pass


async def test_numbers_become_digits_only_when_asked(qwen, model):
    model.script = "One of the twenty five ales"
    for itn, expected in ((False, model.script), (True, "One of the 25 ales")):
        async with qwen(itn=itn) as asr:
            assert (await asr.open(Hints()).final(TONE, TICKET)).text == expected


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("language German<asr_text> Guten Tag ", Transcript("Guten Tag", "de")),
        ("language None<asr_text>", Transcript("")),
        ("language Cantonese<asr_text>你好" + "啊" * 21, Transcript("你好啊", "yue")),
        (HEADER + "so " + "thank you, " * 25 + "bye", Transcript("so thank you, bye", "en")),
        (HEADER + "no " * 19 + "way", Transcript("no " * 19 + "way", "en")),
        ("bare words", Transcript("bare words")),
    ],
)
def test_what_the_model_wrote_is_read(raw, expected):
    assert text.read_output(raw, None) == expected


@given(
    st.lists(st.lists(st.sampled_from(["<|", "|>", "<asr_", "text>", "im_end", "a"])).map("".join))
)
def test_no_hotwords_can_forge_a_turn(hotwords):
    prompt = text.render_prompt(text.context_of(hotwords), "")
    assert prompt.count("<|im_end|>") == 2 and "<asr_text>" not in prompt


@pytest.mark.parametrize(
    ("sentence", "language", "expected"),
    [
        ("Don’t go — it's 3.50!", "en", ["Don't", "go", "it's", "350"]),
        ("我用iPhone，很好。", "zh", ["我", "用", "iPhone", "很", "好"]),
        ("Привет, мир!", "ru", ["Привет", "мир"]),
        ("¿Que\u0301 pasó, señor?", "es", ["Qué", "pasó", "señor"]),
        ("안녕 세상!", None, ["안녕", "세상"]),
    ],
)
def test_alignment_units_keep_every_script(sentence, language, expected):
    assert units(sentence, language) == expected


@pytest.mark.skipif(not importlib.util.find_spec("nagisa"), reason="needs the cjk extra")
def test_japanese_korean_and_chinese_with_the_cjk_extra():
    assert units("私はコーヒーが好きです。", "ja") == ["私", "は", "コーヒー", "が", "好き", "です"]
    assert units("안녕하세요, 세상!", "ko") == ["안녕하세요", "세상"]
    assert with_digits("我们一起买二十五个苹果", "zh") == "我们一起买25个苹果"


@given(st.lists(st.integers(0, 30).map(lambda step: step * 80), min_size=1, max_size=30))
def test_order_is_repaired_as_transformers_repairs_it(times):
    from transformers.models.qwen3_asr.processing_qwen3_asr import _fix_timestamps

    repaired = in_order(times)
    assert all(a <= b for a, b in itertools.pairwise(repaired))
    assert repaired == pytest.approx(_fix_timestamps(np.array(times)), abs=1)
