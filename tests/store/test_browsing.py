import datetime
import fnmatch
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgel import Library
from tests.pictures import scene

NAMES = ["a/B.jpg", "a/a.jpg", "a/x/ab.jpg", "a b/ba.jpg", "b/aba.jpg", "b/Cafe\u0301.jpg"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("pictures")
    for number, name in enumerate(NAMES):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        scene(number, (100 + 20 * number, 200)).save(root / name)
        noon = datetime.datetime(2020, 1, 1 + number, 12).timestamp()
        os.utime(root / name, (noon, noon))
    return root


@pytest.fixture(scope="module")
def filled(root, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("store"))
    library.index(root, model=False)
    return library


def passing(filled, root, **filters):
    results = filled.search(root / NAMES[0], method="color", **filters).results
    return {os.path.relpath(result.path, root) for result in results}


@given(offset=st.integers(0, 8), limit=st.integers(0, 8))
def test_pages_are_slices_of_one_order(filled, root, offset, limit):
    order = ["a/a.jpg", "a/B.jpg", *NAMES[2:]]
    page = filled.browse(root, offset, limit)
    assert [os.path.relpath(file.path, root) for file in page.files] == order[offset:][:limit]
    assert page.total == len(NAMES)


def test_folders_are_counted(filled, root):
    assert [(f.path, f.images) for f in filled.browse().folders] == [(str(root), 6)]
    counts = {os.path.basename(f.path): f.images for f in filled.browse(root).folders}
    assert counts == {"a": 3, "a b": 1, "b": 2}


@given(pattern=st.text("ab*?.jpg", min_size=1, max_size=6))
def test_name_patterns_match_as_a_shell_s_do(filled, root, pattern):
    whole = pattern if "*" in pattern else f"*{pattern}*"
    expected = {n for n in NAMES[:-1] if fnmatch.fnmatch(os.path.basename(n).lower(), whole)}
    assert passing(filled, root, name=pattern) - {NAMES[-1]} == expected


def test_the_other_filters(filled, root):
    assert passing(filled, root, name="café") == {NAMES[-1]}
    assert passing(filled, root, folders=root / "a") == set(NAMES[:3])
    assert passing(filled, root, after="2020-01-02", before="2020-01-03") == set(NAMES[1:3])
    assert passing(filled, root, min_pixels=180) == set(NAMES[4:])
    size = (root / NAMES[2]).stat().st_size
    assert passing(filled, root, min_bytes=size, max_bytes=size) == {NAMES[2]}
