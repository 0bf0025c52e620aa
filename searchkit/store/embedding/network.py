"""Builds the ONNX network of a BERT model that is published only as weights."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_RUNTIME = "com.microsoft"  # onnxruntime's own operators
_LARGEST = 63  # with seven bits, products cannot overflow on processors that lack VNNI


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]]) -> None:
        self.weights = {name.removeprefix("bert."): found for name, found in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, numbers: NDArray[Any], kind: type = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(numbers, kind), name))
        return name

    def node(self, operator: str, *inputs: str, **settings: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **settings))
        return name

    def look_up(self, rows: NDArray[Any], numbers: str) -> str:
        found = self.node("Gather", self.constant(rows, np.float16), numbers)
        return self.node("Cast", found, to=TensorProto.FLOAT)

    def dense(self, name: str, states: str) -> str:
        weights = self.weights[f"{name}.weight"].T.astype(np.float32)
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-9) / _LARGEST
        given = self.constant(np.rint(weights / scales), np.int8), self.constant(scales)
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.node("DynamicQuantizeMatMul", states, *given, "", bias, domain=_RUNTIME)

    def normalised_sum(self, name: str, one: str, other: str, epsilon: float) -> str:
        given = (self.constant(self.weights[f"{name}.LayerNorm.{p}"]) for p in ("weight", "bias"))
        both = self.node("Add", one, other)
        return self.node("LayerNormalization", both, *given, epsilon=epsilon)


def is_supported(config: dict[str, Any]) -> bool:
    positions = config.get("position_embedding_type", "absolute")
    return (config.get("model_type"), config.get("hidden_act"), positions) == (
        "bert",
        "gelu",
        "absolute",
    )


def build(weights: Path, config: dict[str, Any], target: Path) -> None:
    graph, epsilon = _Graph(load_file(weights)), config["layer_norm_eps"]
    words, places, kinds = (
        graph.weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    inputs = graph.look_up(words, "input_ids"), graph.look_up(places + kinds[0], "position_ids")
    states = graph.normalised_sum("embeddings", *inputs, epsilon)
    for number in range(config["num_hidden_layers"]):
        states = _layer(graph, f"encoder.layer.{number}", states, config)
    ids = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
        for name in ("input_ids", "position_ids")
    ]
    output = helper.make_tensor_value_info(states, TensorProto.FLOAT, None)
    whole = helper.make_graph(graph.nodes, "bert", ids, [output], graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    onnx.save(helper.make_model(whole, opset_imports=versions, ir_version=8), target)


def _layer(graph: _Graph, name: str, states: str, config: dict[str, Any]) -> str:
    epsilon, heads = config["layer_norm_eps"], config["num_attention_heads"]
    parts = [graph.dense(f"{name}.attention.self.{p}", states) for p in ("query", "key", "value")]
    attended = graph.node("MultiHeadAttention", *parts, num_heads=heads, domain=_RUNTIME)
    attended = graph.dense(f"{name}.attention.output.dense", attended)
    states = graph.normalised_sum(f"{name}.attention.output", attended, states, epsilon)
    inner = graph.node("Gelu", graph.dense(f"{name}.intermediate.dense", states), domain=_RUNTIME)
    outer = graph.dense(f"{name}.output.dense", inner)
    return graph.normalised_sum(f"{name}.output", outer, states, epsilon)
