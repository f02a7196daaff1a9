"""The real service on fake engines, under a memory cap: `python -m ... SETTINGS_AS_JSON`."""

import json
import resource
import sys
from collections import deque

from agent.engines.native import calm_thread_pools
from agent.runtime.tasks import run_fast

MEMORY_CAP = 1 << 30


async def main():
    from agent.stack import Stack
    from tests.support.fakes import fake_stack
    from tests.support.line import SELL_ALE
    from web.logs import start_logging
    from web.server import serve
    from web.settings import load_settings

    async def configured(settings):
        stack = await fake_stack()
        echo, order = stack.llm.answer, SELL_ALE | {"order": "I'll have an ale."}
        stack.llm.answer = lambda heard: order if "ale" in heard else echo(heard)
        stack.llm.prompts = stack.llm.readings = stack.llm.schemas = deque(maxlen=1)
        stack.asr.hints = stack.tts.spoken = deque(maxlen=1)
        return stack

    Stack.configured = configured
    settings = load_settings(**json.loads(sys.argv[1]))
    start_logging(settings.log_level, settings.log_format)
    await serve(settings, lambda url: print(url, flush=True))


if __name__ == "__main__":
    calm_thread_pools()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    run_fast(main())
