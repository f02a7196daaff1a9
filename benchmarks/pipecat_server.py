"""Pipecat on Antiphon's models, for `side_by_side`. It runs in an environment of its own.

`python benchmarks/pipecat_server.py WHISPER_FOLDER VOICE.onnx LLAMA_SERVER_URL` listens on port
7860. docs/performance.md lists its settings.
"""

import functools
import sys
from pathlib import Path

import numpy as np
import uvicorn
from fastapi import FastAPI, WebSocket
from pipecat.audio.turn.smart_turn import base_smart_turn, local_smart_turn_v3
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators import llm_context, llm_response_universal
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.websocket import fastapi as transports
from pipecat.turns import user_stop, user_turn_strategies
from pipecat.workers.runner import WorkerRunner

RATE = 16_000
GREEDY = {"beam_size": 1, "temperature": 0.0, "without_timestamps": True}
UNFINISHED_TURN_S = 1.0


class AudioOnly(FrameSerializer):
    async def deserialize(self, data):
        return None if isinstance(data, str) else frames.InputAudioRawFrame(data, RATE, 1)

    async def serialize(self, frame):
        return (
            getattr(frame, "audio", None) if type(frame) is not frames.InputAudioRawFrame else None
        )


def recogniser(folder):
    service = WhisperSTTService(
        settings=WhisperSTTService.Settings(model=folder), compute_type="int8", device="cpu"
    )
    model = service._model  # Pipecat has no setting for these
    model.transcribe = functools.partial(model.transcribe, **GREEDY)
    segments, _ = model.transcribe(np.zeros(RATE, np.float32), language="en")
    list(segments)
    return service


def chat_model(url, instructions):
    settings = OpenAILLMService.Settings(
        system_instruction=instructions, model="any", temperature=0.4, max_tokens=32
    )
    return OpenAILLMService(api_key="unused", base_url=f"{url}/v1", settings=settings)


def synthesiser(voice):
    service = PiperTTSService(
        settings=PiperTTSService.Settings(voice=voice.stem), download_dir=voice.parent
    )
    list(service._voice.synthesize("Warm."))
    return service


def aggregators():
    analyser = local_smart_turn_v3.LocalSmartTurnAnalyzerV3(
        params=base_smart_turn.SmartTurnParams(stop_secs=UNFINISHED_TURN_S)
    )
    stop = user_stop.TurnAnalyzerUserTurnStopStrategy(turn_analyzer=analyser)
    turns = llm_response_universal.LLMUserAggregatorParams(
        user_turn_strategies=user_turn_strategies.UserTurnStrategies(stop=[stop]),
        vad_analyzer=SileroVADAnalyzer(),
    )
    return llm_response_universal.LLMContextAggregatorPair(
        llm_context.LLMContext(), user_params=turns
    )


async def talk(socket: WebSocket):
    whisper, voice, llm_url = sys.argv[1:]
    await socket.accept()
    start = await socket.receive_json()
    options = transports.FastAPIWebsocketParams(
        serializer=AudioOnly(),
        audio_out_10ms_chunks=2,
        audio_in_enabled=True,
        audio_out_enabled=True,
    )
    transport, runner = (
        transports.FastAPIWebsocketTransport(socket, options),
        WorkerRunner(handle_sigint=False),
    )
    user, assistant = aggregators()
    models = [chat_model(llm_url, start["agent"]["instructions"]), synthesiser(Path(voice))]
    pipeline = Pipeline(
        [transport.input(), recogniser(whisper), user, *models, transport.output(), assistant]
    )

    async def on_open(*_):
        await socket.send_json({"type": "session.ready"})

    async def on_close(*_):
        await runner.cancel()

    transport.add_event_handler("on_client_connected", on_open)
    transport.add_event_handler("on_client_disconnected", on_close)
    await runner.add_workers(PipelineWorker(pipeline, enable_rtvi=False))
    await runner.run()


if __name__ == "__main__":
    app = FastAPI()
    app.add_api_websocket_route("/v1/talk", talk)
    uvicorn.run(app, host="127.0.0.1", port=7860)
