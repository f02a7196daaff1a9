"""The figures of a load test, as data, a table and a plot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from antiphon.cli.load_caller import Turn

STAGES = ("voice_to_voice", "endpoint", "asr", "llm", "tts", "barge_in")
AUDIBLE_GAP_MS = 150


def summarise(turns: Sequence[Turn], errors: Counter[str]) -> dict[str, Any]:
    stages = {}
    for stage in STAGES:
        if times := [turn.ms[stage] for turn in turns if stage in turn.ms]:
            p50, p95, p99 = np.percentile(times, [50, 95, 99]).round().tolist()
            stages[stage] = {"count": len(times), "p50": p50, "p95": p95, "p99": p99}
    outcomes = Counter(turn.outcome for turn in turns)
    first = min((turn.began for turn in turns), default=0)
    return {
        "turns": len(turns),
        "cut_off": outcomes["cut_off"],
        "missed": outcomes["missed"],
        "with_gaps": sum(turn.longest_gap_ms > AUDIBLE_GAP_MS for turn in turns),
        "errors": dict(errors),
        "stages_ms": stages,
        "each_turn": [asdict(turn) | {"began": round(turn.began - first, 3)} for turn in turns],
    }


def print_table(report: dict[str, Any]) -> None:
    table = Table("Stage (ms)", "Count", "p50", "p95", "p99")
    for stage, figures in report["stages_ms"].items():
        table.add_row(stage, *(f"{figure:.0f}" for figure in figures.values()))
    errors = ", ".join(f"{count} {code}" for code, count in report["errors"].items()) or "none"
    console = Console(markup=False, highlight=False)
    console.print(table)
    console.print(
        f"{report['turns']} turns: {report['cut_off']} cut off, {report['missed']} missed, "
        f"{report['with_gaps']} with a gap over {AUDIBLE_GAP_MS} ms. Errors: {errors}."
    )


def plot(report: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    waterfall, course = figure.subplots(1, 2)
    medians = {stage: figures["p50"] for stage, figures in report["stages_ms"].items()}
    total = medians.get("voice_to_voice", 0)
    steps = {stage: medians[stage] for stage in ("asr", "llm", "tts") if stage in medians}
    steps = {"pause and waiting": max(0, total - sum(steps.values())), **steps}
    starts = np.cumsum([0, *steps.values()])[:-1]
    waterfall.bar_label(waterfall.barh(list(steps), list(steps.values()), left=starts), padding=3)
    whole = waterfall.barh(["first sound"], [total], color="dimgrey")
    waterfall.bar_label(whole, label_type="center", color="white")
    waterfall.invert_yaxis()
    waterfall.margins(x=0.1)
    waterfall.set(title="Median of each stage", xlabel="ms after the last word")
    answered = [turn for turn in report["each_turn"] if turn["outcome"] == "answered"]
    course.scatter([t["began"] for t in answered], [t["ms"]["voice_to_voice"] for t in answered])
    course.set(title="Voice to voice, each turn", xlabel="s into the test", ylabel="ms")
    course.set_ylim(bottom=0)
    figure.savefig(path, format="svg" if path.suffix == ".svg" else "png", dpi=100)
