"""Piper voices."""

from __future__ import annotations

from pathlib import Path

from agent.engines.base import Engine
from agent.engines.options import EngineSpec
from agent.engines.tts.piper.options import PiperOptions


def build(options: PiperOptions, cache_dir: Path) -> Engine:
    from agent.engines.tts.piper.synthesizer import Piper

    return Piper(options, cache_dir)


ENGINE = EngineSpec(PiperOptions, build)
