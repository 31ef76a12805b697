"""One shard's estimates, on vectors whose exact scores are known."""

import numpy as np
import pytest

from edgel.search.vectors.fusion import unit
from edgel.vector_index.centroids import Centroids
from edgel.vector_index.ivf import Builder
from edgel.vector_index.projection import Projection
from edgel.vector_index.searching import Effort, Searcher
from edgel.vector_index.shards import Shard

SIZE = 128
EVERY_LIST = Effort(surplus=1, reach=100, breadth=1000)


def record_of(vectors, lists, fine=0, copies=1):
    projection = Projection.fit(vectors, SIZE, fine, len(vectors))
    projected = projection(vectors)
    centroids = Centroids.fit(projected, [projected], lists)
    builder = Builder(centroids, projected, fine)
    assigned = centroids.lists_for(projected, copies)
    for its_lists in assigned:
        builder.add(projected, np.arange(len(vectors)), its_lists)
    numbers = np.column_stack(assigned).astype(np.uint16)
    return Shard.record(np.zeros(SIZE, np.float32), projection, centroids, numbers, builder)


def mapped(record, tmp_path):
    np.save(tmp_path / "shard.npy", record)
    return np.load(tmp_path / "shard.npy", mmap_mode="r+")


def searcher_of(record):
    shard = Shard(record)
    count = len(shard.lists)
    return Searcher(np.ones(count, bool), [(shard, np.arange(count))])


def random_vectors(count, seed=0):
    return unit(np.random.default_rng(seed).standard_normal((count, SIZE)))


@pytest.mark.parametrize(("fine", "copies"), [(0, 1), (16, 1), (16, 2)])
@pytest.mark.parametrize("count", [250, 256, 1001])
def test_every_row_comes_once_with_an_unbiased_estimate(count, fine, copies, tmp_path):
    vectors = random_vectors(count)
    searcher = searcher_of(mapped(record_of(vectors, 3, fine, copies), tmp_path))
    rows, estimates = searcher.nearest(vectors[0], 2 * count, EVERY_LIST)
    assert sorted(rows) == [*range(count)]
    exact = vectors[rows] @ vectors[0]
    assert np.polyfit(exact, estimates, 1)[0] == pytest.approx(1, abs=0.05)
    assert np.std(estimates - exact) < 0.04


def test_fine_coordinates_lower_the_error_where_few_axes_vary_most(tmp_path):
    vectors = unit(random_vectors(1000) * np.where(np.arange(SIZE) < 16, 4, 1))

    def error(fine):
        searcher = searcher_of(mapped(record_of(vectors, 3, fine), tmp_path))
        rows, estimates = searcher.nearest(vectors[0], len(vectors), EVERY_LIST)
        return np.std(estimates - vectors[rows] @ vectors[0])

    assert error(fine=16) < 0.75 * error(fine=0)


def test_a_second_copy_lies_in_another_list_and_off_in_another_direction():
    vectors = random_vectors(4000)
    centroids = Centroids.fit(vectors, [vectors], 32)
    points = vectors @ centroids.axes.T
    first, second = centroids.lists_for(vectors, copies=2)
    next_nearest = np.square(points[:, None] - centroids.coordinates).sum(axis=2).argsort()[:, 1]
    own, *others = (unit(points - centroids.coordinates[n]) for n in (first, second, next_nearest))
    assert (first != second).all()
    assert np.vecdot(own, others[0]).mean() < np.vecdot(own, others[1]).mean()


def test_a_shard_with_few_lists_is_read_whole(tmp_path):
    vectors = random_vectors(1000)
    searcher = searcher_of(mapped(record_of(vectors, lists=8), tmp_path))
    efforts = Effort(surplus=1, reach=0, breadth=1), EVERY_LIST
    narrow, wide = (searcher.nearest(vectors[0], 5, effort).rows for effort in efforts)
    assert narrow.tolist() == wide.tolist()


def test_many_frames_of_one_scene_do_not_crowd_out_better_matches(tmp_path):
    others, (scene, change, apart) = random_vectors(3000), random_vectors(3, seed=1)
    frames = unit(scene + np.linspace(-0.05, 0.05, 3000)[:, None] * change)
    query = unit(0.5 * scene + 0.6 * change + 0.6 * apart)
    matches = unit(query + 1.15 * random_vectors(10, seed=2))
    vectors = np.vstack([matches, frames, others])
    assert (matches @ query).min() > (frames @ query).max() + 0.03
    searcher = searcher_of(mapped(record_of(vectors, lists=32), tmp_path))
    assert np.count_nonzero(searcher.nearest(query, 20, EVERY_LIST).rows < len(matches)) >= 8


def test_a_shard_is_searched_in_its_own_bytes(tmp_path):
    vectors = random_vectors(256)
    record = mapped(record_of(vectors, lists=1), tmp_path)
    searcher = searcher_of(record)
    assert searcher.nearest(vectors[-1], 1, EVERY_LIST).rows == [255]
    record["faiss"][0][-8:] = 0  # The file ends with the last list's ids.
    assert searcher.nearest(vectors[-1], 1, EVERY_LIST).rows == [0]
