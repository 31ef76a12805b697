import re
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.pictures import encoded, scene, write_scenes
from tests.processes import edgel, unprivileged, until
from tests.web.served import PICTURES, Served, on_both_runners


def query(seed):
    return {"image": ("query.jpg", encoded(scene(seed)))}


@on_both_runners("served")
def test_32_clients_at_once_each_get_their_own_answer(served):
    def best(client):
        seed = 2 + client % 10
        answer = served.post("/api/v1/search", files=query(seed), data={"top": 1 + client}).json()
        return answer["results"][0]["path"].endswith(f"scene-{seed:04}.jpg")

    with ThreadPoolExecutor(32) as pool:
        assert all(pool.map(best, range(32)))


def test_a_port_in_use_and_a_missing_folder_are_named(served, tmp_path):
    busy = edgel("serve", "--port", urlsplit(served.url).port, check=False)
    missing = edgel("serve", tmp_path / "missing", "--port", 0, check=False)
    assert (bool(busy.returncode), "is in use" in busy.stderr) == (True, True)
    assert (bool(missing.returncode), "no folder" in missing.stderr) == (True, True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_job_cut_short_goes_on_at_the_next_start(tmp_path, name):
    ending = signal.Signals[name]
    write_scenes(tmp_path / "pictures", 5)
    with Served(tmp_path, tmp_path / "pictures", "--no-model") as first:
        first.get("/healthz")
        first.process.send_signal(ending)
        assert first.process.wait(20) == (-ending if ending == signal.SIGKILL else 0)
    with Served(tmp_path) as second:
        second.wait_for(5)
        assert second.status()["without_model"] == 5


def test_it_serves_before_redis_and_the_workers_are_up(own_redis, cluster, tmp_path):
    write_scenes(tmp_path / "pictures", 2)
    own_redis.stop()
    with Served(tmp_path, tmp_path / "pictures", "--no-model", *cluster.options) as server:
        assert server.get("/healthz").status_code == 200
        assert "Redis" in server.status()["problem"]
        for refused in (server.get("/readyz"), server.post("/api/v1/search", files=query(0))):
            assert (refused.status_code, refused.json()["error"]) == (503, "unavailable")
        own_redis.start()
        assert "edgel worker" in server.get("/readyz").json()["message"]
        cluster.add_worker()
        server.wait_for(2)
        write_scenes(tmp_path / "pictures", 1, first_seed=2)
        server.wait_for(3)
        assert server.get("/readyz").status_code == 200
        assert server.post("/api/v1/search", files=query(0)).json()["method"] == "classic"
        with open(f"/proc/{server.process.pid}/maps") as loaded:
            assert "onnxruntime" not in loaded.read()


def test_a_read_only_store_is_served(filled, store, collection, tmp_path):
    for path in (store, *store.rglob("*")):
        path.chmod(0o555)
    env = {"EDGEL_HOSTS": "photos.example", "TMPDIR": str(tmp_path)}
    options = {"prefix": unprivileged(), "env": env}
    with Served(tmp_path, collection, "--store", store, **options) as server:
        token = until(lambda: re.search(r"Access token: (\S+)", server.said))[1]
        bearer = {"Authorization": f"Bearer {token}"}
        assert server.status(headers=bearer)["images"] == PICTURES
        assert server.post("/api/v1/search", files=query(0), headers=bearer).status_code == 200
        refused = server.post("/api/v1/pictures", files=query(0), headers=bearer)
        assert (refused.status_code, refused.json()["error"]) == (503, "store_error")
        assert server.post("/api/v1/duplicates", json={}, headers=bearer).ok
        assert list(tmp_path.glob("edgel-*"))
        server.post("/sign-in", data={"token": token}, allow_redirects=False)
        assert list(tmp_path.glob("edgel-sessions-*"))
        server.process.terminate()
        server.process.wait(30)
    assert not list(tmp_path.glob("edgel-*"))


def test_behind_a_proxy_under_a_prefix(tmp_path):
    env = {
        "EDGEL_URL_PREFIX": "/photos",
        "EDGEL_TRUSTED_PROXY": "127.0.0.1",
        "EDGEL_HOSTS": "photos.example",
        "EDGEL_TOKEN": "secret",
        "EDGEL_MAX_UPLOAD_MEGABYTES": "0.001",
    }
    forwarded = {
        "X-Forwarded-Host": "photos.example",
        "X-Forwarded-Proto": "https",
        "Origin": "https://photos.example",
    }
    with Served(tmp_path, env=env) as server:
        assert server.url.endswith("/photos")
        assert "secret" not in server.said
        options = {"headers": forwarded, "allow_redirects": False}
        signed = server.post("/sign-in", data={"token": "secret"}, **options)
        assert signed.headers["Location"] == "/photos/"
        assert {"Secure", "Path=/photos/"} <= set(signed.headers["Set-Cookie"].split("; "))
        spec = server.get("/openapi.json", headers={"Authorization": "Bearer secret"}).json()
        assert spec["servers"] == [{"url": "/photos"}]
        assert server.post("/api/v1/search", data=bytes(3000)).json()["error"] == "too_large"
        server.url = server.url.removesuffix("/photos")
        assert server.get("/healthz").status_code == 200
