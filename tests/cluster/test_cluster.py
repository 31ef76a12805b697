import shutil
import ssl

import pytest

from edgel import Library
from edgel.errors import EmptyLibrary, UnreadablePicture
from edgel.search.methods import METHODS
from edgel_workers.broker import Broker
from edgel_workers.redis_keys import RedisKeys
from tests.pictures import encoded, scene, write_scenes
from tests.processes import edgel, edgel_json, free_port, until
from tests.stores import vectors


def test_two_workers_rank_as_the_local_runner_does(cluster, tmp_path):
    paths = write_scenes(tmp_path / "pictures", 24)
    cluster.add_worker()
    cluster.add_worker("--queue", "index")
    local = Library(tmp_path / "local")
    assert cluster.library.index(paths[0].parent) == local.index(paths[0].parent)
    assert vectors(cluster.library) == vectors(local)
    for method in [name for name in METHODS if "text" not in METHODS[name].suits]:
        for query in (paths[3], encoded(scene(3), quality=40)):
            theirs, ours = (each.search(query, method=method) for each in (cluster.library, local))
            assert theirs.replace(revision=ours.revision) == ours
    for path in paths:
        best = cluster.library.search(path, top=1).results[0]
        assert (best.path, best.score) == (str(path), 1)
    assert cluster.library.groups(count=3) == local.groups(count=3)


def test_a_repeated_query_comes_from_redis_until_the_next_commit(cluster, tmp_path):
    [query, *_] = write_scenes(tmp_path / "pictures", 3)
    worker = cluster.add_worker()
    cluster.library.index(query.parent, model=False)

    def search(*options):
        [answer] = edgel_json("search", query, *cluster.options, *options)
        return answer["cached"], len(answer["results"])

    assert [search(), search(), search("--top", 2)] == [(False, 3), (True, 3), (False, 2)]
    cluster.library.index(query.parent, model=False)
    assert search() == (True, 3)
    write_scenes(query.parent, 1, first_seed=9)
    cluster.library.index(query.parent, model=False)
    assert search() == (False, 4)
    worker.terminate()
    assert worker.wait() == 0
    assert search() == (True, 4)


def test_queries_pass_a_stuck_ingest_that_has_few_batches_in_flight(cluster, tmp_path, faults):
    [query] = write_scenes(tmp_path / "few", 1)
    Library(cluster.store).index(query.parent, model=False)
    (tmp_path / "many").mkdir()
    for number in range(200):
        shutil.copy(query, tmp_path / f"many/{number}.jpg")
    (tmp_path / "many/0.jpg").write_bytes(query.read_bytes() + b"HANG")
    cluster.add_worker(env=faults(decoder=0))
    job = cluster.library.start_index(tmp_path / "many", model=False)
    until(lambda: list(cluster.store.glob("jobs/*/batch-0-0.*")))
    assert cluster.library.search(query).results[0].path == str(query)
    assert cluster.library.job(job.id).batches > 5
    assert not cluster.library.job(job.id).has_done(0)
    assert cluster.library.status().waiting["index"] <= 2


def test_a_worker_s_errors_reach_the_caller(cluster, tmp_path):
    [query] = write_scenes(tmp_path / "pictures", 1)
    cluster.add_worker()
    with pytest.raises(EmptyLibrary):
        cluster.library.search(query)
    cluster.library.index(query.parent, model=False)
    with pytest.raises(UnreadablePicture):
        cluster.library.search(b"words")


@pytest.mark.parametrize("command", ["index", "search"])
def test_no_live_worker_is_named(command, cluster, tmp_path):
    [query] = write_scenes(tmp_path / "pictures", 1)
    done = edgel(
        command, query if command == "search" else query.parent, *cluster.options, check=False
    )
    assert (done.returncode, "edgel worker" in done.stderr) == (1, True)
    assert cluster.library.status().jobs == []


@pytest.mark.parametrize("command", ["index", "search", "status", "worker"])
def test_an_unreachable_redis_is_named_without_its_password(command, store, tmp_path):
    [query] = write_scenes(tmp_path / "pictures", 1)
    address = f"127.0.0.1:{free_port()}"
    arguments = {"index": [query.parent], "search": [query]}.get(command, [])
    done = edgel(
        command, *arguments, "--store", store, "--redis", f"redis://:hunter2@{address}", check=False
    )
    assert done.returncode == 1
    assert f"Cannot use Redis at {address}" in done.stderr
    assert "hunter2" not in done.stderr + done.stdout


def test_everything_but_the_queues_expires_from_redis(cluster, tmp_path):
    [query] = write_scenes(tmp_path / "pictures", 1)
    cluster.add_worker()
    cluster.library.index(query.parent, model=False)
    cluster.library.search(query)
    broker = Broker(cluster.redis_url)
    keys = broker.redis.keys(RedisKeys(broker, cluster.library.store).key("*"))
    lasting = [key for key in keys if broker.redis.ttl(key) == -1 and b":queue:" not in key]
    assert (len(keys) > 1, lasting) == (True, [])


def test_another_program_s_broker_setting_is_ignored(cluster, tmp_path):
    [query] = write_scenes(tmp_path / "pictures", 1)
    cluster.add_worker(env={"CELERY_BROKER_URL": f"redis://127.0.0.1:{free_port()}/0"})
    assert cluster.library.index(query.parent, model=False).added == 1


@pytest.mark.parametrize("url", ["rediss://localhost/0", "rediss://localhost/0?ssl_ca_certs=a.pem"])
def test_tasks_go_over_tls_only_to_a_verified_redis(url):
    with Broker(url).celery.connection_for_write() as connection:
        assert connection.ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED
