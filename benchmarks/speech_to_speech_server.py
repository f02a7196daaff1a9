"""Hugging Face's speech-to-speech on Antiphon's models, for `side_by_side`.

`python benchmarks/speech_to_speech_server.py WHISPER_FOLDER VOICE.onnx LLAMA_SERVER_URL
SMART_TURN.onnx` listens on port 7861, in an environment of its own. That pipeline has no Piper and
speaks OpenAI's protocol, so this serves it the voice and relays the calls.
"""

import asyncio
import base64
import json
import sys
import threading

import nltk
import numpy as np
import silero_vad
import soxr
import torch
import uvicorn
import websockets
from fastapi import FastAPI, Response, WebSocket
from piper import PiperVoice

PORT, REALTIME = 7861, "ws://127.0.0.1:8765/v1/realtime"
WHISPER, VOICE, LLM_URL, SMART_TURN = sys.argv[1:]
OPTIONS = {
    "device": "cpu",
    "stt": "faster-whisper",
    "faster_whisper_stt_model_name": WHISPER,
    "faster_whisper_stt_compute_type": "int8",
    "enable_live_transcription": "false",
    "smart_turn_model_path": SMART_TURN,
    "llm_backend": "chat-completions",
    "responses_api_base_url": f"{LLM_URL}/v1",
    "responses_api_api_key": "unused",
    "stream_batch_sentences": 1,
    "tts": "openai",
    "openai_tts_base_url": f"http://127.0.0.1:{PORT}/v1",
    "openai_tts_sample_rate": 16_000,
}

app, voice = FastAPI(), PiperVoice.load(VOICE)


@app.post("/v1/audio/speech")
def speech(asked: dict):
    """At the pipeline's own rate, since its resampler would take seconds."""
    pcm = np.concatenate([chunk.audio_int16_array for chunk in voice.synthesize(asked["input"])])
    return Response(
        soxr.resample(pcm, voice.config.sample_rate, 16_000).tobytes(), media_type="audio/pcm"
    )


@app.websocket("/v1/talk")
async def talk(socket: WebSocket):
    await socket.accept()
    instructions = (await socket.receive_json())["agent"]["instructions"]
    async with websockets.connect(REALTIME) as peer:

        async def speak():
            async for event in peer:
                if (event := json.loads(event))["type"] == "response.output_audio.delta":
                    await socket.send_bytes(base64.b64decode(event["delta"]))

        audio = {"input": {"format": {"type": "audio/pcm", "rate": 24_000}}}
        session = {"type": "realtime", "instructions": instructions, "audio": audio}
        await peer.send(json.dumps({"type": "session.update", "session": session}))
        await socket.send_json({"type": "session.ready"})
        speaking = asyncio.create_task(speak())
        async for frame in socket.iter_bytes():
            pcm = soxr.resample(np.frombuffer(frame, "<i2"), 16_000, 24_000).tobytes()
            append = {"type": "input_audio_buffer.append", "audio": base64.b64encode(pcm).decode()}
            await peer.send(json.dumps(append))
        speaking.cancel()


if __name__ == "__main__":
    # It would fetch these from GitHub.
    torch.hub.load = lambda *_, **__: (silero_vad.load_silero_vad(), None)
    nltk.download = lambda *_: None
    nltk.sent_tokenize = nltk.PunktSentenceTokenizer().tokenize
    from speech_to_speech.cli import main

    relay = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=PORT, log_level="warning"))
    threading.Thread(target=relay.run, daemon=True).start()
    sys.argv[1:] = ["serve", *(f"--{name}={value}" for name, value in OPTIONS.items())]
    main()
