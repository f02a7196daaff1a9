"""Our requests against the upstream projects' own request models and signatures.

These run where the `vllm` extra is installed, and where FISH_SPEECH_SOURCE names a checkout of
fishaudio/fish-speech. Neither needs a GPU or weights.
"""

import ast
import inspect
import os
import typing
from pathlib import Path

import pydantic
import pytest

from agent.audio.pcm import RATE, Sound, joined
from agent.engines.base import Hints, Reference
from agent.runtime.scheduler import Ticket
from tests.agent.engines.conftest import TONE, started
from tests.support.mock_http import KEY
from tests.support.mock_qwen import MockVllm, ScriptedQwen, stand_in_for_vllm

TICKET = Ticket("test")


@pytest.fixture
def vllm():
    return pytest.importorskip("vllm", reason="needs the vllm extra")


async def exercise(options):
    async with started("asr", {"engine": "qwen3-asr", "aligner": options} | options) as asr:
        utterance = asr.open(Hints("en", ("ale",)))
        await utterance.partial(TONE[: 4 * RATE], TICKET)
        await utterance.final(TONE[: 5 * RATE], TICKET)
        await asr.transcribe(TONE[:RATE], Hints(), TICKET, word_times=True)


async def test_server_requests_fit_vllms_models_with_no_unknown_field(vllm):
    from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
    from vllm.entrypoints.pooling.pooling.protocol import PoolingChatRequest
    from vllm.entrypoints.serve.tokenize.protocol import DetokenizeRequest, TokenizeRequest

    models = {
        "/v1/chat/completions": ChatCompletionRequest,
        "/tokenize": TokenizeRequest,
        "/detokenize": DetokenizeRequest,
        "/pooling": PoolingChatRequest,
    }
    with MockVllm(ScriptedQwen("some words to roll back")) as server:
        await exercise({"url": server.url, "api_key": KEY})
    assert {path for path, _ in server.requests} == models.keys()
    for path, request in server.requests:
        assert not pydantic.TypeAdapter(models[path]).validate_python(request).model_extra


async def test_in_process_calls_fit_vllms_signatures(vllm, tmp_path):
    from vllm.renderers.base import BaseRenderer
    from vllm.v1.engine.async_llm import AsyncLLM

    with pytest.MonkeyPatch.context() as patch:
        engines = stand_in_for_vllm(patch, ScriptedQwen("some words to roll back"))
        await exercise({"backend": "vllm", "model": str(tmp_path)})
    for engine, params in zip(engines, (vllm.SamplingParams, vllm.PoolingParams), strict=True):
        inspect.signature(vllm.AsyncEngineArgs).bind(**engine.arguments)
        assert [params(**given) for given in engine.params]
    for name in ("from_engine_args", "generate", "encode", "get_tokenizer", "shutdown"):
        ours = list(inspect.signature(getattr(type(engines[0]), name)).parameters)
        assert list(inspect.signature(getattr(AsyncLLM, name)).parameters)[: len(ours)] == ours
    assert inspect.iscoroutinefunction(BaseRenderer.render_cmpl_async)


@pytest.mark.skipif("FISH_SPEECH_SOURCE" not in os.environ, reason="needs FISH_SPEECH_SOURCE")
async def test_fish_requests_fit_its_own_model_with_no_unknown_field(fish):
    source = Path(os.environ["FISH_SPEECH_SOURCE"], "fish_speech/utils/schema.py").read_text()
    # Only these two classes are run: the module's imports need all of Fish's environment.
    wanted = ("ServeReferenceAudio", "ServeTTSRequest")
    classes = [node for node in ast.parse(source).body if getattr(node, "name", "") in wanted]
    names = vars(typing) | {
        name: getattr(pydantic, name) for name in pydantic.__all__ if name in source
    }
    exec(compile(ast.Module(classes, []), "schema.py", "exec"), names)
    async with started("tts", fish.options | {"temperature": 1}) as tts:
        voice = tts.add_voice(Reference(Sound(TONE, RATE), "My words."))
        await joined(tts.speak("Hello.", voice, TICKET, "warm"))
    for request in fish.requests:
        assert names["ServeTTSRequest"](**request).model_fields_set == request.keys()
