"""DINOv2-small's graph: twelve blocks over a class token and a grid of patch tokens."""

from pathlib import Path

import cv2
import numpy as np

from edgel.models.convert.graph import Block, Graph, Layer, Weights
from edgel.models.convert.int8 import DynamicGraph

_BLOCKS = 12
_LAYOUT_BLOCKS = 9
_HEADS = 6
_TRAINED_GRID = 37
_PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_PIXEL_SPREAD = 255 * np.array([0.229, 0.224, 0.225], np.float32)


def write(source: Path, target: Path, *, grid: int) -> None:
    """A graph from `patches` of RGB bytes, `grid` to a side, to two outputs.

    They are the class token, and all tokens as they stand after `_LAYOUT_BLOCKS` blocks.
    """
    graph, weights = DynamicGraph(), Weights(source)
    tokens = _embed(graph, weights, grid)
    for number in range(_BLOCKS):
        if number == _LAYOUT_BLOCKS:
            midway = tokens
        only_token = 0 if number == _BLOCKS - 1 else None
        block = _block(weights, f"encoder.layer.{number}")
        tokens = graph.block(tokens, block, heads=_HEADS, gelu="none", only_token=only_token)
    graph.save(target, [graph.norm(tokens, weights.layer("layernorm")), midway])


def _embed(graph: Graph, weights: Weights, grid: int) -> str:
    _, kernel, bias = weights.layer("embeddings.patch_embeddings.projection")
    width = len(bias)
    kernel = kernel.transpose(2, 3, 1, 0) / _PIXEL_SPREAD[:, None]
    bias = bias - np.einsum("yxcw,c->w", kernel, _PIXEL_MEAN)
    positions = weights.tensor("embeddings.position_embeddings")[0]
    planes = positions[1:].T.reshape(width, _TRAINED_GRID, _TRAINED_GRID)
    resized = [cv2.resize(p, (grid, grid), interpolation=cv2.INTER_CUBIC) for p in planes]
    patches = graph.input("patches", np.uint8, [1, grid * grid, kernel[..., 0].size])
    tokens = graph.pixel_linear(patches, kernel)
    tokens = graph.node("Add", tokens, np.reshape(resized, (width, -1)).T + bias)
    class_token = weights.tensor("embeddings.cls_token") + positions[0]
    return graph.node("Concat", class_token, tokens, axis=1)


def _block(weights: Weights, name: str) -> Block:
    def scaled(layer: str, layer_scale: str) -> Layer:
        _, weight, bias = weights.layer(f"{name}.{layer}")
        scale = weights.tensor(f"{name}.{layer_scale}.lambda1")
        return Layer(f"{name}.{layer}", weight * scale[:, None], bias * scale)

    return Block(
        attention_norm=weights.layer(f"{name}.norm1"),
        query=weights.layer(f"{name}.attention.attention.query"),
        key=weights.layer(f"{name}.attention.attention.key"),
        value=weights.layer(f"{name}.attention.attention.value"),
        attention_output=scaled("attention.output.dense", "layer_scale1"),
        mlp_norm=weights.layer(f"{name}.norm2"),
        mlp_input=weights.layer(f"{name}.mlp.fc1"),
        mlp_output=scaled("mlp.fc2", "layer_scale2"),
    )
