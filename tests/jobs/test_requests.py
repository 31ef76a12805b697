"""Jobs of every kind: merging, lasting addresses and results, cancel and resume."""

import os
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from PIL import Image

from edgel import Library
from edgel.collection.verdicts import MATCHERS
from edgel.errors import JobFailed, NotFound
from edgel.jobs.requests import request_forget, request_result
from edgel.jobs.steps import due_steps, run_step
from tests.jobs.stepping import run_to_the_end
from tests.pictures import encoded, scene, write_scenes
from tests.processes import edgel, edgel_json, with_mounts
from tests.stores import assert_holds, begun, catalogue
from tests.threads import one_step_at_a_time


def test_a_double_click_describes_nothing_twice(library, store, tmp_path):
    paths = write_scenes(tmp_path / "pictures", 12)
    jobs = {library.start_index(paths[0].parent, model=False).id for _ in range(5)}
    assert sum(library.wait(job).counts.described for job in jobs) == len(paths)
    assert_holds(store, paths)


def test_a_request_that_joins_a_job_gets_its_own_file_indexed(local, tmp_path):
    files = [(f"{n}.jpg", encoded(scene(n, (48, 36)))) for n in range(40)]
    threads_before, most_threads, names = threading.active_count(), 0, {}

    def add(some):
        nonlocal most_threads
        for name, data in some:
            names.setdefault(local.add([(name, data)], model=False).id, []).append(name)
            most_threads = max(most_threads, threading.active_count())

    with one_step_at_a_time:
        add(files[:20])
    assert len(names) <= 2, "One job has begun, and all later requests join the next."
    add(files[20:])
    for job in sorted(names):
        local.wait(job)
        assert {os.path.basename(path) for path in catalogue(local)} >= {*names[job]}
    assert most_threads - threads_before < 12


def test_a_file_that_comes_while_a_job_is_planned_is_not_missed(local, tmp_path, monkeypatch):
    from edgel.jobs import index

    paths, scan = write_scenes(tmp_path / "pictures", 1), index.plan

    def scan_and_join(*arguments):
        found = scan(*arguments)
        if len(paths) == 1:
            paths.extend(write_scenes(paths[0].parent, 1, first_seed=1))
            assert begun(local, paths[0].parent).id == job.id
        return found

    monkeypatch.setattr(index, "plan", scan_and_join)
    job = begun(local, paths[0].parent)
    assert local.wait(job.id).counts.added == 2


def test_groups_with_a_note_are_reused_while_the_library_is_unchanged(local, tmp_path):
    folder = write_scenes(tmp_path / "pictures", 3)[0].parent
    local.index(folder, model=False)
    first = local.wait(local.start_groups().id)
    assert any("without the model" in note for note in first.notes)
    assert local.start_groups() == first
    write_scenes(folder, 1, first_seed=3)
    local.index(folder, model=False)
    assert local.start_groups().id != first.id


def test_a_job_s_address_and_result_outlast_later_jobs_and_the_process(local, store, tmp_path):
    folder = write_scenes(tmp_path / "pictures", 3)[0].parent
    first = local.wait(local.start_index(folder, model=False).id)
    groups = local.wait(local.start_groups("color", 2).id)
    for _ in range(25):
        local.wait(local.start_rescan().id)
    later = Library(store)
    assert first.id not in [job.id for job in later.jobs()]
    assert later.job(first.id) == first
    assert len(later.found_groups(groups.id).groups) == 2
    assert later.start_groups("color", 2).id == groups.id
    for number in (0, first.id + 1, 10**9):
        with pytest.raises(NotFound):
            later.job(number)
    assert later.resume(first.id) == first


@pytest.mark.parametrize("kind", ["duplicates", "groups", "forget"])
def test_any_job_is_cancelled_and_resumed(kind, local, store, tmp_path):
    [path] = write_scenes(tmp_path / "pictures", 1)
    shutil.copy(path, path.with_name("same.jpg"))
    local.index(path.parent, model=False)
    if kind == "forget":
        job = request_forget(local.store, str(path.parent))
    else:
        request = {"matchers": MATCHERS} if kind == "duplicates" else {}
        job = request_result(local.store, kind, request)
    assert local.status().interrupted == (job.id,)
    edgel("cancel", "--store", store)
    with pytest.raises(JobFailed, match="cancelled"):
        local.wait(job.id)
    assert local.status().images == 2
    [again] = edgel_json("resume", job.id, "--store", store)
    assert (again["kind"], again["state"]) == (kind, "done")
    if kind == "forget":
        assert local.status().images == 0
    else:
        found = getattr(local, f"found_{kind}")(again["id"])
        assert [len(group.paths) for group in found.groups] == [2]


@pytest.mark.parametrize("seed", range(6))
def test_forget_and_index_in_any_interleaving_leave_no_stray_picture(seed, local, store, tmp_path):
    rng = random.Random(seed)
    outer, inner = write_scenes(tmp_path / "a", 2), write_scenes(tmp_path / "a/b", 2, 2)
    folder = rng.choice([outer, inner])[0].parent
    requests = [
        lambda: begun(local, folder),
        lambda: request_forget(local.store, str(folder)),
        *rng.choice([[], [lambda: begun(local, folder)]]),
    ]
    added_again = len(requests) == 3
    while requests or local.store.state().active_jobs:
        state = local.store.state()
        steps = [step for job in state.active_jobs for step in due_steps(job, state)]
        if requests and (not steps or rng.random() < 0.4):
            requests.pop(0)()
        else:
            run_step(local.store, rng.choice(steps))
    assert_holds(store, list(folder.rglob("*.jpg")) if added_again else [])


