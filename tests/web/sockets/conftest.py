import re

import pytest

from tests.support.fakes import fake_stack
from tests.support.realtime import KEY
from tests.support.servers import app_server


@pytest.fixture
async def server():
    async with app_server(await fake_stack(), api_key=KEY, max_messages_per_s=1e6) as server:
        server.llm = server.service.stack.llm
        server.said = lambda: [
            re.sub(r"\(Reply to them .*\n", "", each.content) for each in server.llm.prompts[-1][1:]
        ]
        yield server
