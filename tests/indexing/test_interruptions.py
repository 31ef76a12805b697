import os
import signal
import subprocess
import threading
import time

import psutil
import pytest

from edgel import Library
from edgel.errors import JobFailed, StoreError
from edgel.jobs.steps import due_steps, run_step
from tests.pictures import write_scenes
from tests.processes import EDGEL, edgel, edgel_json, kill, start, unprivileged, until, with_mounts
from tests.stores import assert_holds, begun, catalogue, vectors


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """Enough for several batches."""
    return write_scenes(tmp_path_factory.mktemp("pictures"), 144)


@pytest.fixture
def slow_index(paths, store, local, faults):
    """The command, caught in the middle of a job."""
    command = EDGEL, "index", paths[0].parent, "--store", store, "--no-model"
    process = start(*command, env=faults(decoder=0.1) | {"EDGEL_PROCESSES": "2"})
    until(lambda: catalogue(local))
    yield process
    kill(process)


def children_of(command):
    """On Windows a launcher stands between the command's process and these."""
    family = psutil.Process(command.pid).children(recursive=True)
    return [each for each in family if "edgel.runners.child" in each.cmdline()]


def test_a_kill_at_every_write_of_a_commit_or_compaction_loses_nothing(store, tmp_path, faults):
    paths = write_scenes(tmp_path / "pictures", 770)  # Nine batches, and so a compaction.
    environment = faults(die_at_writes=1) | {"EDGEL_PROCESSES": "1"}
    command = "index", paths[0].parent, "--store", store, "--no-model"
    until(lambda: edgel(*command, env=environment, check=False).returncode == 0, seconds=280)
    deaths = " ".join(os.listdir(environment["FAULT_MARKS"]))
    assert all(place in deaths for place in ("begin", "-batch", "_merge", "rewrite", "_finish"))
    assert_holds(store, paths)
    undisturbed = Library(tmp_path / "undisturbed")
    undisturbed.index(paths[0].parent, model=False)
    assert vectors(Library(store)) == vectors(undisturbed)
    assert not Library(store).store.state().active_jobs


def test_a_killed_child_is_replaced(slow_index, paths, store):
    children_of(slow_index)[0].kill()
    assert slow_index.wait() == 0
    assert_holds(store, paths)


def test_a_suspended_machine_blames_no_file(store, tmp_path, faults):
    [path] = write_scenes(tmp_path / "pictures", 1)
    path.write_bytes(path.read_bytes() + b"SUSPEND")
    environment = faults(decoder=0) | {"EDGEL_MAX_SECONDS_PER_FILE": "1"}
    process = start(EDGEL, "index", path.parent, "--store", store, "--no-model", env=environment)
    command = psutil.Process(process.pid)
    [child] = until(lambda: [c for c in command.children() if c.status() == psutil.STATUS_STOPPED])
    time.sleep(1.1)
    child.resume()
    assert process.wait() == 0
    assert_holds(store, [path])


def test_a_killed_command_leaves_no_children_and_its_job_is_resumed(
    slow_index, local, paths, store
):
    children = children_of(slow_index)
    assert local.status().interrupted == ()
    slow_index.kill()
    until(lambda: not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children))
    [job] = local.status().interrupted
    assert local.wait(job).counts.added == len(paths)
    assert_holds(store, paths)


def test_ctrl_c_stops_and_keeps_the_work_done(slow_index, local, paths, store):
    slow_index.send_signal(signal.SIGINT)
    assert slow_index.wait() == 130
    kept = len(catalogue(local))
    assert 0 < kept < len(paths)
    assert local.status().jobs[0].state == "cancelled"
    counts = local.index(paths[0].parent, model=False)
    assert (counts.unchanged, counts.described) == (kept, len(paths) - kept)


def test_a_job_is_cancelled_from_another_process(slow_index, local, paths, store):
    local.cancel(local.status().jobs[0].id)
    kept = catalogue(local)
    assert slow_index.wait() == 1
    assert catalogue(local) == kept
    with pytest.raises(JobFailed, match="cancelled"):
        local.wait(local.status().jobs[0].id)


def test_forgetting_a_folder_stops_its_job(slow_index, local, paths, store):
    local.forget(paths[0].parent)
    slow_index.wait()
    assert_holds(store, [])


def test_two_jobs_on_one_folder_with_searches_throughout(library, paths, store):
    jobs = [library.start_index(paths[0].parent, model=False) for _ in range(2)]
    waiters = [threading.Thread(target=library.wait, args=[job.id]) for job in jobs]
    for waiter in waiters:
        waiter.start()
    until(lambda: catalogue(library))
    found = 0
    while any(waiter.is_alive() for waiter in waiters):
        results = [r.path for r in library.search(paths[0], method="color", top=200).results]
        assert found <= len(results) == len(set(results))
        found = len(results)
    assert_holds(store, paths)
    assert [library.job(job.id).state for job in jobs] == ["done", "done"]


def test_a_full_disk_is_named_and_the_job_finishes_once_there_is_room(paths, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    index = f"{EDGEL} index {paths[0].parent} --store {disk}/store --no-model"
    script = f"""mount -t tmpfs -o size=64m tmpfs {disk}
        head -c 62M /dev/zero > {disk}/ballast
        if {index}; then exit 9; fi
        {EDGEL} verify --store {disk}/store
        rm {disk}/ballast
        {index} --json"""
    done = subprocess.run([*with_mounts(script), "true"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "its disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert '"failed": 0' in done.stdout


@pytest.mark.parametrize("how", ["permissions", "mount"])
def test_a_read_only_store_is_searched_but_not_written(how, local, store, tmp_path):
    paths = write_scenes(tmp_path / "pictures", 2)
    local.index(paths[0].parent, model=False)
    if how == "permissions":
        subprocess.run(["chmod", "-R", "a-w", store], check=True)
    prefix = (
        with_mounts(f"mount --bind -o ro {store} {store}") if how == "mount" else unprivileged()
    )
    [answer] = edgel_json("search", paths[1], "--store", store, prefix=prefix)
    refused = edgel("index", paths[0].parent, "--store", store, prefix=prefix, check=False)
    subprocess.run(["chmod", "-R", "u+w", store], check=True)
    assert answer["results"][0]["path"] == str(paths[1])
    assert (refused.returncode, "read-only" in refused.stderr) == (1, True)


def test_a_job_whose_failure_could_not_be_recorded_is_taken_up_again(local, tmp_path, monkeypatch):
    def full(decide):
        raise StoreError("The disk is full.")

    [path] = write_scenes(tmp_path / "pictures", 1)
    job = begun(local, path.parent)
    monkeypatch.setattr("edgel.runners.scheduler.RETRY_SECONDS", 0.2)
    with monkeypatch.context() as patch:
        patch.setattr(local.store, "commit", full)
        local.runner.start(local.store, job.id)
        until(lambda: local.status().interrupted)
    # As the watcher of `edgel serve` does.
    until(lambda: local.runner.start(local.store, job.id) or local.job(job.id).state == "done")
    assert_holds(local.store.path, [path])


def test_a_shortage_of_memory_is_no_fault_of_the_file(local, tmp_path, monkeypatch):
    def short(*_):
        raise MemoryError

    [path] = write_scenes(tmp_path / "pictures", 1)
    job = begun(local, path.parent)
    monkeypatch.setattr("edgel.media.images.file.render", short)
    while (job := local.job(job.id)).active:
        run_step(local.store, next(due_steps(job, local.store.state())))
    assert "memory" in local.status().failed[0].reason
    monkeypatch.undo()
    assert local.index(path.parent, model=False).added == 1
