"""A client of `/v1/realtime` on OpenAI's own SDK, which checks each event against its types."""

import asyncio
import base64
import json
from contextlib import asynccontextmanager

import numpy as np
import openai
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter

from agent.audio.pcm import Sound, decode, encode
from tests.support.fakes import speech
from tests.support.line import SHOP

EVENT = TypeAdapter(RealtimeServerEvent)
KEY = "a-key"
SELL = {"type": "function", "name": "sell", **SHOP["actions"]["sell"]}
STORY = "Once there was a miller. He had three sons. They all went to sea."
PUSH_TO_TALK = {"input": {"turn_detection": None}}
WEATHER = {
    "type": "function",
    "name": "get_weather_for",
    "description": "Get the current weather in a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"enum": ["Paris", "Rome"]}},
        "required": ["city"],
    },
}


class Client:
    def __init__(self, connection):
        self.connection, self.events = connection, []

    async def send(self, type, **fields):
        await self.connection.send({"type": type, **fields})

    async def until(self, type):
        while True:
            event = json.loads(await self.connection.recv_bytes())
            if not event["type"].startswith("antiphon."):
                EVENT.validate_python(event)
            self.events.append(event)
            if event["type"] == type:
                return event
            assert event["type"] != "error", event

    async def update(self, **session):
        await self.send("session.update", session={"type": "realtime", **session})
        return (await self.until("session.updated"))["session"]

    async def add(self, text, **fields):
        content = [{"type": "input_text", "text": text}]
        item = {"type": "message", "role": "user", "content": content}
        await self.send("conversation.item.create", item=item, **fields)
        return (await self.until("conversation.item.done"))["item"]["id"]

    async def respond(self, **response):
        await self.send("response.create", response=response)
        return (await self.until("response.done"))["response"]

    async def speak(self, samples, encoding="pcm16", rate=24_000, live=False):
        for start in range(0, len(samples), rate // 25):
            audio = base64.b64encode(encode(samples[start : start + rate // 25], encoding)).decode()
            await self.send("input_audio_buffer.append", audio=audio)
            await asyncio.sleep(0.04 * live)

    def kinds(self, since=0):
        return list(dict.fromkeys(event["type"] for event in self.events[since:]))


@asynccontextmanager
async def realtime(url, key=KEY, **options):
    sdk = openai.AsyncOpenAI(base_url=f"{url}/v1", api_key=key)
    async with sdk, sdk.realtime.connect(model="gpt-realtime", **options) as connection:
        client = Client(connection)
        client.session = (await client.until("session.created"))["session"]
        yield client


def fake(text, then_s=0):
    samples = np.pad(decode(speech(text), "pcm16"), (0, int(then_s * 16_000)))
    return Sound(samples, 16_000).at_rate(24_000)


def heard(client):
    kind = "conversation.item.input_audio_transcription.completed"
    return [event["transcript"] for event in client.events if event["type"] == kind]
