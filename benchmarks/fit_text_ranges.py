"""Measure the ranges of the text detector's tensors that are kept in bytes.

    python -m benchmarks.fit_text_ranges DATA

A range spans the extremes, since the rare large values are the ones that mark text.
"""

import sys
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime import InferenceSession

from benchmarks.measuring import pictures_in
from edgel.ocr.networks import DETECTOR, bundled
from edgel.ocr.quantization import RANGES_FILE, Graph

SIDE = 384
# Coarser tensors lose too much in bytes, and cost little in floats.
LEAST_FINE_SIDE = SIDE // 8


def samples(data):
    photos = map(cv2.imread, pictures_in(data / "logos/photos")[::20])
    pages = [cv2.imread(path) for path in pictures_in(data / "receipts")[:12:3]]
    for picture in [*photos, *pages, *(255 - page for page in pages)]:
        yield {"x": cv2.dnn.blobFromImage(picture, 2 / 255, (SIDE, SIDE), (127.5,) * 3)}


def ends_a_layer(graph, node):
    """A layer includes its bias and its ReLU."""
    users = {name: each for each in graph.nodes for name in each.input}
    user = users[node.output[0]]
    while user.op_type == "Identity":
        user = users[user.output[0]]
    is_biased_next = node.output[0] in graph.biasing
    return not (node.op_type == "Identity" or user.op_type == "Relu" or is_biased_next)


def main():
    inputs, graph = list(samples(Path(sys.argv[1]))), Graph(bundled(DETECTOR))
    # The last two layers have no integer form.
    nodes = list(takewhile(lambda node: node.op_type != "ConvTranspose", graph.nodes))
    names = [node.output[0] for node in nodes]
    graph.model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    session, fine = InferenceSession(graph.serialized(graph.nodes)), []
    for node, tensor in zip(nodes, session.run(names, inputs[0]), strict=True):
        if tensor.shape[2] > 1:  # Squeeze-and-excitation goes with the tensor that it weighs.
            is_fine = tensor.shape[2] >= LEAST_FINE_SIDE
        fine += [node] * is_fine
    layers = [node.output[0] for node in fine if node.op_type == "Conv"]
    names = [node.output[0] for node in fine if ends_a_layer(graph, node)]
    extremes = np.array([[(t.min(), t.max()) for t in session.run(names, x)] for x in inputs])
    ranges = np.stack([extremes.min(axis=(0, 2), initial=0), extremes.max(axis=(0, 2))], axis=1)
    np.savez_compressed(RANGES_FILE, layers=layers, names=names, ranges=ranges)


if __name__ == "__main__":
    main()
