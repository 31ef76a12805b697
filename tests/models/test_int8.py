"""The int8 graphs against the float one, on small layers with random weights."""

import numpy as np

from edgel.models.cache import onnx_session
from edgel.models.convert.graph import Graph
from edgel.models.convert.int8 import StaticGraph


def test_rounding_errors_of_a_pixel_kernel_cancel_on_smooth_patches(tmp_path):
    rng = np.random.default_rng(0)
    kernel = rng.normal(size=(16, 16, 3, 64)).astype(np.float32)
    ramp = np.add.outer(3 * np.arange(16), 2 * np.arange(16))[..., None]
    patches = (rng.integers(0, 180, (20, 1, 1, 3)) + ramp).astype(np.uint8).reshape(1, 20, -1)

    def output(graph):
        given = graph.input("patches", np.uint8, patches.shape)
        graph.save(tmp_path / "graph.onnx", [graph.pixel_linear(given, kernel)])
        return onnx_session(tmp_path / "graph.onnx").run(None, {given: patches})[0]

    exact = output(Graph())
    rounded = output(StaticGraph({}, per_token=(), in_floats=(), by_sigmoid=()))
    # Rounding each weight by itself errs by 0.004.
    assert (rounded - exact).std() < 0.001 * exact.std()
