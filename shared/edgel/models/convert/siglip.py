"""SigLIP 2's two towers of twelve blocks each, and its table of token embeddings."""

import shutil
from pathlib import Path

import numpy as np

from edgel.models.convert.graph import Array, Block, Graph, Layer, Weights
from edgel.models.convert.int8 import PerTokenGraph, StaticGraph, Statistics

STATISTICS_FILE = Path(__file__).with_name("siglip_statistics.npz")
"""Made by benchmarks/fit_activations.py."""

_BLOCKS = 12
_HEADS = 12
_GELU = "tanh"
# The token table is 786 MB of floats, so it is converted in pieces of 25 MB.
_TOKENS_AT_ONCE = 8192


def write(source: Path, tokenizer: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    weights = Weights(source)
    _write_image_tower(weights, folder / "image.onnx")
    _write_text_tower(weights, folder / "text.onnx")
    _write_token_table(weights, folder / "tokens.npy")
    shutil.copyfile(tokenizer, folder / "tokenizer.model")


def image_tower(graph: Graph, weights: Weights) -> list[str]:
    """From `patches` of RGB bytes and `windows`, which are masks of patches, to `siglip.Pooled`."""
    _, kernel, bias = weights.layer("vision_model.embeddings.patch_embedding")
    kernel = kernel.transpose(2, 3, 1, 0)
    positions = weights.tensor("vision_model.embeddings.position_embedding.weight")
    patches = graph.input("patches", np.uint8, [1, len(positions), kernel[..., 0].size])
    windows = graph.input("windows", np.bool_, [None, len(positions)])
    # The model takes pixels from -1 to 1.
    tokens = graph.pixel_linear(patches, kernel / 127.5)
    tokens = graph.node("Add", tokens, positions + bias - kernel.sum(axis=(0, 1, 2)))
    for number in range(_BLOCKS):
        block = _block(weights, f"vision_model.encoder.layers.{number}")
        tokens = graph.block(tokens, block, heads=_HEADS, gelu=_GELU)
    return _pool(graph, weights, tokens, windows)


def _pool(graph: Graph, weights: Weights, tokens: str, windows: str) -> list[str]:
    """The attention-pooling head, once for each window, with the other patches masked."""
    name = "vision_model.head"
    norm = weights.layer("vision_model.post_layernorm")
    query, key, value = np.split(weights.tensor(f"{name}.attention.in_proj_weight"), 3)
    query_bias, _, value_bias = np.split(weights.tensor(f"{name}.attention.in_proj_bias"), 3)
    width = len(query)
    # The query is a constant, so each head's attention logit is a linear function of the token.
    probe = (query @ weights.tensor(f"{name}.probe").ravel() + query_bias).reshape(_HEADS, -1)
    to_logits = np.einsum("hd,hdw->wh", probe, key.reshape(_HEADS, -1, width))
    logits = graph.node("MatMul", graph.norm(tokens, norm), to_logits / probe.shape[1] ** 0.5)
    mask = graph.node("Where", windows, np.zeros(1, np.float32), np.full(1, -np.inf, np.float32))
    logits = graph.node("Add", graph.node("Transpose", logits, perm=[2, 0, 1]), mask)
    (values,) = graph.normed_linears(tokens, norm, [Layer(f"{name}.value", value, value_bias)])
    values = graph.node("Transpose", _reshape(graph, values, -1, *probe.shape), perm=[1, 0, 2])
    attention = graph.node("Softmax", logits)
    pooled = graph.node("MatMul", attention, values)
    pooled = _reshape(graph, graph.node("Transpose", pooled, perm=[1, 0, 2]), -1, width)
    pooled = graph.linear(pooled, weights.layer(f"{name}.attention.out_proj"))
    norm, first, second = (
        weights.layer(f"{name}.{n}") for n in ("layernorm", "mlp.fc1", "mlp.fc2")
    )
    return [
        graph.node("LpNormalization", graph.mlp(pooled, norm, first, second, _GELU)),
        graph.node("ReduceMean", attention, np.zeros(1, np.int64), keepdims=0),
    ]


def _write_image_tower(weights: Weights, path: Path) -> None:
    with np.load(STATISTICS_FILE) as file:
        statistics = {name: Statistics(*file[name].astype(np.float32)) for name in file}
    blocks = [f"vision_model.encoder.layers.{number}." for number in range(_BLOCKS)]
    graph = StaticGraph(
        statistics,
        # Plain patches enter as faint signals, and errors in them grow through every block.
        per_token=(blocks[0],),
        # Together these two cost a millisecond, and in int8 would nearly double the error.
        in_floats=(f"{blocks[0]}self_attn.out_proj", "vision_model.head.attention.out_proj"),
        # In any earlier block the approximation adds a sixth or more to the error.
        by_sigmoid=tuple(blocks[8:]),
    )
    graph.save(path, image_tower(graph, weights))


def _write_text_tower(weights: Weights, path: Path) -> None:
    """From `embeddings`, rows of the token table, to a unit vector.

    Text in any script can come, so no scale is fixed beforehand.
    """
    graph = PerTokenGraph()
    positions = weights.tensor("text_model.embeddings.position_embedding.weight")
    tokens = graph.input("embeddings", np.float32, [1, *positions.shape])
    tokens = graph.node("Add", tokens, positions)
    for number in range(_BLOCKS):
        only_token = len(positions) - 1 if number == _BLOCKS - 1 else None
        block = _block(weights, f"text_model.encoder.layers.{number}")
        tokens = graph.block(tokens, block, heads=_HEADS, gelu=_GELU, only_token=only_token)
    normed = graph.norm(tokens, weights.layer("text_model.final_layer_norm"))
    vector = graph.float_linear(normed, weights.layer("text_model.head"))
    graph.save(path, [graph.node("LpNormalization", vector)])


def _write_token_table(weights: Weights, path: Path) -> None:
    """A NumPy file with a record for each token: its embedding is `values * step`."""
    name = "text_model.embeddings.token_embedding.weight"
    count, width = weights.shape(name)
    record = np.dtype([("step", np.float32), ("values", np.int8, width)])
    with path.open("wb") as file:
        header = {"descr": record.descr, "fortran_order": False, "shape": (count,)}
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, count, _TOKENS_AT_ONCE):
            floats: Array = weights.tensor(name, slice(start, min(start + _TOKENS_AT_ONCE, count)))
            records = np.empty(len(floats), record)
            records["step"] = np.maximum(np.abs(floats).max(axis=1), 1e-12) / 127
            records["values"] = np.round(floats / records["step"][:, None])
            file.write(records.tobytes())


def _block(weights: Weights, name: str) -> Block:
    return Block(
        attention_norm=weights.layer(f"{name}.layer_norm1"),
        query=weights.layer(f"{name}.self_attn.q_proj"),
        key=weights.layer(f"{name}.self_attn.k_proj"),
        value=weights.layer(f"{name}.self_attn.v_proj"),
        attention_output=weights.layer(f"{name}.self_attn.out_proj"),
        mlp_norm=weights.layer(f"{name}.layer_norm2"),
        mlp_input=weights.layer(f"{name}.mlp.fc1"),
        mlp_output=weights.layer(f"{name}.mlp.fc2"),
    )


def _reshape(graph: Graph, tensor: str, *shape: int) -> str:
    return graph.node("Reshape", tensor, np.array(shape, np.int64))
