"""How long deciding takes beside the number of topics: `python -m benchmarks.topics`."""

from __future__ import annotations

import asyncio
import itertools
import random
import statistics

import typer

import antiphon
from antiphon.client import DEFAULT_URL

MATERIALS = (
    "bronze silver ivory jade oak glass marble clay iron amber coral silk wax lead tin pearl "
    "slate bone copper wool"
)
THINGS = (
    "helmet mirror flute mask comb lamp sword crown bell chair drum vase ring key clock shield "
    "doll bowl map boat horn cup fan belt shoe"
)


async def measure(url: str, count: int) -> None:
    pairs = list(itertools.product(MATERIALS.split(), THINGS.split()))
    exhibits = [" ".join(pair) for pair in random.Random(0).sample(pairs, count)]
    topics = {
        each: {
            "description": f"The {each}.",
            "examples": [f"Tell me about the {each}."],
            "say": "Old.",
        }
        for each in exhibits
    }
    agent = {"instructions": "You guide visitors through a museum.", "topics": topics}
    times, right = [], 0
    async with antiphon.connect(url, agent=agent, audio_out=None) as call:
        await call.ask("Tell me about that.")  # the agent is new to the server
        for each in exhibits[:: count // 10]:
            await asyncio.sleep(2)
            material, thing = each.split()
            reply = await call.ask(
                f"That {thing} over there, made of {material}, what's its story?"
            )
            times.append(reply.timings["decide"])
            right += reply.topics == [each]
    print(f"{count} topics: {right} of {len(times)} right, median {statistics.median(times)} ms")


def main(url: str = DEFAULT_URL) -> None:
    for count in (20, 500):
        asyncio.run(measure(url, count))


if __name__ == "__main__":
    typer.run(main)
