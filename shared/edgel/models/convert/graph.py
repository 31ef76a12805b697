"""A builder of ONNX graphs for vision and text transformers, in floats.

The subclasses in `int8.py` change only how the linear layers and GELU are computed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

Array = NDArray[Any]

FUSED = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""
_EPSILON = 1e-6


class Layer(NamedTuple):
    """A linear layer, with `weight` of shape `(outputs, inputs)`; or a layer norm."""

    name: str
    weight: Array
    bias: Array


@dataclass(frozen=True)
class Block:
    """The weights of a pre-norm transformer block."""

    attention_norm: Layer
    query: Layer
    key: Layer
    value: Layer
    attention_output: Layer
    mlp_norm: Layer
    mlp_input: Layer
    mlp_output: Layer


class Weights:
    """A safetensors file, opened anew for each read so that its pages do not stay in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def tensor(self, name: str, rows: slice = slice(None)) -> Array:
        with safe_open(self._path, "np") as file:
            return file.get_slice(name)[rows]

    def shape(self, name: str) -> list[int]:
        with safe_open(self._path, "np") as file:
            return file.get_slice(name).get_shape()

    def layer(self, name: str) -> Layer:
        return Layer(name, self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))


class Graph:
    """Collects nodes. Each method adds some, and returns the name of their output."""

    def __init__(self) -> None:
        operators = [helper.make_opsetid("", 23), helper.make_opsetid(FUSED, 1)]
        self._model = ModelProto(ir_version=11, opset_import=operators)
        self._graph = self._model.graph
        self._graph.name = "network"

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | None]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{operator}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def slice(self, tensor: str, axis: int, start: int, stop: int) -> str:
        return self.node("Slice", tensor, *np.array([[start], [stop], [axis]], np.int64))

    def norm(self, tokens: str, norm: Layer) -> str:
        return self.node("LayerNormalization", tokens, norm.weight, norm.bias, epsilon=_EPSILON)

    def float_linear(self, tokens: str, layer: Layer) -> str:
        return self.node("Add", self.node("MatMul", tokens, layer.weight.T), layer.bias)

    def pixel_linear(self, patches: str, kernel: Array) -> str:
        """Patches of bytes times a `kernel` of shape `(rows, columns, colors, outputs)`."""
        floats = self.node("Cast", patches, to=TensorProto.FLOAT)
        return self.node("MatMul", floats, kernel.reshape(-1, kernel.shape[-1]))

    def linear(self, tokens: str, layer: Layer) -> str:
        return self.float_linear(tokens, layer)

    def normed_linears(self, tokens: str, norm: Layer, layers: Sequence[Layer]) -> list[str]:
        """A layer norm, and then each of `layers` on its output."""
        normed = self.norm(tokens, norm)
        return [self.linear(normed, layer) for layer in layers]

    def mlp(self, tokens: str, norm: Layer, first: Layer, second: Layer, gelu: str) -> str:
        """`gelu` is ONNX's name of the approximation: none or tanh."""
        (hidden,) = self.normed_linears(tokens, norm, [first])
        hidden = self.node("Gelu", hidden, approximate=gelu)
        return self.node("Add", tokens, self.linear(hidden, second))

    def block(
        self, tokens: str, block: Block, *, heads: int, gelu: str, only_token: int | None = None
    ) -> str:
        """A transformer block. `only_token` saves the work for tokens that nothing reads."""
        projections = block.query, block.key, block.value
        query, key, value = self.normed_linears(tokens, block.attention_norm, projections)
        if only_token is not None:
            tokens, query = (self.slice(t, 1, only_token, only_token + 1) for t in (tokens, query))
        mixed = self.node("Attention", query, key, value, q_num_heads=heads, kv_num_heads=heads)
        tokens = self.node("Add", tokens, self.linear(mixed, block.attention_output))
        return self.mlp(tokens, block.mlp_norm, block.mlp_input, block.mlp_output, gelu)

    def save(self, path: Path, outputs: Sequence[str]) -> None:
        self._graph.output.extend(map(helper.make_empty_tensor_value_info, outputs))
        path.write_bytes(self._model.SerializeToString())

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
        return name
