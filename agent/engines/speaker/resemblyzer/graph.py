"""Resemblyzer's torch checkpoint as an ONNX graph, made without torch."""

from __future__ import annotations

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from agent.audio.pcm import Samples
from agent.engines.hub import made_once
from agent.engines.packaged import PackagedFile

MELS, HIDDEN, LAYERS = 40, 256, 3
WEIGHTS = PackagedFile(
    "resemblyzer",
    "0.1.4",
    "resemblyzer/pretrained.pt",
    "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
)
ONNX_GATES = [0, 3, 1, 2]  # of torch's input, forget, cell and output


def graph_file(cache_dir: Path) -> Path:
    """It takes `mel` as (frame, window, band), and gives a vector for each window."""
    return made_once(
        cache_dir / "packaged" / "resemblyzer.onnx",
        lambda partial: partial.write_bytes(_graph(_tensors(WEIGHTS.fetch(cache_dir)))),
    )


class _Unpickler(pickle.Unpickler):
    """A tensor comes out as its storage's key, its offset and its shape."""

    def find_class(self, module: str, name: str) -> Any:
        known = {"OrderedDict": OrderedDict, "_rebuild_tensor_v2": lambda *parts: parts[:3]}
        return known.get(name)

    def persistent_load(self, storage: Any) -> Any:
        return storage[2]


def _tensors(checkpoint: Path) -> dict[str, Samples]:
    """torch's old format: three headers, the object, the storages' keys, then each storage."""
    with checkpoint.open("rb") as file:
        *_, saved, keys = (_Unpickler(file).load() for _ in range(5))
        storages = {
            key: np.frombuffer(file.read(4 * int.from_bytes(file.read(8), "little")), "<f4")
            for key in keys
        }
    return {
        name: storages[key][offset : offset + np.prod(shape)].reshape(shape)
        for name, (key, offset, shape) in saved["model_state"].items()
    }


def _graph(tensors: dict[str, Samples]) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    def gates(name: str) -> Samples:
        return np.concatenate([np.split(tensors[name], 4)[gate] for gate in ONNX_GATES])[None]

    constants: dict[str, Any] = {"axis": np.array([1])}
    constants |= {"weight": tensors["linear.weight"].T, "bias": tensors["linear.bias"]}
    nodes, source = [], "mel"
    for n in range(LAYERS):
        own = {f"w{n}": gates(f"lstm.weight_ih_l{n}"), f"r{n}": gates(f"lstm.weight_hh_l{n}")}
        own[f"b{n}"] = np.hstack([gates(f"lstm.bias_ih_l{n}"), gates(f"lstm.bias_hh_l{n}")])
        constants |= own
        outputs = [f"all{n}", f"last{n}"]
        nodes.append(helper.make_node("LSTM", [source, *own], outputs, hidden_size=HIDDEN))
        nodes.append(helper.make_node("Squeeze", [outputs[0], "axis"], [source := f"next{n}"]))
    nodes[-1:] = [
        helper.make_node("MatMul", [outputs[1], "weight"], ["product"]),
        helper.make_node("Add", ["product", "bias"], ["sum"]),
        helper.make_node("Relu", ["sum"], ["vectors"]),
    ]
    graph = helper.make_graph(
        nodes,
        "resemblyzer",
        [helper.make_tensor_value_info("mel", TensorProto.FLOAT, [None, None, MELS])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [1, None, HIDDEN])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())
