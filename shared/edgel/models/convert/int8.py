"""Three ways to compute linear layers with int8 weights and uint8 activations.

Processors without VNNI add each two neighbouring products in 16 bits. All weights are rounded so
that no such sum can overflow, and so every processor computes the same integer products.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from edgel.models.convert.graph import FUSED, Array, Graph, Layer

# Two neighbouring weights may add up to this, since 255 * 128 fits in 16 bits.
_LARGEST_PAIR = 128
# GELU outputs that reach past this get a scale for each token. A fixed one would be 0.1 ms a
# layer quicker, but too coarse: a few tokens are up to a hundred times as large as the rest.
_WIDEST_FIXED_RANGE = 8
_LOWEST_GELU = -0.17
# The least scale of a token. A lower one spends more of the 256 levels on negative values.
_LEAST_TOKEN_SCALE = 1.5


class Statistics(NamedTuple):
    """What each input channel of a layer took on a sample of pictures."""

    low: Array
    mean: Array
    high: Array


class DynamicGraph(Graph):
    """Activations are scaled by their range in each run. This needs no calibration."""

    def linear(self, tokens: str, layer: Layer) -> str:
        step = np.abs(layer.weight).max(axis=1) / (_LARGEST_PAIR // 2)
        rounded = np.round(layer.weight.T / step).astype(np.int8)
        return self.node(
            "DynamicQuantizeMatMul", tokens, rounded, step, "", layer.bias, domain=FUSED
        )

    def normed_linears(self, tokens: str, norm: Layer, layers: Sequence[Layer]) -> list[str]:
        """Shares each channel's range evenly between the norm's output and the weights.

        Both then lose less to rounding (Xiao et al., "SmoothQuant", 2023).
        """
        weight = np.concatenate([layer.weight for layer in layers])
        bias = np.concatenate([layer.bias for layer in layers])
        balance = np.sqrt(np.abs(weight).max(axis=0) / np.maximum(np.abs(norm.weight), 1e-3))
        normed = self.norm(tokens, Layer(norm.name, norm.weight * balance, norm.bias * balance))
        joined = self.linear(normed, Layer(layers[0].name, weight / balance, bias))
        if len(layers) == 1:
            return [joined]
        width = len(layers[0].weight)
        return [self.slice(joined, -1, n * width, (n + 1) * width) for n in range(len(layers))]


class PerTokenGraph(DynamicGraph):
    """Each token is scaled by its own range, since a few are far larger than the rest."""

    def linear(self, tokens: str, layer: Layer) -> str:
        largest = _largest(self, self.node("Abs", tokens), at_least=1e-6)
        scaled = self.node("Div", tokens, largest)
        product = self.node("DynamicQuantizeMatMul", scaled, *_rounded(layer.weight), domain=FUSED)
        return self.node("Add", self.node("Mul", product, largest), layer.bias)


class StaticGraph(Graph):
    """Activations have fixed scales, from `statistics` by layer name. This is the quickest.

    Layers whose names start with `sensitive` have a scale for each token instead.
    """

    def __init__(self, statistics: Mapping[str, Statistics], *, sensitive: str) -> None:
        super().__init__()
        self._statistics = statistics
        self._sensitive = sensitive

    def linear(self, tokens: str, layer: Layer) -> str:
        return self._products(tokens, [layer], self._statistics[layer.name])[0]

    def gelu_linear(self, tokens: str, layer: Layer, gelu: str) -> str:
        seen = self._statistics[layer.name]
        if seen.high.max() <= _WIDEST_FIXED_RANGE:
            return super().gelu_linear(tokens, layer, gelu)
        hidden = self.node("Gelu", tokens, approximate=gelu)
        largest = _largest(self, hidden, at_least=_LEAST_TOKEN_SCALE)
        low = _LOWEST_GELU / _LEAST_TOKEN_SCALE
        return self._per_token_products(hidden, largest, low, [layer], seen.mean)[0]

    def normed_linears(self, tokens: str, norm: Layer, layers: Sequence[Layer]) -> list[str]:
        """Centres each channel, and shares its range evenly between activations and weights."""
        low, mean, high = self._statistics[layers[0].name]
        weight_size = np.sqrt(sum(np.square(layer.weight).sum(axis=0) for layer in layers))
        scale = np.sqrt(np.maximum(high - low, 1e-3) / weight_size)
        balanced = Layer(norm.name, norm.weight / scale, (norm.bias - mean) / scale)
        return self._products(
            self.norm(tokens, balanced),
            [Layer(name, weight * scale, bias + weight @ mean) for name, weight, bias in layers],
            Statistics((low - mean) / scale, np.zeros_like(mean), (high - mean) / scale),
        )

    def _products(self, tokens: str, layers: Sequence[Layer], seen: Statistics) -> list[str]:
        if layers[0].name.startswith(self._sensitive):
            largest = _largest(self, self.node("Abs", tokens), at_least=1e-6)
            return self._per_token_products(tokens, largest, -1, layers, seen.mean)
        step, zero = _levels(seen.low.min(), seen.high.max())
        quantized = self.node("QuantizeLinear", tokens, step, zero)
        outputs = []
        for layer in layers:
            rounded, weight_step, bias = _rounded_layer(layer, seen.mean)
            inputs = quantized, rounded, step, weight_step, zero, "", bias
            outputs.append(self.node("MatMulIntegerToFloat", *inputs, domain=FUSED))
        return outputs

    def _per_token_products(
        self, tokens: str, largest: str, low: float, layers: Sequence[Layer], mean: Array
    ) -> list[str]:
        """Each token's values lie between `low` times its `largest`, and its `largest`."""
        step, zero = _levels(low, 1)
        steps = self.node("Mul", largest, step)
        in_a_row = self.node("Reshape", steps, np.array([-1], np.int64))
        zeros = self.node("Expand", zero, self.node("Shape", in_a_row))
        quantized = self.node("QuantizeLinear", tokens, in_a_row, zeros, axis=-2)
        outputs = []
        for layer in layers:
            rounded, weight_step, bias = _rounded_layer(layer, mean)
            inputs = quantized, rounded, np.array(1, np.float32), weight_step, zero
            product = self.node("MatMulIntegerToFloat", *inputs, domain=FUSED)
            outputs.append(self.node("Add", self.node("Mul", product, steps), bias))
        return outputs


def _levels(low: float, high: float) -> tuple[Array, Array]:
    """The step and the zero point by which bytes span a range. `low` is negative."""
    step = np.array((high - low) / 254, np.float32)
    return step, np.array(np.ceil(-low / step), np.uint8)


def _largest(graph: Graph, tokens: str, *, at_least: float) -> str:
    largest = graph.node("ReduceMax", tokens, np.array([-1], np.int64))
    return graph.node("Max", largest, np.array(at_least, np.float32))


def _rounded_layer(layer: Layer, mean_input: Array) -> tuple[Array, Array, Array]:
    """`_rounded`, and a bias that takes up the mean error of rounding (Nagel et al., 2019)."""
    rounded, step = _rounded(layer.weight)
    return rounded, step, layer.bias + mean_input @ (layer.weight.T - rounded * step)


def _rounded(weight: Array) -> tuple[Array, Array]:
    """`weight`, transposed and as int8, and the step of each output."""
    pairs = np.abs(weight[:, 0::2] + weight[:, 1::2])
    # Rounding adds up to one to a pair's sum.
    step = np.maximum(pairs.max(axis=1), np.abs(weight).max(axis=1)) / (_LARGEST_PAIR - 1)
    return np.round(weight.T / step).astype(np.int8), step
