import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest

from edgel.descriptors.embedding import EMBEDDING
from edgel.images.picture import Picture
from edgel.models import network
from edgel.search.fusion import unit
from tests.pictures import scene
from tests.processes import free_port

DESCRIBE = """
import numpy
from edgel.descriptors.embedding import EMBEDDING
from edgel.images.picture import Picture
print(EMBEDDING.describe(Picture(numpy.full((9, 9, 3), 7, "uint8"))).tolist())
"""


def picture(seed):
    return Picture(np.asarray(scene(seed, (154, 154))))


def describing(**variables):
    """A new process that describes one picture."""
    inherited = {k: v for k, v in os.environ.items() if k != "EDGEL_MODEL_DIR"}
    return subprocess.Popen(
        [sys.executable, "-c", DESCRIBE],
        env=inherited | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def dead_hub():
    return f"http://127.0.0.1:{free_port()}"


def test_the_graph_agrees_with_transformers():
    tokens = [network.tokens(picture(seed)) for seed in range(3)]
    with np.load(Path(__file__).with_name("reference.npz")) as reference:
        whole, patches = unit(reference["whole"]), unit(reference["every_tenth_patch"])
    cosines = unit(np.array([t.whole for t in tokens])) @ whole.T
    assert cosines.diagonal().min() > 0.98
    assert cosines[~np.eye(3, dtype=bool)].max() < 0.95
    assert np.vecdot(unit(np.array([t.patches[::10] for t in tokens])), patches).mean() > 0.98


def test_a_picture_gives_one_vector_whatever_runs_beside_it():
    with ThreadPoolExecutor(4) as pool:
        vectors = list(pool.map(EMBEDDING.describe, [picture(seed % 2) for seed in range(8)]))
    assert len({vector.tobytes() for vector in vectors}) == 2


def test_no_pair_of_products_can_overflow_sixteen_bits():
    constants = onnx.load(network.prepare()).graph.initializer
    weights = [onnx.numpy_helper.to_array(c) for c in constants if c.data_type == c.INT8]
    assert 2 * 255 * max(int(np.abs(w).max()) for w in weights) < 2**15


def test_processes_that_start_together_share_one_model_and_then_need_no_network(tmp_path):
    processes = [describing(EDGEL_CACHE_DIR=tmp_path) for _ in range(3)]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0], outputs
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".lock", ".onnx"]
    offline = describing(EDGEL_CACHE_DIR=tmp_path, HF_ENDPOINT=dead_hub()).communicate()
    assert {vector for vector, _ in outputs} == {offline[0]}


def test_without_a_network_the_error_says_what_to_do(tmp_path):
    _, error = describing(EDGEL_CACHE_DIR=tmp_path, HF_ENDPOINT=dead_hub()).communicate()
    assert "ModelUnavailable: Cannot download" in error
    assert "EDGEL_MODEL_DIR" in error
    assert "Retrying" not in error


@pytest.mark.parametrize(("content", "cause"), [(None, "Cannot read"), (b"x", "another model")])
def test_missing_or_other_weights_are_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "model.safetensors").write_bytes(content)
    _, error = describing(EDGEL_CACHE_DIR=tmp_path / "c", EDGEL_MODEL_DIR=tmp_path).communicate()
    assert cause in error.splitlines()[-1]


def test_a_damaged_cache_is_named(tmp_path):
    name = network.prepare().name
    (tmp_path / name).write_bytes(b"half a file")
    _, error = describing(EDGEL_CACHE_DIR=tmp_path).communicate()
    assert f"Delete {name}" in error