def test_forget_racing_with_the_command_leaves_no_stray_picture(local, store, tmp_path):
    folder = write_scenes(tmp_path / "pictures", 6)[0].parent
    local.index(folder, model=False)
    paths = write_scenes(folder, 12)
    with ThreadPoolExecutor() as pool:
        pool.submit(edgel, "index", folder, "--store", store, "--no-model", check=False)
        pool.submit(edgel, "forget", folder, "--store", store).result()
    assert_holds(store, paths if local.roots() else [])


def test_forget_deletes_thumbnails_and_results_although_a_job_is_interrupted(
    local, store, tmp_path
):
    [private], [other] = write_scenes(tmp_path / "private", 1), write_scenes(tmp_path / "b", 1, 1)
    local.index(private.parent, model=False)
    local.groups("color")
    thumbnail = local.thumbnail(local.browse().files[0].id)
    begun(local, other.parent)
    assert local.forget(private.parent) == 1
    left = b"".join(path.read_bytes() for path in store.rglob("*") if path.is_file())
    assert thumbnail not in left
    assert not any(private.name in path.read_text() for path in store.glob("results/*"))


def test_duplicates_and_groups_are_found_in_a_read_only_store(local, store, tmp_path):
    paths = write_scenes(tmp_path / "pictures", 2)
    smaller = paths[0].with_name("smaller.jpg")
    with Image.open(paths[0]) as picture:
        picture.reduce(2).save(smaller)
    local.index(smaller.parent, model=False)
    read_only = with_mounts(f"mount --bind -o ro {store} {store}")
    options = {"prefix": read_only, "env": {"TMPDIR": str(tmp_path)}}
    [group] = edgel_json("duplicates", "--store", store, **options)
    assert (group["keep"], group["spare"]) == (str(paths[0]), [str(smaller)])
    assert len(edgel_json("groups", "--count", 2, "--store", store, **options)) == 2
    assert not list(tmp_path.glob("edgel-*"))


@pytest.mark.parametrize(("step", "folder"), [("plan", None), ("batch", None), ("batch", "shoes")])
def test_an_upload_that_is_deleted_while_it_is_indexed_stays_out(
    step, folder, local, store, monkeypatch
):
    from edgel.jobs import index

    monkeypatch.setattr(local.runner, "start", lambda *_: None)
    job = local.add([("a.jpg", encoded(scene(0, (48, 36))))], model=False, folder=folder)
    path, other, real = Path(job.pictures[0].path), Library(store), getattr(index, step)

    def then_deleted(*arguments):
        outcome = real(*arguments)
        if path.exists():
            other.forget(path.parent) if folder else other.delete(path)
        return outcome

    monkeypatch.setattr(index, step, then_deleted)
    run_to_the_end(local)
    assert local.job(job.id).state == "done"
    assert_holds(store, [])
    assert not len(local.store.snapshot().pictures)


def test_a_double_click_on_forget_is_one_job_and_spares_an_inner_folder(local, store, tmp_path):
    [outer], [inner] = write_scenes(tmp_path / "a", 1), write_scenes(tmp_path / "a/b", 1, 1)
    local.index(outer.parent, inner.parent, model=False)
    first = request_forget(local.store, str(outer.parent))
    run_step(local.store, next(due_steps(first, local.store.state())))
    assert request_forget(local.store, str(outer.parent)).id == first.id
    run_to_the_end(local)
    assert_holds(store, [inner])


def test_forget_does_not_stop_the_job_of_a_folder_that_it_spares(local, store, tmp_path):
    [outer], [inner] = write_scenes(tmp_path / "a", 1), write_scenes(tmp_path / "a/b", 1, 1)
    local.index(outer.parent, model=False)
    job = begun(local, inner.parent)
    local.forget(outer.parent)
    assert local.job(job.id).active
    run_to_the_end(local)
    assert_holds(store, [inner])


def test_a_waiter_that_missed_a_failure_does_not_call_the_job_cancelled(
    local, tmp_path, monkeypatch
):
    job = begun(local, write_scenes(tmp_path / "pictures", 1)[0].parent)
    # The runner's answer to the second of two threads, when the first has taken the error.
    answers, wait = [True], local.runner.wait
    monkeypatch.setattr(local.runner, "wait", lambda *a: answers.pop() if answers else wait(*a))
    assert local.wait(job.id).state == "done"


def test_a_job_that_waits_its_turn_in_another_process_is_not_interrupted(local, store, tmp_path):
    local.index(write_scenes(tmp_path / "pictures", 1)[0].parent, model=False)
    jobs = [request_result(local.store, "groups", {"count": n}).id for n in (2, 3, 4)]
    with FileLock(store / f"jobs/{jobs[0]}/driver.lock"):
        assert local.status().interrupted == tuple(jobs[1:])
        with FileLock(store / f"jobs/{jobs[1]}/driver.lock"):
            assert local.status().interrupted == ()


def test_a_result_that_a_forget_deletes_before_it_is_read_is_made_again(local, store, tmp_path):
    [kept], [gone] = write_scenes(tmp_path / "a", 1), write_scenes(tmp_path / "b", 1, 1)
    local.index(kept.parent, gone.parent, model=False)

    def forget_at_the_end(job):
        if job.state == "done" and str(gone.parent) in local.roots():
            Library(store).forget(gone.parent)

    [group] = local.groups("color", progress=forget_at_the_end).groups
    assert group.paths == [str(kept)]
