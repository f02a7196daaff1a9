"""Engines that need no model. A spoken word is a run of samples at that word's own level."""

import asyncio
import json

import numpy as np

from agent.audio.pcm import RATE, Sound, encode
from agent.deciding.labels import label_text
from agent.deciding.plan import Call, Kind, Label
from agent.engines import base
from agent.replies.prompt import CALLER_LEAD
from agent.stack import Stack

WORDS = [
    "one",
    "ale",
    "please",
    "and",
    "stew",
    "stop",
    "hello",
    "no",
    "thanks",
    "more",
    "yeah",
    "um",
]
COUGH = "cough"
MS_PER_WORD = 320
TTS_MS_PER_CHAR = 50


def speech(text, ms_per_word=MS_PER_WORD):
    levels = [0.05 if word == COUGH else 0.1 + 0.05 * WORDS.index(word) for word in text.split()]
    return encode(np.repeat(np.float32(levels), ms_per_word * RATE // 1000), "pcm16")


def hush(ms):
    return bytes(ms * RATE // 1000 * 2)


class Fake(base.Engine):
    model = "fake"
    delay = 0.0
    failure = None

    async def start(self):
        pass

    async def close(self):
        pass

    async def work(self):
        await asyncio.sleep(self.delay)
        if self.failure:
            raise self.failure


class InlineWorker:
    is_stuck = False
    cores = 0

    def queue_depth(self):
        return 0

    async def run(self, ticket, call):
        return call()


class FakeDetector(Fake, base.VoiceDetector):
    def __init__(self):
        self.worker = InlineWorker()

    def load(self):
        pass

    def open(self, threshold=None):
        return lambda frame: bool(np.abs(frame).sum() > 0.025 * len(frame))


class FakeRecognizer(Fake, base.Recognizer):
    def __init__(self):
        self.hints = []

    def knows(self, language):
        return language in ("en", "de")

    def open(self, hints):
        self.hints.append(hints)
        return FakeUtterance(self, hints)

    async def transcribe(self, audio, hints, ticket, *, word_times=False):
        return await self.open(hints).final(audio, ticket)


class FakeUtterance(base.Utterance):
    def __init__(self, engine, hints):
        self.engine, self.hints = engine, hints

    async def final(self, audio, ticket):
        await self.engine.work()
        levels = np.round((audio - 0.1) / 0.05).astype(int)
        indices = levels[np.diff(levels, prepend=-99) != 0].tolist()
        text = " ".join(WORDS[index] for index in indices if 0 <= index < len(WORDS))
        return base.Transcript(text, self.hints.language or "en")

    partial = final


READER_KEYS = {"kind", "name", "sex"}


def label_of(answer):
    """As the reader writes it. A call is `{"do": name, **values}`, with perhaps `times`."""
    if "label" in answer:
        return dict(zip(("kind", "calls"), answer["label"].partition(" ")[::2], strict=True))
    calls = [
        Call(
            each["do"],
            {k: v for k, v in each.items() if k not in ("do", "times")},
            each.get("times"),
        )
        for each in answer.get("calls", ())
    ]
    kind = Kind(answer.get("kind", "request" if calls else "remark"))
    return label_of({"label": label_text(Label(kind, tuple(calls), to=answer.get("to")))})


class FakeChat(Fake, base.ChatModel):
    """Writes `answer`: raw text, or what each schema asks for of an object.

    It may be a function of what the caller said. `prompts` are the speaker's, `readings` the rest.
    """

    max_messages = 1000

    def __init__(self):
        self.answer = lambda heard: {"reply": f"You said {heard}."}
        self.prompts, self.readings, self.schemas = [], [], []
        self.running = 0

    async def prefill(self, messages, ticket):
        pass

    async def generate(self, messages, schema, ticket, *, greedy=False):
        keys = schema.get("properties", {}).keys()
        is_reader = bool(keys & READER_KEYS)
        if len(messages) > self.max_messages and not is_reader:
            raise base.PromptTooLong(len(messages), self.max_messages)
        (self.readings if is_reader else self.prompts).append(messages)
        self.schemas.append(schema)
        lines = messages[-1].content.splitlines() or [""]
        notes = ("(You", "(Named: ", '(Begin "calls"', '(End "calls"')
        heard = [line for line in lines if not line.startswith(notes)] or lines
        said = [json.loads(line[11:]) for line in lines if line.startswith("They said: ")]
        heard = said[0] if said else heard[-1].removeprefix("Player: ").removeprefix(CALLER_LEAD)
        answer = self.answer(heard) if callable(self.answer) else self.answer
        if isinstance(answer, dict) and "calls" in keys:
            answer, kinds = label_of(answer), schema["properties"]["kind"]["enum"]
            answer["kind"] = answer["kind"] if answer["kind"] in kinds else kinds[-1]
        elif isinstance(answer, dict) and keys:
            usual = {"name": None, "sex": "male", "age": "adult"}
            answer = {key: value for key, value in (usual | answer).items() if key in keys}
        text = answer if isinstance(answer, str) else json.dumps(answer)
        self.running += 1
        try:
            for start in range(0, len(text), 4):
                if self.delay or self.failure:
                    await self.work()
                yield text[start : start + 4]
        finally:
            self.running -= 1


class FakeSynthesizer(Fake, base.Synthesizer):
    """The voice `low` is a quiet level and `high` a loud one."""

    voices = (base.Voice("low", "en"), base.Voice("high", "en"), base.Voice("tief", "de"))

    def __init__(self):
        self.spoken = []

    async def speak(self, text, voice, ticket, mood=None):
        self.spoken.append((text, voice))
        await self.work()
        tone = np.sin(np.arange(len(text) * TTS_MS_PER_CHAR * 24, dtype=np.float32) / 4)
        yield Sound(tone / 5, 24_000)

    async def sample(self, voice):
        return Sound(np.full(RATE, 0.5 if voice == "high" else 0.1, np.float32), RATE)


class FakeTurnModel(Fake, base.TurnModel):
    chance = 0.99

    async def finished(self, audio, ticket):
        await self.work()
        return self.chance


class FakeEmbedder(Fake, base.SpeakerEmbedder):
    switch_margin = 0.02
    scale = base.Scale(same_person=0.95, new_person=0.8)

    async def embed(self, sound, ticket):
        await self.work()
        angle = 3 * np.abs(sound.samples).mean()
        return np.float32([np.cos(angle), np.sin(angle)])


async def fake_stack(**real):
    fakes = (FakeDetector(), FakeRecognizer(), FakeChat(), FakeSynthesizer(), FakeEmbedder())
    stack = Stack(*fakes, **real)
    await stack.start()
    stack.llm.prompts.clear()
    stack.llm.schemas.clear()
    return stack
