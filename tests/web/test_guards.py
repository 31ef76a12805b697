import io
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from edgel import system
from tests.jobs.stepping import without_runner
from tests.pictures import write_scenes
from tests.processes import until
from tests.web.served import id_of


@pytest.mark.parametrize(
    ("listens", "host", "status"),
    [
        ("127.0.0.1", "localhost:8000", 200),
        ("127.0.0.1", "127.0.0.1:8000", 200),
        ("127.0.0.1", "[::1]:8000", 200),
        ("127.0.0.1", "other.example", 403),
        ("127.0.0.1", "localhost.other.example", 403),
        ("127.0.0.1", "other.example@localhost", 403),
        ("127.0.0.1", "192.0.2.7", 403),
        ("127.0.0.1", "[", 403),
        ("0.0.0.0", "192.0.2.7:8000", 200),
        ("0.0.0.0", "other.example", 403),
    ],
)
def test_a_foreign_host_is_refused(client_of, local, listens, host, status):
    response = client_of(local, listens).get("/healthz", environ_overrides={"HTTP_HOST": host})
    assert response.status_code == status


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://localhost", 200),
        ("https://photos.example", 200),
        ("http://localhost:3000", 403),
        ("https://other.example", 403),
        ("null", 403),
    ],
)
def test_a_foreign_origin_is_refused(client_of, local, origin, status):
    client = client_of(local, hosts="nas.example, https://Photos.example/edgel")
    assert client.get("/healthz", headers={"Origin": origin}).status_code == status


def test_home_is_allowed_on_private_loopback_only(client_of, local, tmp_path):
    (tmp_path / "home").mkdir()
    bearer, drives = {"Authorization": "Bearer t"}, filter(os.path.isdir, system.drives())
    for host, roots in (("127.0.0.1", [str(tmp_path / "home"), *drives]), ("0.0.0.0", [])):
        listing = client_of(local, host, token="t").get("/api/v1/disk", headers=bearer)
        assert listing.json["folders"] == roots


def test_no_path_or_link_leads_outside_the_allowed_roots(client_of, local, tmp_path):
    allowed, secret = tmp_path / "allowed", tmp_path / "allowed-not"
    [inside], [outside] = write_scenes(allowed / "own", 1), write_scenes(secret, 1, first_seed=1)
    (allowed / "folder-link").symlink_to(secret)
    (allowed / "file-link.jpg").symlink_to(outside)
    client = client_of(local, allowed=[str(allowed)])
    for path in (secret, allowed / "..", allowed / "folder-link", tmp_path / "missing"):
        assert client.get("/api/v1/disk", query_string={"folder": path}).status_code == 403
        assert client.post("/api/v1/folders", json={"path": str(path)}).status_code == 403
        assert client.post("/plain/folders", data={"path": str(path)}).status_code == 403
    listing = client.get("/api/v1/disk", query_string={"folder": allowed}).json
    assert (listing["parent"], listing["folders"]) == (None, [str(allowed / "own")])
    local.wait(client.post("/api/v1/folders", json={"path": str(allowed)}).json["id"])
    assert [file.path for file in local.browse().files] == [str(inside)]

    original = f"/api/v1/pictures/{id_of(inside)}/original"
    inside.symlink_to(shutil.move(inside, secret))
    assert client.get(original).status_code == 404


def test_a_large_upload_is_refused(client_of, local):
    client = client_of(local, max_upload_megabytes=0.01)
    for path in ("/api/v1/search", "/api/v1/pictures"):
        response = client.post(path, data={"image": (io.BytesIO(bytes(20_000)), "a.jpg")})
        assert (response.status_code, response.json["error"]) == (413, "too_large")


class HeldRunner:
    """A runner that answers only when it is let go."""

    def __init__(self, runner):
        self.runner, self.go = runner, threading.Event()

    def ask(self, *question):
        self.go.wait()
        return self.runner.ask(*question)

    def __getattr__(self, name):
        return getattr(self.runner, name)


def test_searches_past_the_queue_are_refused_until_it_drains(client_of, filled, collection):
    held = filled.runner = HeldRunner(filled.runner)
    app = client_of(filled, max_running_queries=1, max_queued_queries=1).application
    fields = {"id": id_of(collection / "home/twin.jpg")}

    def search():
        return app.test_client().post("/api/v1/search", data=fields)

    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(search) for _ in range(2)]
        until(lambda: "edgel_queries_in_progress 2.0" in app.test_client().get("/metrics").text)
        refused = search()
        held.go.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert [each.result().status_code for each in waiting] + [search().status_code] == [200] * 3


def test_jobs_past_the_limit_are_refused_until_one_ends(client, filled):
    without_runner(filled)  # A job that ran could end, and make room, before the last request.
    started = [client.post("/api/v1/groups", json={"count": n}) for n in range(1, 10)]
    assert [response.status_code for response in started] == [202] * 8 + [429]
    client.post(f"{started[0].location}/cancel")
    assert client.post("/api/v1/groups", json={"count": 9}).status_code == 202


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/api/v1/nothing", None, 404),
        ("DELETE", "/api/v1/status", None, 405),
        ("GET", "/api/v1/pictures/..%2Fx/original", None, 404),
        ("GET", "/api/v1/pictures?folder=%00", None, 422),
        ("POST", "/api/v1/folders", "{", 422),
        ("POST", "/api/v1/folders", "[" * 100_000, 422),
        ("POST", "/api/v1/folders", " " * 600_000, 413),
        ("POST", "/api/v1/folders", "[]", 422),
        ("POST", "/api/v1/folders", '{"path": "\\ud800"}', 404 if system.WINDOWS else 422),
        ("POST", "/api/v1/folders", '{"\\ud800": 1}', 422),
    ],
    ids=range(10),
)
def test_every_failure_has_one_shape(client, method, path, body, status):
    response = client.open(path, method=method, data=body)
    assert list(response.json) == ["status", "error", "message"]
    assert response.json["status"] == response.status_code == status
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
