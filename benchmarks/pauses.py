"""The trade between cut-offs and delay: `python -m benchmarks.pauses FOLDER PLOT.png`.

It judges a pause inside each order and read sentence, and its end, with the real models. No reply
is made, so the figures are those of engines that take no time.
"""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

import numpy as np
import typer

from agent.audio.pcm import RATE, decode, quietest_point
from agent.engines.base import Hints
from agent.engines.settings import EngineSettings
from agent.runtime.scheduler import STARTUP
from benchmarks.corpus import LEAD_BYTES, clips, spoken
from sessions.listening.endpointing import Ending, Patience, ending_of
from sessions.settings import TurnSettings

PAUSES_MS = (800, 1200)
DEFAULTS = TurnSettings()


def with_pause(row: dict[str, Any]) -> tuple[bytes, bytes]:
    """The speech before and after the quietest moment of its middle three fifths."""
    pcm = spoken(row)
    length = (len(pcm) - LEAD_BYTES) // 2
    start, end = (LEAD_BYTES // 2 + length * fifths // 5 for fifths in (1, 4))
    cut = 2 * quietest_point(decode(pcm, "pcm16"), start, end)
    return pcm[:cut], pcm[cut:]


async def endings(rows: list[dict[str, Any]]) -> list[list[Ending]]:
    asr, turn_model = (EngineSettings().build(role) for role in ("asr", "turn_model"))
    await asyncio.gather(asr.start(), turn_model.start())

    async def judge(pcm: bytes) -> Ending:
        audio = np.pad(decode(pcm, "pcm16"), (0, DEFAULTS.draft_after_ms * RATE // 1000))
        text = (await asr.open(Hints("en")).final(audio, STARTUP)).text
        return ending_of(text, "en", await turn_model.finished(audio, STARTUP), punctuates=True)

    return [[await judge(with_pause(row)[0]), await judge(spoken(row))] for row in rows]


def waits_ms(judged: list[list[Ending]], **changes: int) -> np.ndarray:
    """A row for each clip: the silence that ends its turn in the middle, and at the end."""
    patience = Patience(DEFAULTS.model_copy(update=changes))
    return np.array([list(map(patience.needed_ms, pair)) for pair in judged])


def main(folder: Path, plot: Path) -> None:
    from matplotlib.figure import Figure

    judged = asyncio.run(endings(clips(folder, "orders") + clips(folder, "read")))
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, pause_ms in zip(figure.subplots(1, 2, sharey=True), PAUSES_MS, strict=True):

        def point(waits: np.ndarray, pause_ms: int = pause_ms) -> tuple[float, float]:
            return waits[:, 1].mean(), 100 * np.mean(waits[:, 0] <= pause_ms)

        sweep = [waits_ms(judged, end_after_ms=ms) for ms in range(320, 1800, 32)]
        alone = [np.full((1, 2), ms) for ms in range(320, 1400, 8)]
        axes.plot(*zip(*map(point, alone), strict=True), color="grey", label="Silence alone")
        axes.plot(*zip(*map(point, sweep), strict=True), label="Words and Smart Turn")
        axes.plot(*point(waits_ms(judged)), "o", label="The defaults")
        axes.set(title=f"A pause of {pause_ms} ms", xlabel="Mean wait at a true end (ms)")
        print(
            "{} ms: a mean wait of {:.0f} ms, {:.0f}% cut off".format(
                pause_ms, *point(waits_ms(judged))
            )
        )
    figure.axes[0].set_ylabel("Pauses that end the turn (%)")
    figure.axes[0].legend()
    figure.savefig(plot, dpi=100)


if __name__ == "__main__":
    typer.run(main)
