import hashlib
import shutil

import numpy as np
import pytest

from edgel.indexing.asking import to_describe
from edgel.jobs.describe import lacking_among
from edgel.jobs.requests import request_index
from edgel.jobs.steps import due_steps, run_step
from edgel.schema.root import Root
from edgel.store.tables.table import Table
from tests.pictures import write_scenes
from tests.processes import edgel, edgel_json


def test_it_follows_the_first_pass_and_fills_in_an_offline_folder(library, tmp_path):
    [old], [new] = write_scenes(tmp_path / "old", 1), write_scenes(tmp_path / "new", 1, 1)
    library.index(old.parent, words=False)
    shutil.rmtree(old.parent)
    seen = []
    first = library.wait(library.start_index(new.parent, ocr=False).id, seen.append)
    second = library.job(first.next)
    assert (second.kind, second.state, second.files_done) == ("describe", "done", 1)
    assert (seen[-1], library.status().without_words) == (second, 1)
    library.wait(library.start_rescan(words=True).id)
    assert (library.status().without_words, library.status().images) == (0, 2)
    assert library.wait(library.start_rescan().id).next is None


def test_no_words_is_remembered_for_a_folder_and_those_inside_it(local, store, tmp_path):
    folder = write_scenes(tmp_path / "pictures", 1)[0].parent
    inner = write_scenes(folder / "inner", 1, 1)[0].parent
    edgel("index", folder, "--no-words", "--store", store)
    local.index(inner)
    local.index(folder)
    edgel("index", "--store", store)
    assert local.status().without_words == 2
    assert {job.kind for job in local.jobs()} == {"index"}


def test_without_its_model_the_first_pass_stands_and_the_user_is_told(local, store, tmp_path):
    folder = write_scenes(tmp_path / "pictures", 1)[0].parent
    local.index(folder, words=False)
    offline = {"EDGEL_CACHE_DIR": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = edgel("index", folder, "--words", "--store", store, env=offline)
    assert "Not searchable by words yet" in done.stderr
    [status] = edgel_json("status", "--store", store)
    assert (status["images"], status["without_words"]) == (1, 1)
    assert (status["jobs"][0]["kind"], status["jobs"][0]["state"]) == ("describe", "failed")


@pytest.mark.parametrize("how", ["cancel", "no words"])
def test_a_second_pass_that_was_left_is_stopped(how, local, tmp_path):
    folder = write_scenes(tmp_path / "pictures", 1)[0].parent
    first = request_index(local.store, lambda _: [Root(path=str(folder))], adds_roots=True)
    while step := next(due_steps(local.job(first.id), local.store.state()), None):
        run_step(local.store, step)
    assert local.status().interrupted == (local.job(first.id).next,)
    if how == "cancel":
        local.cancel(first.id)
    else:
        local.index(folder, words=False)
    assert local.job(local.job(first.id).next).state == "cancelled"
    assert (local.status().interrupted, local.status().without_words) == ((), 1)


def test_a_batch_finds_what_is_due_without_a_mask_of_the_library(local, tmp_path, monkeypatch):
    outer, inner, done = (tmp_path / name for name in ("outer", "outer/inner", "done"))
    kept, copied, removed, changed = write_scenes(outer, 4)
    write_scenes(inner, 1, 4)
    for number in range(40):  # Among these, superseded rows are too few to be purged.
        shutil.copy(kept, outer / f"z{number}.jpg")
    for path in (copied, changed):
        shutil.copy(path, inner / f"copy of {path.name}")
    local.index(write_scenes(done, 1, 5)[0].parent)
    for folder in (inner, outer):
        local.index(folder, words=False)
    removed.unlink()
    changed.write_bytes(changed.read_bytes() + b"edited")
    local.index(outer)
    job = request_index(local.store, lambda state: [state.roots[str(outer)].replace(words=True)])
    state, snapshot = local.store.state_and_snapshot()
    paths, everything = list(state.roots), snapshot.pictures.ids(np.arange(len(snapshot.pictures)))
    expected = {hashlib.sha256(path.read_bytes()).hexdigest() for path in (kept, copied, changed)}
    with monkeypatch.context() as patch:
        patch.setattr(Table, "current", property(lambda _: pytest.fail("a mask of a whole table")))
        assert set(lacking_among(state, snapshot, paths, everything)) == expected
        assert lacking_among(state, snapshot, [str(done)], everything) == []
        assert lacking_among(state, snapshot, paths, ["ab" * 32]) == []
    pictures, roots = to_describe(state, snapshot, job.replace(roots=tuple(state.roots.values())))
    assert set(snapshot.pictures.ids(pictures)) == expected
    assert roots == (str(outer),)
