"""A `llama-server` of our own on loopback: started, restarted if it dies, and stopped."""

from __future__ import annotations

import asyncio
import logging
import os
import secrets
import shutil
import socket
from collections import deque
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from agent.engines.llm.llama_server.options import LlamaServerOptions
from agent.errors import NamedError
from agent.runtime.tasks import now

log = logging.getLogger(__name__)

STOP_TIMEOUT_S = 10
FIRST_RESTART_S, LONGEST_RESTART_S = 0.5, 30
LOG_LINES_KEPT = 8
# Or a full list of checkpoints loses its newest. As a flag, older servers would refuse it.
CHECKPOINTS = {"LLAMA_ARG_CHECKPOINT_MIN_SPACING_NT": "0"}


class LlamaProcess:
    def __init__(self, options: LlamaServerOptions) -> None:
        binary = shutil.which(os.path.expanduser(options.binary))
        if binary is None:
            raise NamedError(
                "engine_failed",
                f"{options.binary} was not found. Install llama.cpp (conda-forge has a build) and "
                "set llm.binary, or set llm.url to a server that is running.",
            )
        self._binary = binary
        self._port = _free_port()
        self._key = secrets.token_urlsafe(24)
        self._log: deque[str] = deque(maxlen=LOG_LINES_KEPT)
        self._options = options
        self.child: asyncio.subprocess.Process | None = None
        self.reached_by = options.model_copy(
            update={"url": f"http://127.0.0.1:{self._port}", "api_key": SecretStr(self._key)}
        )

    async def run_once(self, weights: Path) -> NamedError:
        """Returns, with the reason, when the server has exited."""
        self._log.clear()
        self.child = await asyncio.create_subprocess_exec(
            *self._command(weights),
            env=CHECKPOINTS | os.environ | {"LLAMA_API_KEY": self._key},  # not where `ps` shows it
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is for us, and we stop it once the calls have closed
        )
        assert self.child.stdout
        while output := await self.child.stdout.read(4096):
            self._log.extend(output.decode(errors="replace").splitlines())
        failure = NamedError(
            "engine_failed",
            f"llama-server exited with status {await self.child.wait()}. "
            "Check the model file, llm.arguments and free memory.",
        )
        failure.add_note(" | ".join(self._log))
        return failure

    async def keep_running(self, weights: Path, running: asyncio.Task[NamedError]) -> None:
        delay, began = FIRST_RESTART_S, now()
        failure = await running
        while True:
            if now() - began > LONGEST_RESTART_S:
                delay = FIRST_RESTART_S
            log.error("%s Restarting in %g s.", failure.for_operator, delay)
            await asyncio.sleep(delay)
            delay, began = min(2 * delay, LONGEST_RESTART_S), now()
            failure = await self.run_once(weights)

    async def stop(self) -> None:
        if self.child is None:
            return
        with suppress(ProcessLookupError):
            self.child.terminate()
        try:
            await asyncio.wait_for(self.child.communicate(), STOP_TIMEOUT_S)
        except TimeoutError:
            self.child.kill()
            await self.child.wait()

    def _command(self, weights: Path) -> list[str]:
        options = self._options
        flags = {
            "--model": weights,
            "--host": "127.0.0.1",
            "--port": self._port,
            # Naming the slots gives each a context of its own, so one call cannot fail the rest.
            "--parallel": options.slots,
            "--ctx-size": options.context * options.slots,
            "--n-gpu-layers": options.gpu_layers,
            "--reasoning": "off",
        }
        # Where it can be arranged, the server goes when we do, even by kill -9.
        tether = ["setpriv", "--pdeathsig", "TERM"] if shutil.which("setpriv") else []
        words = [str(word) for flag in flags.items() for word in flag]
        return [*tether, self._binary, *words, *options.arguments]


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
