"""The life of the vector indexes: who builds them, and what a search does meanwhile."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.speed_ranking import held_out_ids
from benchmarks.synthetic import ROOT, Source
from edgel import Library
from edgel.descriptors.registry import SECOND_PASS
from edgel.jobs.steps import due_steps, run_step
from edgel.jobs.tidy import index_new_segments, tidy
from edgel.schema.query import Query
from edgel.search.methods import METHODS
from edgel.search.ranking import best_rows
from edgel.search.run import prepare
from edgel.search.vectors.indexes import BY_MEANING, BY_WINDOW
from edgel.store.log.state import Commit
from edgel.store.segments.keys import hex_ids
from edgel.store.tables.row_set import RowSet
from edgel.vector_index.building import bring_up_to_date, build_missing
from edgel.vector_index.searching import Effort, searcher_for
from edgel.vector_index.shards import VERSION, slots
from tests.pictures import write_scenes
from tests.search.conftest import LARGE_COUNT
from tests.stores import begun, flip_a_bit

CLASSIC_INDEX = METHODS["classic"].index


@pytest.fixture
def copy(large, tmp_path):
    return Library(shutil.copytree(large.store.path, tmp_path / "store"))


def shard_files(library, spec=CLASSIC_INDEX):
    """From the smallest up."""
    paths = library.store.path.glob(f"derived/*.{spec.name}.*.ivf*")
    return sorted(paths, key=lambda path: path.stat().st_size)


def found(library, method="classic", **options):
    picture = held_out_ids(library.store.snapshot())[0]
    return [result.id for result in library.search(picture, method=method, **options).results]


def test_a_small_library_has_no_index_and_does_not_load_faiss(scenes):
    script = (
        "import sys, edgel; library = edgel.Library(sys.argv[1]);"
        "library.search(library.browse().files[0].id, method='classic');"
        "sys.exit('faiss' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, scenes.store.path], check=True)
    assert not list(scenes.store.path.glob("derived/*.ivf*"))


def test_a_search_scans_what_has_no_index_and_builds_none(copy, rows_scored):
    expected = found(copy, top=5)
    for path in shard_files(copy):
        path.unlink()
    rows_scored.clear()
    assert found(copy)[:5] == expected
    assert (sum(rows_scored), shard_files(copy)) == (LARGE_COUNT, [])


def test_a_job_builds_between_its_steps_and_an_open_library_takes_that_up(
    copy, rows_scored, tmp_path
):
    lost = shard_files(copy)[-1]
    lost.unlink()
    found(copy)
    job = begun(copy, write_scenes(tmp_path / "new", 1)[0].parent)
    run_step(copy.store, next(due_steps(job, copy.store.state())))
    assert copy.job(job.id).state == "running"
    rows_scored.clear()
    found(copy, top=5)
    assert lost.exists()
    assert 0 < sum(rows_scored) < LARGE_COUNT / 3


def test_a_step_does_not_wait_for_another_builder(copy):
    lost = shard_files(copy)[-1]
    lost.unlink()
    with FileLock(copy.store.path / "indexes.lock"):
        index_new_segments(copy.store)
    assert not lost.exists()


def test_new_pictures_are_found_at_once_and_indexed_later(copy, scenes):
    before = copy.store.snapshot()
    Source([scenes.store.path], seed=1).commit(copy.store, LARGE_COUNT, 300)
    snapshot = copy.store.snapshot()
    [new] = set(snapshot.pictures.segments) - set(before.pictures.segments)
    picture = hex_ids(new["id"])[0]
    [row] = snapshot.pictures.rows_of([picture])

    def found_by(method, exact=False):
        scanner = prepare(snapshot, Query(picture=picture, method=method), {}).scanner
        return scanner.best(snapshot.live_set, np.arange(0), 600, exact)[0]

    # By its windows, a picture need not be its own best match.
    by_windows = found_by("object", exact=True)
    newest = by_windows[np.isin(by_windows, snapshot.pictures.find(new["id"]))][0]

    def finds_them():
        return found_by("look")[0] == row and newest in found_by("object")

    assert finds_them()
    scanned = len(searcher_for(snapshot, BY_WINDOW, snapshot.live_set).unindexed)
    index_new_segments(copy.store)
    assert finds_them()
    assert len(searcher_for(snapshot, BY_WINDOW, snapshot.live_set).unindexed) == scanned - 300


def test_a_job_ends_by_merging_and_indexing_the_smallest_segments(copy, scenes):
    def scanned():
        snapshot = copy.store.snapshot()
        return len(searcher_for(snapshot, CLASSIC_INDEX, snapshot.live_set).unindexed)

    for number, expected in enumerate((100, 200, 0), 1):
        Source([scenes.store.path], number).commit(copy.store, number * 100_000, 100)
        tidy(copy.store)
        assert scanned() == expected


def test_a_damaged_shard_is_reported_passed_over_and_built_again(copy):
    expected, damaged = found(copy, top=5), shard_files(copy)[-1]
    sound = damaged.read_bytes()
    flip_a_bit(damaged)
    assert str(damaged) in copy.verify().problems[0]
    assert found(copy)[:5] == expected
    tidy(copy.store)
    assert damaged.read_bytes() == sound


def test_pictures_without_the_second_pass_use_the_other_index(copy, rows_scored):
    keys = {descriptor.key for descriptor in SECOND_PASS}
    segments = copy.store.state().segments
    retired = tuple(each.name for each in segments if each.topic in keys and each.rows >= 512)
    copy.store.commit(lambda _: Commit(retired=retired))
    assert len(found(copy, "look")) == 30
    assert 0 < sum(rows_scored) < LARGE_COUNT / 3


def test_a_shard_is_built_again_once_the_mean_has_moved(copy, monkeypatch):
    snapshot = copy.store.snapshot()
    mean = CLASSIC_INDEX.mean(snapshot)
    for shift, expected in ((0.001, 0), (0.02, 0.02)):
        monkeypatch.setattr(CLASSIC_INDEX, "mean", lambda _, shift=shift: mean + shift)
        bring_up_to_date(copy.store, [CLASSIC_INDEX])
        means = [slot.shard().mean for slot in slots(snapshot, CLASSIC_INDEX)]
        assert np.array(means) - mean == pytest.approx(expected, abs=1e-6)


def test_the_shards_of_another_version_are_ignored_and_built_again(copy):
    expected, current = found(copy, top=5), shard_files(copy)
    for path in current:
        path.rename(str(path).replace(f".ivf{VERSION}.", ".ivf1."))
    assert found(copy)[:5] == expected
    tidy(copy.store)
    assert set(shard_files(copy)) == set(current)


def test_a_new_shard_shares_the_projection_until_the_library_has_doubled(copy, scenes):
    def projections(added, seed):
        Source([scenes.store.path], seed).commit(copy.store, seed * 100_000, added)
        build_missing(copy.store, [CLASSIC_INDEX])
        return {slot.shard().projection.key for slot in slots(copy.store.snapshot(), CLASSIC_INDEX)}

    assert len(projections(300, seed=1)) == 1
    assert len(projections(LARGE_COUNT, seed=2)) == 2
    picture = held_out_ids(copy.store.snapshot())[0]
    plan = prepare(copy.store.snapshot(), Query(picture=picture, method="classic"), {})
    quick, exact = (best_rows(plan, 30, exact)[0][:30] for exact in (False, True))
    assert np.isin(exact, quick).mean() >= 0.95


def test_forgetting_leaves_no_shard_behind(copy):
    copy.forget(ROOT)
    assert not list(copy.store.path.glob("derived/*.ivf*"))


@settings(max_examples=15)
@given(st.integers(0, LARGE_COUNT - 1), st.floats(0.01, 1), st.booleans())
def test_a_filter_applies_before_the_cut(large, row, share, unlike_the_query):
    snapshot = large.store.snapshot()
    vectors = snapshot.memo(
        "test", lambda: BY_MEANING.read(snapshot, np.arange(LARGE_COUNT), np.zeros(1))
    )
    exact = vectors @ vectors[row]
    by = exact if unlike_the_query else np.random.default_rng(row).random(LARGE_COUNT)
    allowed = RowSet(snapshot.pictures, by <= np.quantile(by, share))
    searcher = searcher_for(snapshot, BY_MEANING, allowed)
    nearest = searcher.nearest(vectors[row], 20, Effort(surplus=10, reach=7, breadth=80)).rows
    assert len(set(nearest)) == min(200, len(allowed) - len(searcher.unindexed))
    assert allowed.mask[nearest].all()
    if not unlike_the_query:
        best = allowed.rows[np.argsort(-exact[allowed.rows])[:10]]
        assert np.isin(best, np.r_[nearest, searcher.unindexed]).mean() >= 0.9
