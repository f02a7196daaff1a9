"""Tries each grammar in another process first, so that one that crashes ends only that process.

llguidance is native code, and a stack overflow in it cannot be caught. This file is also the
other process's program, so it imports nothing of the project.
"""

from __future__ import annotations

import atexit
import hashlib
import json
import logging
import random
import subprocess
import sys
import threading
from contextlib import suppress

from cachetools import LRUCache, cached
from llguidance import LLMatcher, LLTokenizer

log = logging.getLogger(__name__)

TIMEOUT_S = 10
MAX_REMEMBERED = 4096
STEPS = 64  # much of a grammar is built only as it is used
STACK_BYTES = 512 << 10  # no platform gives the server's threads less


class Trials:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[str] | None = None
        known: LRUCache[bytes, str] = LRUCache(MAX_REMEMBERED)
        self.problem = cached(known, key=_digest, lock=threading.Lock())(self._problem)
        atexit.register(self._stop)

    def _problem(self, grammar: str) -> str:
        """Why it cannot be used, or nothing."""
        with self._lock:
            return self._try(grammar)

    def _try(self, grammar: str) -> str:
        if self._child is None or self._child.poll() is not None:
            self._stop()
            self._child = subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,  # Ctrl-C is for the server
            )
        child, answer = self._child, ""
        assert child.stdin and child.stdout
        (timer := threading.Timer(TIMEOUT_S, child.kill)).start()
        with suppress(OSError):
            print(json.dumps(grammar), file=child.stdin, flush=True)
            answer = child.stdout.readline()
        timer.cancel()
        if answer:
            return str(json.loads(answer))
        self._stop()
        log.warning("A grammar ended its trial process with status %s", child.returncode)
        return "its compiler crashed or ran out of time. Look for an extreme number or pattern"

    def _stop(self) -> None:
        if child := self._child:
            child.kill()
            with suppress(OSError):
                child.communicate()
        self._child = None


def _digest(grammar: str) -> bytes:
    return hashlib.sha256(grammar.encode(errors="surrogatepass")).digest()


def _walk(tokenizer: LLTokenizer, grammar: str) -> str:
    if problem := LLMatcher.validate_grammar(grammar):
        return problem.splitlines()[0]
    matcher, chance = LLMatcher(tokenizer, grammar, log_level=0), random.Random(0)
    for _ in range(STEPS):
        allowed = [byte for byte, is_in in enumerate(matcher.compute_logit_bias()[:256]) if is_in]
        if matcher.is_stopped() or not allowed:
            break
        matcher.consume_token(chance.choice(allowed))
    return ""


def _serve() -> None:
    tokenizer = LLTokenizer("byte")
    for line in sys.stdin:
        print(json.dumps(_walk(tokenizer, json.loads(line))), flush=True)


if __name__ == "__main__":
    threading.stack_size(STACK_BYTES)
    threading.Thread(target=_serve).start()
