"""Running the networks in int8, which takes two fifths off their time.

Large matrix products scale their input by its range in each run. The detector's layers of high
resolution also keep their results in bytes, by ranges that were measured once.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

RANGES_FILE = Path(__file__).with_name("detector_ranges.npz")
"""Made by benchmarks/fit_text_ranges.py."""
FUSED = "com.microsoft"
# Two products then add up within 16 bits, as processors without VNNI need.
LARGEST_WEIGHT = 64
# Smaller layers gain nothing.
LEAST_CHANNELS = 96


class Graph:
    def __init__(self, path: Path) -> None:
        self.model = onnx.load(path)
        self.nodes = list(self.model.graph.node)
        # GELU is spelled in five nodes, which ONNX Runtime would not join beside integer ones.
        for n in reversed([n for n, node in enumerate(self.nodes) if node.op_type == "Erf"]):
            ends = self.nodes[n - 1].input[:1], self.nodes[n + 3].output
            self.nodes[n - 1 : n + 4] = [helper.make_node("Gelu", *ends, domain=FUSED)]
        self.weights = {t.name: numpy_helper.to_array(t) for t in self.model.graph.initializer}
        additions = (n for n in self.nodes if n.op_type == "Add" and n.input[1] in self.weights)
        self.biasing = {node.input[0]: node for node in additions}

    def with_integer_products(self, node: NodeProto) -> list[NodeProto]:
        source, target = node.input[0], node.output[0]
        if node.op_type not in ("Conv", "MatMul") or target not in self.biasing:
            return [node]
        matrix = self.weights[node.input[1]]
        few, many = sorted(matrix.shape[:2])

        def product(source: str, matrix: NDArray[Any], target: str) -> NodeProto:
            inputs = [source, *self._rounded(matrix, 0), "", self._bias_of(node)]
            return helper.make_node("DynamicQuantizeMatMul", inputs, [target], domain=FUSED)

        if node.op_type == "MatMul" and many > 10 * few:  # The classifier.
            return [product(source, matrix, target)]
        # The pointwise layers of the blocks. Those of squeeze-and-excitation are more unequal.
        if matrix.shape[2:] == (1, 1) and few >= LEAST_CHANNELS and many <= 2 * few:
            before, after = f"{target}.before", f"{target}.after"
            return [
                helper.make_node("Transpose", [source], [before], perm=[0, 2, 3, 1]),
                product(before, matrix[:, :, 0, 0].T, after),
                helper.make_node("Transpose", [after], [target], perm=[0, 3, 1, 2]),
            ]
        return [node]

    def with_integer_kernels(self, layer: NodeProto) -> list[NodeProto]:
        kernels, name = self.weights[layer.input[1]], f"{layer.output[0]}.kernels"
        zeros = self._constant(np.zeros(len(kernels), np.int8))
        inputs, layer.input[1] = [*self._rounded(kernels, (1, 2, 3)), zeros], name
        if layer.output[0] in self.biasing:
            layer.input.append(self._bias_of(layer))
        return [helper.make_node("DequantizeLinear", inputs, [name], axis=0), layer]

    def in_bytes(self, source: str, target: str, least: float, most: float) -> list[NodeProto]:
        """ONNX Runtime gives an operator its integer form if it stands between two such pairs."""
        step = np.float32((most - least) / 255)
        levels = self._constant(step), self._constant(np.uint8(round(-least / step)))
        return [
            helper.make_node("QuantizeLinear", [source, *levels], [f"{target}.bytes"]),
            helper.make_node("DequantizeLinear", [f"{target}.bytes", *levels], [target]),
        ]

    def serialized(self, nodes: list[NodeProto]) -> bytes:
        graph, used = self.model.graph, {name for node in nodes for name in node.input}
        names = sorted(used & self.weights.keys())
        del graph.node[:], graph.initializer[:]
        graph.node.extend(nodes)
        graph.initializer.extend(numpy_helper.from_array(self.weights[n], n) for n in names)
        self.model.opset_import.append(helper.make_opsetid(FUSED, 1))
        return self.model.SerializeToString()

    def _constant(self, values: Any) -> str:
        self.weights[name := f"constant {len(self.weights)}"] = np.asarray(values)
        return name

    def _bias_of(self, layer: NodeProto) -> str:
        """The layer takes it over from the next node, which saves a pass over the output."""
        addition = self.biasing[layer.output[0]]
        addition.op_type = "Identity"
        return self._constant(self.weights[addition.input.pop()].ravel())

    def _rounded(self, weights: NDArray[Any], axes: int | tuple[int, ...]) -> tuple[str, str]:
        """The weights in int8, and the step of each output channel. `axes` are the others."""
        # Depthwise kernels are summed in 32 bits on every processor.
        largest = 127 if weights.shape[1] == 1 else LARGEST_WEIGHT
        step = np.abs(weights).max(axes, keepdims=True).clip(1e-6) / largest
        rounded = np.round(weights / step).astype(np.int8)
        return self._constant(rounded), self._constant(step.ravel())


def quantized_recognizer(path: Path) -> bytes:
    graph = Graph(path)
    return graph.serialized([n for node in graph.nodes for n in graph.with_integer_products(node)])


def quantized_detector(path: Path) -> bytes:
    graph = Graph(path)
    with np.load(RANGES_FILE) as file:
        layers, ranges = set(file["layers"]), dict(zip(file["names"], file["ranges"], strict=True))

    def replaced(node: NodeProto) -> Iterator[NodeProto]:
        target = node.output[0]
        if node.op_type == "ReduceMean":  # It has no integer form.
            node = helper.make_node("GlobalAveragePool", node.input, node.output)
        is_fine = target in layers
        yield from (
            graph.with_integer_kernels(node) if is_fine else graph.with_integer_products(node)
        )
        if target in ranges:
            node.output[0] = f"{target}.exact"
            yield from graph.in_bytes(node.output[0], target, *ranges[target])

    graph.nodes[0].input[0] = "pixels"
    graph.model.opset_import[0].version = 13  # The first with a step for each channel.
    nodes = [new for node in graph.nodes for new in replaced(node)]
    return graph.serialized(graph.in_bytes("x", "pixels", -1, 1) + nodes)
