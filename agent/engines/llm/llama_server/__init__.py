"""llama.cpp as `llama-server`."""

from __future__ import annotations

from pathlib import Path

from agent.engines.base import Engine
from agent.engines.llm.llama_server.client import LlamaServer
from agent.engines.llm.llama_server.options import LlamaServerOptions
from agent.engines.options import EngineSpec
from agent.engines.pools import ChatPool


def build(options: LlamaServerOptions, cache_dir: Path) -> Engine:
    if options.replicas:
        return ChatPool([LlamaServer(each, cache_dir) for each in options.for_each_server()])
    return LlamaServer(options, cache_dir)


ENGINE = EngineSpec(LlamaServerOptions, build)
