import shutil
import threading
import time
from contextlib import contextmanager

from tests.metadata import xmp
from tests.pictures import encoded, scene, write_scenes
from tests.processes import EDGEL, kill, start, until
from tests.stores import catalogue, ids_of


@contextmanager
def watching(library):
    stop, outcomes = threading.Event(), []
    thread = threading.Thread(
        target=library.watch, kwargs={"stop": stop, "report": outcomes.append}
    )
    thread.start()
    try:
        yield outcomes
    finally:
        stop.set()
        thread.join()


def test_the_command_follows_additions_moves_and_deletions(local, store, tmp_path):
    folder = tmp_path / "pictures"
    kept, moved, deleted = write_scenes(folder, 3)
    process = start(EDGEL, "index", folder, "--store", store, "--no-model", "--watch")
    try:
        until(lambda: len(catalogue(local)) == 3)
        deleted.unlink()
        paths = [kept, moved.rename(folder / "moved.jpg"), *write_scenes(folder / "new", 1, 9)]
        until(lambda: catalogue(local) == ids_of(paths))
    finally:
        kill(process)


def test_a_file_that_is_being_written_is_indexed_once_from_its_final_bytes(library, tmp_path):
    folder = tmp_path / "pictures"
    paths = [*write_scenes(folder, 1), folder / "arriving.jpg"]
    library.index(folder, model=False)
    data = encoded(scene(7))
    with watching(library) as jobs:
        paths[1].write_bytes(data[:-2000])
        until(lambda: any(job.files and job.postponed for job in jobs), what="a look at the half")
        assert (library.status().images, library.status().failed) == (1, [])
        with paths[1].open("ab") as file:
            file.write(data[-2000:])
        until(lambda: catalogue(library) == ids_of(paths))
    assert sum(job.counts.described for job in jobs) == 1


def test_watching_an_unchanged_folder_writes_nothing(local, tmp_path):
    write_scenes(tmp_path / "pictures", 1)
    local.index(tmp_path / "pictures", model=False)
    with watching(local) as jobs:
        until(lambda: jobs)
        commit = local.store.state().commit
        time.sleep(3)
        assert local.store.state().commit == commit


def test_a_cancelled_job_stays_so_until_its_folder_changes(local, tmp_path):
    paths = write_scenes(tmp_path / "pictures", 2)
    with watching(local) as jobs:
        time.sleep(0.1)
        job = local.cancel(local.start_index(paths[0].parent, model=False).id)
        time.sleep(5)
        assert (job.state, jobs) == ("cancelled", [])
        paths += write_scenes(paths[0].parent, 1, first_seed=2)
        until(lambda: catalogue(local) == ids_of(paths))


def test_forgetting_one_folder_of_a_job_leaves_the_other_to_be_indexed(local, tmp_path):
    [gone], paths = write_scenes(tmp_path / "a", 1), write_scenes(tmp_path / "b", 2, 1)
    with watching(local):
        time.sleep(0.1)
        local.start_index(gone.parent, paths[0].parent, model=False)
        local.forget(gone.parent)
        until(lambda: catalogue(local) == ids_of(paths))


def test_renamed_files_never_leave_and_count_as_moved(local, tmp_path):
    paths, [other] = write_scenes(tmp_path / "a/trip", 3), write_scenes(tmp_path / "b", 1, 3)
    local.index(tmp_path / "a", tmp_path / "b", model=False)
    with watching(local) as jobs:
        until(lambda: jobs)
        paths[0].rename(paths[0].with_name("renamed.jpg"))
        paths[1].rename(other.with_name("crossed.jpg"))
        shutil.copy(paths[2], tmp_path / "a/from another disk.jpg")
        paths[2].unlink()
        until(lambda: sum(job.counts.moved + job.counts.removed for job in jobs) == 3)
    assert [sum(getattr(j.counts, name) for j in jobs) for name in ("added", "removed")] == [0, 0]
    assert catalogue(local) == ids_of(tmp_path.glob("[ab]/**/*.jpg"))


def test_a_sidecar_that_appears_is_noticed(local, tmp_path):
    [path] = write_scenes(tmp_path / "pictures", 1)
    local.index(path.parent, model=False)
    with watching(local) as jobs:
        until(lambda: jobs)
        path.with_suffix(".xmp").write_text(xmp('xmp:CreateDate="2015-03-02"'))
        until(lambda: local.browse().files[0].date == "2015-03-02T00:00:00")
