"""Last word to first sound, on servers that take the same spoken orders in turn.

`python -m benchmarks.side_by_side FOLDER URL URL`. The first is compared with the second.
"""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

import numpy as np
import typer

from antiphon.cli.evaluate import start_fields
from benchmarks.caller import calling
from benchmarks.corpus import clips, spoken

AGENT = {"instructions": "You are a barista. Answer the customer in one short sentence."}
TURNS_IN_A_CALL = 3
MISSED_AFTER_S, OVER_AFTER_S = 15, 2


async def call(
    url: str, start: dict[str, Any], turns: list[bytes], missed_after_s: float = MISSED_AFTER_S
) -> list[float]:
    """Each turn's wait in ms: below zero if it was cut off, and infinite if it was missed."""
    waits = []
    async with calling(url, start) as caller:
        await caller.keep_quiet(1)
        for pcm in turns:
            caller.sounds.clear()
            ended, quiet_s = await caller.play(pcm), 0.0
            while quiet_s < (
                caller.sounds[-1] - ended + OVER_AFTER_S if caller.sounds else missed_after_s
            ):
                quiet_s = await caller.play(bytes(3200)) - ended
            waits.append(1000 * (min(caller.sounds, default=np.inf) - ended))
    return waits


def main(
    folder: Path,
    urls: list[str],
    turns: int = 18,
    agent: str | None = typer.Option(None, help="An agent's file, in place of plain instructions."),
) -> None:
    start = start_fields(agent) if agent else {"agent": AGENT}
    warm_up, *rows = map(spoken, clips(folder, "orders")[: turns + 1])
    waits: dict[str, list[float]] = {url: [] for url in urls}
    for url in urls:
        asyncio.run(call(url, start, [warm_up]))
    for first in range(0, turns, TURNS_IN_A_CALL):
        for url in urls:
            waits[url] += asyncio.run(call(url, start, rows[first : first + TURNS_IN_A_CALL]))
    figures, worst = [], 1000 * MISSED_AFTER_S  # which a turn that failed counts as
    for url, each in waits.items():
        figures.append(np.percentile([ms if 0 < ms < np.inf else worst for ms in each], [50, 95]))
        print(
            f"{url}: median {figures[-1][0]:.0f} ms, p95 {figures[-1][1]:.0f} ms, "
            f"{sum(ms <= 0 for ms in each)} cut off, {each.count(np.inf)} missed"
        )
    if len(figures) > 1:
        print("Ratio: median {:.2f}, p95 {:.2f}".format(*figures[0] / figures[1]))


if __name__ == "__main__":
    typer.run(main)
