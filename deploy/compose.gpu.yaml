# Qwen3-ASR and Qwen3.5 for the gpu profile, on loopback. See docs/gpu.md.
x-gpu: &gpu
  restart: unless-stopped
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

services:
  asr:
    <<: *gpu
    build:
      dockerfile_inline: |
        FROM vllm/vllm-openai:v0.32.0
        RUN pip install "vllm[audio]==0.32.0"
    command:
      - Qwen/Qwen3-ASR-1.7B
      - --chat-template=/prompt.jinja
      - --max-model-len=4096
      - --gpu-memory-utilization=${ASR_GPU_SHARE:-0.25}
    environment:
      VLLM_API_KEY: ${ANTIPHON_ASR__API_KEY:?set ANTIPHON_ASR__API_KEY}
    ipc: host
    ports: ["127.0.0.1:8083:8000"]
    volumes:
      - ../agent/engines/asr/qwen3_asr/prompt.jinja:/prompt.jinja:ro
      - models:/root/.cache

  llm:
    <<: *gpu
    image: ghcr.io/ggml-org/llama.cpp:server-cuda-b11580
    command: >-
      -hf bartowski/Qwen_Qwen3.5-9B-GGUF:Q4_K_M --no-mmproj --n-gpu-layers 99
      --parallel 8 --ctx-size 49152 --checkpoint-min-step 0 --reasoning off
      --host 0.0.0.0 --port 8081
    environment:
      LLAMA_API_KEY: ${ANTIPHON_LLM__API_KEY:?set ANTIPHON_LLM__API_KEY}
    ports: ["127.0.0.1:8081:8081"]
    volumes: ["models:/root/.cache"]

volumes:
  models:
