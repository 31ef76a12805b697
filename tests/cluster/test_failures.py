import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from edgel.errors import JobFailed, UnreadablePicture
from tests.pictures import write_scenes
from tests.processes import kill, until, with_mounts
from tests.stores import assert_holds, catalogue


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("pictures"), 80)


@pytest.fixture
def job(own_redis, cluster, paths, faults):
    """A job that one slow worker has begun."""
    cluster.add_worker(env=faults(decoder=0.05))
    job = cluster.library.start_index(paths[0].parent, model=False)
    until(lambda: catalogue(cluster.library))
    assert cluster.library.job(job.id).active
    return job.id


def assert_finishes(cluster, job, paths):
    until(lambda: not cluster.library.job(job).active, what="the job's end")
    assert cluster.library.wait(job).counts.added == len(paths)
    assert_holds(cluster.store, paths)
    assert cluster.library.search(paths[0]).results[0].path == str(paths[0])


def test_every_pool_child_is_killed(job, cluster, paths):
    for consumer in psutil.Process(cluster.workers[0].pid).children():
        for child in consumer.children():
            child.kill()
    assert_finishes(cluster, job, paths)


def test_the_worker_is_killed_and_another_comes(job, cluster, paths):
    family = psutil.Process(cluster.workers[0].pid).children(recursive=True)
    cluster.workers[0].kill()
    until(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family))
    until(lambda: cluster.library.status().interrupted == (job,))
    cluster.add_worker()
    assert_finishes(cluster, job, paths)


def test_a_stalled_worker_wakes_after_its_batch_was_done_again(job, cluster, paths):
    stalled = psutil.Process(cluster.workers[0].pid)
    family = [stalled, *stalled.children(recursive=True)]
    for process in family:
        process.send_signal(signal.SIGSTOP)
    other = cluster.add_worker("--queue", "index")
    until(lambda: not cluster.library.job(job).active)
    kill(other)
    for process in family:
        process.send_signal(signal.SIGCONT)
    assert_finishes(cluster, job, paths)


@pytest.mark.parametrize("fate", ["restarted", "flushed"])
def test_redis_is_lost_in_mid_job(fate, job, own_redis, cluster, paths):
    if fate == "flushed":
        own_redis.client.flushall()
    else:
        own_redis.stop()
        until(lambda: cluster.library.status().problem)
        own_redis.start()
    assert_finishes(cluster, job, paths)


def test_a_job_is_cancelled(job, cluster, paths):
    assert cluster.library.cancel(job).state == "cancelled"
    kept = len(catalogue(cluster.library))
    assert cluster.library.index(paths[0].parent, model=False).unchanged == kept < len(paths)


@pytest.fixture(params=["blind", "newer", "read-only"])
def unfit(request, cluster, paths, faults):
    """How to start a worker that cannot do the job, and the words that say why."""
    store = cluster.store
    cluster.library.store.create()
    return {
        "blind": ({"prefix": with_mounts(f"mount -t tmpfs x {paths[0].parent}")}, "is missing"),
        "newer": ({"env": faults(newer_descriptor=1)}, "one release on every node"),
        "read-only": ({"prefix": with_mounts(f"mount --bind -o ro {store} {store}")}, "read-only"),
    }[request.param]


def test_an_unfit_worker_blames_no_file_and_leaves_the_job_to_others(unfit, cluster, paths):
    options, words = unfit
    worker = cluster.add_worker("--queue", "index", **options)
    with pytest.raises(JobFailed, match=rf"-{worker.pid}: .*{words}"):
        cluster.library.index(paths[0].parent, model=False)
    cluster.add_worker("--queue", "index")
    cluster.library.index(paths[0].parent, model=False)
    assert cluster.library.status().failed == []
    assert_holds(cluster.store, paths)


def test_a_query_outlives_its_worker_and_a_poisoned_one_is_given_up(
    own_redis, cluster, local, paths, faults
):
    local.index(paths[0].parent, model=False)
    first = cluster.add_worker("--queue", "query", env=faults(decoder=600))
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(cluster.library.search, paths[0].read_bytes() + b"\0")
        until(lambda: own_redis.client.keys("edgel:*:running:*"))
        cluster.add_worker("--queue", "query", env=faults(decoder=0))
        kill(first)
        assert answer.result().results[0].path == str(paths[0])
    with pytest.raises(UnreadablePicture, match="crashes"):
        cluster.library.search(paths[0].read_bytes() + b"CRASH")
