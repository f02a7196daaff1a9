"""Keeps several native runtimes from fighting over a few cores."""

from __future__ import annotations

import atexit
import ctypes
import gc
import os
import sys
import threading
from pathlib import Path
from typing import Any

M_ARENA_MAX = -8  # from glibc's malloc.h

_arena_lock = threading.Lock()
_arena_shared = False


def calm_thread_pools() -> None:
    """Call before any numeric library is imported: each reads these once."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Idle OpenMP threads spin long enough to bridge two operations, then give up their core.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    os.environ.setdefault("KMP_BLOCKTIME", "0")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    sys.setswitchinterval(0.001)  # the event loop waits this long for the GIL after each array step
    # By default nearly every thread gets a heap of its own, and each keeps its peak for good.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_ARENA_MAX, max(2, os.cpu_count() or 1))


def onnx_session(model: Path, threads: int, *, optimise: bool = False) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if not optimise:  # for a large graph of small steps it only triples the loading time
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # With an arena each, every voice would keep the peak of its longest clause for good.
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _share_one_arena() -> None:
    import onnxruntime as ort

    global _arena_shared
    with _arena_lock:
        if not _arena_shared:
            kind, memory = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, ort.OrtMemType.DEFAULT
            grow_as_needed = ort.OrtArenaCfg({"arena_extend_strategy": 1})
            info = ort.OrtMemoryInfo("Cpu", kind, 0, memory)
            ort.create_and_register_allocator(info, grow_as_needed)
            _arena_shared = True


def torch_device(wanted: str) -> str:
    import torch

    if wanted != "auto":
        return wanted
    return "cuda" if torch.cuda.is_available() else "cpu"


def release_freed_memory() -> None:
    """Loading frees hundreds of megabytes, which glibc would otherwise keep."""
    gc.collect()
    gc.freeze()  # or each full collection walks every library's objects, and stalls every call
    atexit.register(gc.unfreeze)  # native modules report frozen objects as leaks
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
