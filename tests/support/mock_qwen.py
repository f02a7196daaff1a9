"""A scripted Qwen3-ASR, behind a mock vLLM server or a stand-in for the `vllm` package."""

import asyncio
import base64
import io
import os
import re
import sys
from types import SimpleNamespace

import jinja2
import numpy as np
import soundfile
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from agent.engines.asr.qwen3_asr.text import TEMPLATE_FILE
from tests.support.mock_http import MockServer

SPECIAL = ["<|im_start|>", "<|im_end|>", "<|audio_start|>", "<|audio_pad|>", "<|audio_end|>"]
ADDED = [*SPECIAL, "<asr_text>", "<timestamp>"]
TIMESTAMP_ID = 256 + ADDED.index("<timestamp>")
PROMPT = re.compile(
    r"<\|im_start\|>system\n(.*)<\|im_end\|>\n"
    r"<\|im_start\|>user\n<\|audio_start\|><\|audio_pad\|><\|audio_end\|><\|im_end\|>\n"
    r"<\|im_start\|>assistant\n(.*)",
    re.DOTALL,
)
# Like the checkpoint's own template, this drops everything but the system text and the audio.
CHECKPOINT_TEMPLATE = "<|im_start|>system\n<|im_end|>\n<|im_start|>user\n<|audio_pad|><|im_end|>\n"


class ByteTokenizer:
    """A token a byte, so that a careless cut splits characters."""

    def encode(self, text, add_special_tokens=True):
        parts = re.split(f"({'|'.join(map(re.escape, ADDED))})", text)
        return [t for p in parts for t in ([256 + ADDED.index(p)] if p in ADDED else p.encode())]

    def decode(self, tokens, skip_special_tokens=False):
        data = b"".join(ADDED[t - 256].encode() if t > 255 else bytes([t]) for t in tokens)
        return data.decode(errors="replace")


class ScriptedQwen:
    """Hears `script` at 30 characters a second. On silence it echoes its context, as Qwen can."""

    def __init__(self, script="", language="English"):
        self.script, self.language = script, language
        self.calls = []

    def complete(self, prompt, audio):
        context, prefix = PROMPT.fullmatch(prompt).groups()
        self.calls.append(SimpleNamespace(context=context, prefix=prefix, samples=len(audio)))
        heard = self.script[: len(audio) * 30 // 16_000] if np.abs(audio).max() > 0.01 else context
        language = re.match(r"language (\w+)<", prefix)
        name = language[1] if language else self.language if heard else "None"
        answer = f"language {name}<asr_text>{heard}"
        # A model continues whatever it is given, true or not.
        return answer[len(os.path.commonprefix([answer, prefix])) :]  # noqa: RUF071

    def scores(self, prompt, audio):
        """The prompt's tokens, audio expanded, and a row for each: a word every 400 ms."""
        padded = prompt.replace("<|audio_pad|>", "<|audio_pad|>" * (len(audio) * 13 // 16_000))
        tokens = ByteTokenizer().encode(padded)
        rows = np.zeros((len(tokens), 200), np.float32)
        rows[:, 199] = 0.5
        for count, position in enumerate(np.flatnonzero(np.equal(tokens, TIMESTAMP_ID))):
            rows[position, min(198, count // 2 * 5 + count % 2 * 4)] = 1
        return tokens, rows


class MockVllm(MockServer):
    def __init__(self, model, template=None):
        self.model = model
        self.template = template or TEMPLATE_FILE.read_text()
        self.requests = []
        self.stalled, self.aborted = False, 0
        super().__init__()

    def guards(self, path):
        return path.startswith("/v1")

    def routes(self):
        posts = {
            "/v1/chat/completions": self.chat,
            "/tokenize": self.tokenize,
            "/detokenize": self.detokenize,
            "/pooling": self.pooling,
        }
        return [
            Route("/health", Response()),
            Route("/v1/models", JSONResponse({"data": [{"id": "Qwen/Qwen3-ASR-1.7B"}]})),
            *(Route(path, handler, methods=["POST"]) for path, handler in posts.items()),
        ]

    async def read(self, request):
        asked = await request.json()
        assert asked["model"] == "Qwen/Qwen3-ASR-1.7B" and "continue_final_message" not in asked
        self.requests.append((request.url.path, asked))
        return asked

    def render(self, asked):
        template = jinja2.Template(asked.get("chat_template", self.template))
        return template.render(messages=asked["messages"], **asked["chat_template_kwargs"])

    def audio(self, asked):
        ((part,),) = (message["content"] for message in asked["messages"])
        file = io.BytesIO(base64.b64decode(part["audio_url"]["url"].partition(",")[2]))
        return soundfile.read(file)[0]

    async def chat(self, request):
        asked = await self.read(request)
        assert asked["temperature"] == 0
        if self.stalled:
            await request.receive()
            self.aborted += 1
        content = self.model.complete(self.render(asked), self.audio(asked))
        return JSONResponse({"choices": [{"message": {"content": content}}]})

    async def tokenize(self, request):
        asked = await self.read(request)
        text = asked["prompt"] if "prompt" in asked else self.render(asked)
        return JSONResponse({"tokens": ByteTokenizer().encode(text)})

    async def detokenize(self, request):
        tokens = (await self.read(request))["tokens"]
        return JSONResponse({"prompt": ByteTokenizer().decode(tokens)})

    async def pooling(self, request):
        asked = await self.read(request)
        assert asked["task"] == "token_classify"
        _, rows = self.model.scores(self.render(asked), self.audio(asked))
        return JSONResponse({"data": [{"data": rows.tolist()}]})


def stand_in_for_vllm(monkeypatch, model):
    """Returns the list to which each engine that gets built is added."""
    engines = []

    class AsyncLLM:
        errored = False

        @classmethod
        def from_engine_args(cls, engine_args):
            engines.append(cls(engine_args))
            return engines[-1]

        def __init__(self, arguments):
            self.arguments, self.renderer, self.params = arguments, self, []
            self.running, self.aborted, self.stalled, self.stopped = 0, 0, False, False
            config = SimpleNamespace(timestamp_token_id=TIMESTAMP_ID, timestamp_segment_time=80)
            self.model_config = SimpleNamespace(hf_config=config)

        async def render_cmpl_async(self, prompts):
            return [(each["prompt"], *each["multi_modal_data"]["audio"]) for each in prompts]

        async def generate(self, prompt, sampling_params, request_id):
            self.params.append(sampling_params)
            self.running += 1
            try:
                yield SimpleNamespace(outputs=[SimpleNamespace(text="")])
                await asyncio.sleep(60 * self.stalled)
                yield SimpleNamespace(outputs=[SimpleNamespace(text=model.complete(*prompt))])
            except (asyncio.CancelledError, GeneratorExit):
                self.aborted += 1
                raise
            finally:
                self.running -= 1

        async def encode(self, prompt, pooling_params, request_id):
            self.params.append(pooling_params)
            tokens, rows = model.scores(*prompt)
            yield SimpleNamespace(prompt_token_ids=tokens, outputs=SimpleNamespace(data=rows))

        def get_tokenizer(self):
            return ByteTokenizer()

        def shutdown(self):
            self.stopped = True

    package = SimpleNamespace(AsyncEngineArgs=dict, SamplingParams=dict, PoolingParams=dict)
    monkeypatch.setitem(sys.modules, "vllm", package)
    monkeypatch.setitem(sys.modules, "vllm.v1.engine.async_llm", SimpleNamespace(AsyncLLM=AsyncLLM))
    return engines
