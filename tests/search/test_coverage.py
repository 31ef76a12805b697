"""Libraries in which some pictures lack a descriptor."""

import pytest

from edgel import Library
from tests.pictures import encoded, scene
from tests.search.answers import paths


@pytest.fixture(scope="module")
def half_filled(scene_paths, tmp_path_factory):
    """Folder `a` is indexed with the model, and `b` without."""
    library = Library(tmp_path_factory.mktemp("half-filled"))
    library.index(scene_paths[0].parent)
    library.index(scene_paths[-1].parent, model=False)
    return library


@pytest.mark.parametrize("method", ["look", "copy"])
@pytest.mark.parametrize("seed", [3, 33], ids=["with the model", "without"])
def test_the_method_stays_and_every_picture_can_be_found(half_filled, scene_paths, method, seed):
    answer = half_filled.search(encoded(scene(seed), quality=70), method=method, top=99)
    assert (answer.method, sorted(paths(answer))) == (method, scene_paths)
    assert (paths(answer)[0], answer.results[0].strength) == (scene_paths[seed], "copy")
    assert (answer.results[0].shares["embedding"] > 0) == (seed < 20)
    assert answer.notes[0].startswith("20 of 40 pictures were indexed without the model")


def test_a_filter_decides_what_is_lacking(half_filled, scene_paths):
    filled, bare = (half_filled.search(scene(3), folders=scene_paths[n].parent) for n in (0, -1))
    assert (filled.method, filled.notes) == ("look", [])
    assert bare.method == "classic"
