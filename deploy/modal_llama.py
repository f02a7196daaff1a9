"""A bearer-guarded llama-server on a GPU rented from Modal. See docs/gpu.md."""

import os
import subprocess

import modal

PORT = 8081
ARGUMENTS = (
    "-hf bartowski/Qwen_Qwen3.5-9B-GGUF:Q4_K_M --no-mmproj --n-gpu-layers 99 --parallel 8 "
    f"--ctx-size 49152 --checkpoint-min-step 0 --reasoning off --host 0.0.0.0 --port {PORT}"
)

image = modal.Image.from_registry(
    "ghcr.io/ggml-org/llama.cpp:server-cuda-b11580", add_python="3.11"
)
app = modal.App("antiphon-llm", image=image.entrypoint([]))


@app.function(
    gpu="L4",
    secrets=[modal.Secret.from_name("antiphon-llm")],
    volumes={"/models": modal.Volume.from_name("antiphon-models", create_if_missing=True)},
    scaledown_window=600,
    max_containers=1,  # a conversation's cache is in one container's slot
)
@modal.concurrent(max_inputs=32)
@modal.web_server(PORT, startup_timeout=900)
def serve() -> None:
    if not os.environ.get("LLAMA_API_KEY"):
        raise RuntimeError("Set LLAMA_API_KEY in the secret: without it the server is open to all.")
    cache = {"LLAMA_CACHE": "/models", "HF_HOME": "/models"}
    subprocess.Popen(["/app/llama-server", *ARGUMENTS.split()], env=os.environ | cache)
