"""DINOv2-small as an ONNX graph with int8 weights, built from its safetensors file.

The network is that of Oquab et al., "DINOv2: Learning Robust Visual Features without
Supervision" (2023): twelve transformer blocks over a class token and a grid of patch tokens.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from edgel.models.shape import GRID, PATCH, WIDTH

Array = NDArray[Any]

_BLOCKS = 12
_LAYOUT_BLOCKS = 9
_HEADS = 6
_TRAINED_GRID = 37
_EPSILON = 1e-6
_FUSED = "com.microsoft"
_PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_PIXEL_SPREAD = 255 * np.array([0.229, 0.224, 0.225], np.float32)
# CPUs without VNNI add pairs of products in 16 bits, which 2 * 255 * 64 just fits.
_LARGEST_WEIGHT = 64


def build(weights: Path) -> bytes:
    """A model from `patches` (1, GRID², PATCH² × 3) of RGB bytes to two outputs.

    They are the class token, and all tokens as they stand after `_LAYOUT_BLOCKS` blocks.
    """
    with safe_open(weights, "np") as file:
        network = _Network(file.get_tensor)
        tokens = network.embed("patches")
        for number in range(_BLOCKS):
            if number == _LAYOUT_BLOCKS:
                midway = tokens
            tokens = network.block(tokens, number)
        return network.finish(tokens, midway)


class _Network:
    """Collects nodes. Each method adds some and returns the name of their output."""

    def __init__(self, weight: Callable[[str], Array]) -> None:
        self._weight = weight
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embed(self, patches: str) -> str:
        kernel, bias = self._layer("embeddings.patch_embeddings.projection")
        kernel = kernel.transpose(2, 3, 1, 0) / _PIXEL_SPREAD[:, None]
        bias = bias - np.einsum("yxcw,c->w", kernel, _PIXEL_MEAN)
        positions = self._weight("embeddings.position_embeddings")[0]
        planes = positions[1:].T.reshape(WIDTH, _TRAINED_GRID, _TRAINED_GRID)
        resized = [cv2.resize(p, (GRID, GRID), interpolation=cv2.INTER_CUBIC) for p in planes]
        pixels = self._node("Cast", patches, to=TensorProto.FLOAT)
        tokens = self._node("MatMul", pixels, kernel.reshape(-1, WIDTH))
        tokens = self._node("Add", tokens, np.reshape(resized, (WIDTH, -1)).T + bias)
        class_token = self._weight("embeddings.cls_token") + positions[0]
        return self._node("Concat", class_token, tokens, axis=1)

    def block(self, tokens: str, number: int) -> str:
        name = f"encoder.layer.{number}"
        parts = [self._layer(f"{name}.attention.attention.{p}") for p in ("query", "key", "value")]
        kernel, bias = map(np.concatenate, zip(*parts, strict=True))
        mixed = self._normed_linear(tokens, f"{name}.norm1", kernel, bias)
        query, key, value = (self._slice(mixed, 2, n * WIDTH, (n + 1) * WIDTH) for n in range(3))
        if number == _BLOCKS - 1:  # Only the class token is read after this.
            tokens, query = self._slice(tokens, 1, 0, 1), self._slice(query, 1, 0, 1)
        heads = self._node("Attention", query, key, value, q_num_heads=_HEADS, kv_num_heads=_HEADS)
        tokens = self._add(tokens, heads, f"{name}.attention.output.dense", f"{name}.layer_scale1")
        hidden = self._normed_linear(tokens, f"{name}.norm2", *self._layer(f"{name}.mlp.fc1"))
        hidden = self._node("Gelu", hidden, domain=_FUSED)
        return self._add(tokens, hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2")

    def finish(self, tokens: str, midway: str) -> bytes:
        output = self._node(
            "LayerNormalization", tokens, *self._layer("layernorm"), epsilon=_EPSILON
        )
        shape = [1, GRID * GRID, PATCH * PATCH * 3]
        graph = helper.make_graph(
            self._nodes,
            "dinov2-small",
            [helper.make_tensor_value_info("patches", TensorProto.UINT8, shape)],
            [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in (output, midway)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 23), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=11).SerializeToString()

    def _add(self, tokens: str, branch: str, layer: str, scale_layer: str) -> str:
        """The residual step, with the layer scale folded into the weights."""
        kernel, bias = self._layer(layer)
        scale = self._weight(f"{scale_layer}.lambda1")
        change = self._linear(branch, kernel * scale[:, None], bias * scale)
        return self._node("Add", tokens, change)

    def _normed_linear(self, tokens: str, norm: str, kernel: Array, bias: Array) -> str:
        """Layer norm, then a linear layer, sharing each channel's range evenly between the two.

        Both then lose less to rounding (Xiao et al., "SmoothQuant", 2023).
        """
        gain, shift = self._layer(norm)
        balance = np.sqrt(np.abs(kernel).max(axis=0) / np.maximum(np.abs(gain), 1e-3))
        normed = self._node(
            "LayerNormalization", tokens, gain * balance, shift * balance, epsilon=_EPSILON
        )
        return self._linear(normed, kernel / balance, bias)

    def _linear(self, tokens: str, kernel: Array, bias: Array) -> str:
        step = np.abs(kernel).max(axis=1) / _LARGEST_WEIGHT
        rounded = np.round(kernel.T / step).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", tokens, rounded, step, "", bias, domain=_FUSED)

    def _slice(self, tensor: str, axis: int, start: int, stop: int) -> str:
        return self._node("Slice", tensor, *np.array([[start], [stop], [axis]], np.int64))

    def _layer(self, name: str) -> tuple[Array, Array]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
