"""Cuts a Piper voice's file into its planner and its vocoder."""

from __future__ import annotations

from pathlib import Path

from agent.engines.hub import made_once
from agent.errors import NamedError

PLANNER, VOCODER = "planner.onnx", "vocoder.onnx"
SPEAKER_INPUT = "sid"


def halves_of(weights: Path, folder: Path) -> tuple[Path, Path]:
    """Kept in the folder, since cutting takes longer than loading."""
    made_once(folder, lambda partial: _cut(weights, partial))
    return folder / PLANNER, folder / VOCODER


def _cut(weights: Path, folder: Path) -> None:
    import onnx  # takes a second, which later starts are spared

    model = onnx.load(weights)
    nodes = model.graph.node
    latent = next((node.input[0] for node in nodes if "dec.conv_pre.weight" in node.input), None)
    durations = next((node.output[0] for node in nodes if node.op_type == "Ceil"), None)
    if latent is None or durations is None:
        raise NamedError("model_unavailable", f"{weights.name} is not a Piper voice.")
    for name in (latent, durations):
        kind = onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 3)
        model.graph.value_info.append(kind)
    inputs, audio = [each.name for each in model.graph.input], model.graph.output[0].name
    speaker = [name for name in inputs if name == SPEAKER_INPUT]
    extractor = onnx.utils.Extractor(model)
    folder.mkdir()
    # Weights in a file of their own are mapped, so a voice takes memory only once it has spoken.
    planner = extractor.extract_model(inputs, [latent, durations])
    onnx.save(planner, folder / PLANNER, save_as_external_data=True, location="planner.bin")
    onnx.save(extractor.extract_model([latent, *speaker], [audio]), folder / VOCODER)
