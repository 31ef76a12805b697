import pytest

from edgel import Library
from edgel.errors import StoreError
from edgel.store.compaction import purge
from edgel.store.state import Commit
from tests.pictures import write_scenes
from tests.processes import edgel, edgel_json
from tests.stores import assert_holds, vectors


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[-9] ^= 0xFF
    path.write_bytes(data)


DAMAGE = {
    "flipped": flip_a_byte,
    "cut": lambda path: path.write_bytes(path.read_bytes()[:100]),
    "deleted": lambda path: path.unlink(),
}


@pytest.fixture
def paths(local, tmp_path):
    paths = write_scenes(tmp_path / "pictures", 20)
    local.index(paths[0].parent, model=False)
    return paths


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("pictures/*", "flipped"),
        ("pictures/*", "deleted"),
        ("files/*", "cut"),
        ("thumbnails/*", "flipped"),
        ("log/*/*3.json", "cut"),
        ("log/*/*3.json", "deleted"),
    ],
)
def test_damage_is_found_and_repaired(pattern, damage, paths, local, store):
    before = vectors(local)
    victim = next(store.glob(pattern))
    DAMAGE[damage](victim)
    [problem] = Library(store).verify().problems
    assert str(victim) in problem
    verdict = Library(store).verify(repair=True)
    assert (verdict.ok, verdict.repaired) == (True, [problem])
    assert_holds(store, paths)
    assert vectors(Library(store)) == before


def test_the_commands_say_how_to_mend_a_damaged_store(paths, store):
    next(store.glob("pictures/*")).unlink()
    assert "verify --repair" in edgel("search", paths[0], "--store", store, check=False).stderr
    assert edgel("verify", "--store", store, check=False).returncode == 1
    assert edgel_json("verify", "--repair", "--store", store)[0]["ok"]


def test_a_merge_does_not_hide_damage_under_a_new_checksum(paths, local, store):
    for path in store.glob("pictures/*"):
        flip_a_byte(path)
    paths[0].unlink()
    local.index(paths[0].parent, model=False)
    local.store.commit(lambda _: Commit(purge_due=True))
    with pytest.raises(StoreError, match="damaged"):
        purge(local.store)
    assert not local.verify().ok
