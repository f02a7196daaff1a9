"""Whether characters get fitting voices, and different ones: `python -m benchmarks.casting`."""

from __future__ import annotations

import asyncio
from itertools import combinations
from typing import Any

import numpy as np
import typer

import antiphon
from agent.audio.file_reader import wav_data_uri
from agent.audio.pcm import RATE, Sound, decode
from agent.engines.speaker.resemblyzer import Resemblyzer
from agent.voices.measures import FEMALE_FROM_HZ
from antiphon.cli.routes import Routes
from antiphon.client import DEFAULT_URL
from benchmarks.voices import LINES, pitch_of

# Model-written. The first three of each make the cast of six.
WOMEN = (
    "You are Ingrid, a retired judge who breeds roses.",
    "You are the queen's youngest daughter, bored at court.",
    "You are Sister Agnes, who runs the infirmary.",
    "You are Captain Dunn. Her crew fears her temper.",
    "You are a fishwife at the harbour market.",
    "You are Yuki, a hacker who lives with her mother.",
    "You are the witch of the salt marsh.",
    "You are Fatima Rahman, an engineer on a lunar base.",
    "You are Tom's grandmother, and you worry about him.",
    "You are Madame Vey, who reads fortunes.",
)
MEN = (
    "You are Boris, a blacksmith with a bad back.",
    "You are the old king, tired of war.",
    "You are Brother Anselm, the abbey's brewer.",
    "You are Sergeant Lee. His squad trusts him.",
    "You are the butler of a country house.",
    "You are Kwame, a student who drives his uncle's taxi.",
    "You are a wizard with a long grey beard.",
    "You are Diego Torres, a pilot on a cargo run.",
    "You are Anna's husband, and you keep bees.",
    "You are Lord Pell, who owes everyone money.",
)


async def lines(url: str, agent: dict[str, Any], characters: list[str | None]) -> list[Sound]:
    sounds = []
    async with antiphon.connect(url, agent=agent, audio_out={"rate": RATE}) as call:
        for name in characters:
            await call.send("event", mode="say", text=LINES[0], character=name)
            sounds.append(Sound(decode((await call.reply()).audio, "pcm16"), RATE))
    return sounds


async def measure(url: str) -> None:
    right = 0
    for text in (*WOMEN, *MEN):
        agent = {"characters": {"it": {"instructions": text}}}
        (sound,) = await lines(url, agent, ["it"])
        hertz = pitch_of(sound.samples)
        right += (is_right := (hertz >= FEMALE_FROM_HZ) == (text in WOMEN))
        print(f"{'ok' if is_right else 'MISS':4} {hertz:.0f} Hz {text}")
    print(f"{right} of {len(WOMEN) + len(MEN)} have the right sex")
    cast = {f"c{n}": {"instructions": text} for n, text in enumerate((*WOMEN[:3], *MEN[:3]))}
    request = {"input": list(map(wav_data_uri, await lines(url, {"characters": cast}, [*cast])))}
    answer = (await Routes(url).request("POST", "/v1/embeddings", json=request)).json()
    vectors = np.array([each["embedding"] for each in answer["data"]])
    print(
        f"The most alike of six: {max(a @ b for a, b in combinations(vectors, 2)):.2f}. "
        f"One person from {Resemblyzer.scale.same_person}"
    )


def main(url: str = DEFAULT_URL) -> None:
    asyncio.run(measure(url))


if __name__ == "__main__":
    typer.run(main)
