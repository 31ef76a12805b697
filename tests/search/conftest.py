import pytest

from edgel import Library
from tests.pictures import write_scenes


@pytest.fixture(scope="session")
def scene_paths(tmp_path_factory):
    """Forty scenes, half in `a` and half in `b`."""
    folder = tmp_path_factory.mktemp("scenes")
    return write_scenes(folder / "a", 20) + write_scenes(folder / "b", 20, first_seed=20)


@pytest.fixture(scope="session")
def scenes(scene_paths, tmp_path_factory):
    """A library of `scene_paths`, which no test changes."""
    library = Library(tmp_path_factory.mktemp("scenes-store"))
    library.index(scene_paths[0].parents[1])
    return library
