from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageOps

from edgel.collection.groups import LINKED_EXACTLY, classes
from edgel.errors import BadInput
from edgel.search.fusion import unit
from edgel.search.methods import METHODS
from tests.collection.edits import SIZE, save
from tests.paper_tables import CLUSTERS, TABLE_1_VECTORS
from tests.pictures import scene


def as_sets(found):
    return {frozenset(map(int, rows)) for rows in found}


@pytest.mark.parametrize("count", [4, None])
def test_table_1_gives_the_papers_four_clusters(count):
    found = classes(np.arange(1, 17), lambda rows: TABLE_1_VECTORS[rows - 1], count)
    assert as_sets(found) == as_sets(CLUSTERS)


@given(st.integers(0, 1000), st.integers(1, 14), st.integers(1, 15))
def test_the_classes_are_those_of_plain_average_linkage(seed, size, count):
    vectors = unit(np.random.default_rng(seed).normal(size=(size, 5)))
    plain = [[row] for row in range(size)]
    while len(plain) > count:
        pair = max(combinations(plain, 2), key=lambda p: (vectors[p[0]] @ vectors[p[1]].T).mean())
        plain = [rows for rows in plain if rows not in pair] + [pair[0] + pair[1]]
    assert as_sets(classes(np.arange(size), vectors.__getitem__, count)) == as_sets(plain)


def test_a_large_catalogue_is_clumped_first_and_keeps_its_classes():
    rng = np.random.default_rng(0)
    labels = rng.integers(12, size=LINKED_EXACTLY + 2000)
    vectors = unit(rng.normal(size=(12, 200))[labels] + rng.normal(size=(len(labels), 200)))
    rows = np.arange(len(labels))
    found = classes(rows, vectors.__getitem__, None)
    assert as_sets(found) == as_sets(rows[labels == label] for label in range(12))
    with pytest.raises(BadInput, match="at most 4,096 groups"):
        classes(rows, vectors.__getitem__, 5000)


@pytest.fixture
def families(tmp_path):
    for seed in range(3):
        views = {f"{seed}-{cut}": ImageOps.crop(scene(seed, SIZE), cut) for cut in (0, 3, 6, 9)}
        save(tmp_path / "in" / str(seed), views)
    return tmp_path / "in"


def folders(found):
    return sorted("".join(Path(path).parent.name for path in g.paths) for g in found.groups)


def test_views_of_one_scene_make_a_group_by_every_method(library, families):
    library.index(families)
    assert folders(library.groups()) == ["0000", "1111", "2222"]
    for method in METHODS:
        found = library.groups(method=method, count=3)
        assert (found.method, folders(found)) == (method, ["0000", "1111", "2222"])


def test_counts_filters_and_the_stand_in(local, families):
    local.index(families, model=False)
    found = local.groups(count=99, folders=[families / "1"])
    assert (found.method, folders(found)) == ("classic", ["1"] * 4)
    assert "without the model" in found.notes[0]
    assert "only 4" in found.notes[1]
    assert [len(group.files) for group in local.groups(count=1).groups] == [12]
    assert folders(local.groups(name="0-3*")) == ["0"]
