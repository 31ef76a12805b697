"""Running the recognizer's large matrix products in int8, which takes a third off its time.

Activations are scaled by their range in each run, so there is nothing to calibrate or to cache.
"""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

FUSED = "com.microsoft"
# Two products then add up within 16 bits, as processors without VNNI need.
LARGEST_WEIGHT = 64
# Smaller layers gain nothing.
LEAST_CHANNELS = 96


def quantized(path: Path) -> bytes:
    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    biasing = {n.input[0]: n for n in graph.node if n.op_type == "Add" and n.input[1] in weights}

    def product(
        layer: onnx.NodeProto, source: str, matrix: NDArray[np.float32], target: str
    ) -> onnx.NodeProto:
        """It takes over the bias from the next node, which saves a pass over the output."""
        step = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / LARGEST_WEIGHT
        addition = biasing[layer.output[0]]
        addition.op_type = "Identity"
        bias = numpy_helper.to_array(weights[addition.input.pop()]).ravel()
        names = layer.input[1], f"{target}.step", f"{target}.bias"
        weights[names[0]].CopyFrom(
            numpy_helper.from_array(np.round(matrix / step).astype(np.int8), names[0])
        )
        graph.initializer.extend(map(numpy_helper.from_array, (step, bias), names[1:]))
        inputs = [source, *names[:2], "", names[2]]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [target], domain=FUSED)

    def replaced(node: onnx.NodeProto) -> list[onnx.NodeProto]:
        if node.op_type not in ("Conv", "MatMul") or node.input[1] not in weights:
            return [node]
        source, target = node.input[0], node.output[0]
        matrix = numpy_helper.to_array(weights[node.input[1]])
        few, many = sorted(matrix.shape[:2])
        if node.op_type == "MatMul" and many > 10 * few:  # The classifier.
            return [product(node, source, matrix, target)]
        # The pointwise layers of the blocks. Those of squeeze-and-excitation are more unequal.
        if matrix.shape[2:] == (1, 1) and few >= LEAST_CHANNELS and many <= 2 * few:
            before, after = f"{target}.before", f"{target}.after"
            return [
                helper.make_node("Transpose", [source], [before], perm=[0, 2, 3, 1]),
                product(node, before, matrix[:, :, 0, 0].T, after),
                helper.make_node("Transpose", [after], [target], perm=[0, 3, 1, 2]),
            ]
        return [node]

    nodes = [new for node in graph.node for new in replaced(node)]
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid(FUSED, 1))
    return model.SerializeToString()
