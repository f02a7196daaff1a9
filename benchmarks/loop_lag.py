"""The server's own cost, on engines that take no time: `python -m benchmarks.loop_lag`.

The callers run in a second process, and the engines are the tests' fakes.
"""

from __future__ import annotations

import asyncio
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import typer

from agent.runtime.tasks import run_fast
from antiphon.cli.load import Plan, run_load
from antiphon.cli.load_caller import Clip
from antiphon.cli.load_report import print_table, summarise
from tests.support.fakes import fake_stack, speech
from tests.support.line import PLAIN
from tests.support.servers import app_server

TICK_S = 0.01


def call_in(url: str, callers: int) -> None:
    clips = [Clip(speech("hello one ale please and more stew thanks"), 0)]
    plan = Plan(callers, turns=4, every_s=8, ramp_s=8, barge_in_every=0)
    print_table(summarise(*asyncio.run(run_load(url, {"agent": PLAIN}, clips, plan))))


async def measure(callers: int) -> None:
    lags, began = [], (time.process_time(), time.monotonic())
    async with app_server(await fake_stack(), max_sessions=callers + 1) as server:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            calls = asyncio.get_running_loop().run_in_executor(pool, call_in, server.url, callers)
            while not calls.done():
                before = time.monotonic()
                await asyncio.sleep(TICK_S)
                lags.append((time.monotonic() - before - TICK_S) * 1000)
            calls.result()
    p50, p99 = np.percentile(lags, [50, 99])
    load = (time.process_time() - began[0]) / (time.monotonic() - began[1])
    print(f"{callers} callers: loop lag p50 {p50:.1f} ms, p99 {p99:.1f} ms; {load:.0%} of a core")


def main(callers: int = 100) -> None:
    run_fast(measure(callers))


if __name__ == "__main__":
    typer.run(main)
