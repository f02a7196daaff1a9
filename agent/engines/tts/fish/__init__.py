"""Fish Audio S2-Pro: its servers, its reference clips, and the NVFP4 runtime."""

from __future__ import annotations

from pathlib import Path

from agent.engines.base import Engine
from agent.engines.options import EngineSpec
from agent.engines.pools import CloningPool, SynthesizerPool
from agent.engines.tts.fish.client import FishServer, OmniServer
from agent.engines.tts.fish.options import FishOptions


def build(options: FishOptions, cache_dir: Path) -> Engine:
    kind = FishServer if options.api == "fish" else OmniServer
    if not options.replicas:
        return kind(options, cache_dir)
    pool = CloningPool if kind is FishServer else SynthesizerPool
    return pool([kind(each, cache_dir) for each in options.for_each_server()])


ENGINE = EngineSpec(FishOptions, build)
