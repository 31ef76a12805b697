"""Downloading, converting and caching, with a small model on a hub of the test's own."""

import hashlib
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import pytest

from edgel.errors import ModelUnavailable
from edgel.models import cache, dinov2
from edgel.models.spec import Model, SourceFile
from edgel.settings import settings
from tests.processes import free_port

MB = 1 << 20
WEIGHTS = np.random.default_rng(0).bytes(4 * MB)
MODEL = Model(
    repository="someone/tiny",
    revision="abc",
    files=(SourceFile("model.safetensors", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest()),),
    cache_name="tiny-1.onnx",
    convert=lambda files, target: target.write_bytes(files["model.safetensors"].read_bytes()[::-1]),
)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if self.path == "/someone/tiny/resolve/abc/model.safetensors":
            self.send_response(302)
            self.send_header("Location", "/content")
            self.end_headers()
            return
        hub.requests += 1
        if self.path != "/content" or hub.content is None or hub.requests in hub.failing:
            self.send_error(503)
            return
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) * hub.ranges
        hub.starts.append(start)
        self.send_response(206 if hub.ranges else 200)
        self.send_header("Content-Length", str(len(hub.content) - start))
        self.end_headers()
        self.wfile.write(hub.content[start:][: hub.breaks_after])

    def log_message(self, *_):
        pass


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def with_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        settings.cache_clear()

    with_variables(EDGEL_CACHE_DIR=tmp_path / "cache", EDGEL_MODEL_DIR="")
    yield with_variables
    settings.cache_clear()


@pytest.fixture
def hub(configure, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.starts, server.ranges, server.breaks_after = WEIGHTS, [], True, None
        server.requests, server.failing = 0, ()
        server.handle_error = lambda *_: None  # Clients hang up on purpose.
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/"
        monkeypatch.setattr(
            huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template + "{filename}"
        )
        yield server
        server.shutdown()


def stop_at_half(done, total):
    if done >= total / 2:
        raise KeyboardInterrupt


def test_a_download_reports_progress_and_leaves_only_the_converted_model(hub):
    reports = []
    path = cache.prepare(MODEL, lambda done, total: reports.append((done, total)))
    assert path.read_bytes() == WEIGHTS[::-1]
    assert reports == [(n * MB, 4 * MB) for n in (1, 2, 3, 4)]
    assert sorted(file.suffix for file in path.parent.iterdir()) == [".lock", ".onnx"]
    hub.content = None
    assert cache.prepare(MODEL) == path


def test_a_download_that_a_search_needs_is_logged(hub, caplog):
    assert cache.load(MODEL, Path.read_bytes) == WEIGHTS[::-1]
    assert caplog.messages[-1] == "Downloading someone/tiny: 4 of 4 MB"


@pytest.mark.parametrize(("ranges", "second_start"), [(True, 2 * MB), (False, 0)])
def test_a_stopped_download_is_resumed(hub, ranges, second_start):
    hub.ranges = ranges
    with pytest.raises(KeyboardInterrupt):
        cache.prepare(MODEL, stop_at_half)
    assert not cache.is_prepared(MODEL)
    assert cache.prepare(MODEL).read_bytes() == WEIGHTS[::-1]
    assert hub.starts == [0, second_start]


def test_a_connection_that_keeps_breaking_is_made_again_while_it_gets_further(hub):
    hub.breaks_after = 0
    with pytest.raises(ModelUnavailable, match="Cannot download someone/tiny"):
        cache.prepare(MODEL)
    hub.breaks_after, hub.failing = MB + 5, [3]
    assert cache.prepare(MODEL).read_bytes() == WEIGHTS[::-1]
    assert hub.starts == [0, 0, MB, 2 * MB, 3 * MB]


@pytest.mark.parametrize("content", [WEIGHTS[::-1], WEIGHTS * 2], ids=["other", "longer"])
def test_a_damaged_download_is_refused_and_the_next_starts_afresh(hub, content):
    hub.content = content
    with pytest.raises(ModelUnavailable, match="damaged"):
        cache.prepare(MODEL)
    hub.content = WEIGHTS
    assert cache.prepare(MODEL).read_bytes() == WEIGHTS[::-1]


def test_callers_that_start_together_download_once_and_all_see_progress(hub):
    seen_by = set()
    both_have_seen = threading.Event()

    def progress(done, total):
        seen_by.add(threading.get_ident())
        if len(seen_by) == 2:
            both_have_seen.set()
        assert both_have_seen.wait(60)

    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(cache.prepare, [MODEL] * 2, [progress] * 2))) == 1
    assert hub.starts == [0]


@pytest.mark.parametrize("place", ["", "tiny", "someone/tiny"])
def test_a_folder_of_the_user_replaces_the_download(hub, configure, tmp_path, place):
    folder = tmp_path / "models"
    (folder / place).mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(b"the other model")
    (folder / place / "model.safetensors").write_bytes(WEIGHTS)
    configure(EDGEL_MODEL_DIR=folder)
    assert cache.prepare(MODEL).read_bytes() == WEIGHTS[::-1]
    assert (folder / place / "model.safetensors").read_bytes() == WEIGHTS
    assert hub.starts == []


@pytest.mark.parametrize(("content", "cause"), [(None, "Cannot read"), (b"x", "another model")])
def test_missing_or_other_weights_are_refused(configure, tmp_path, content, cause):
    if content:
        (tmp_path / "model.safetensors").write_bytes(content)
    configure(EDGEL_MODEL_DIR=tmp_path)
    with pytest.raises(ModelUnavailable, match=f"{cause}.* folder tiny inside EDGEL_MODEL_DIR"):
        cache.prepare(MODEL)


def test_a_damaged_cache_is_named(configure, tmp_path):
    configure(EDGEL_CACHE_DIR=tmp_path)
    (tmp_path / MODEL.cache_name).write_bytes(b"half a file")
    with pytest.raises(ModelUnavailable, match=f"Delete {MODEL.cache_name}"):
        cache.load(MODEL, cache.onnx_session)


def prepare_dinov2(**variables):
    program = "from edgel.models import cache, dinov2; cache.prepare(dinov2.MODEL)"
    return subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("proxy", ["", "socks5://127.0.0.1:{port}"], ids=["direct", "socks"])
def test_without_a_route_the_error_says_what_to_do(configure, proxy):
    error = prepare_dinov2(
        HF_ENDPOINT=f"http://127.0.0.1:{free_port()}",
        ALL_PROXY=proxy.format(port=free_port()),
        NO_PROXY="",
        no_proxy="",
    ).stderr.splitlines()[-1]
    assert "Cannot download facebook/dinov2-small" in error
    assert "refused" in error
    assert "EDGEL_MODEL_DIR" in error


def test_a_real_model_is_fetched_and_converted_to_what_the_cache_holds(tmp_path):
    assert prepare_dinov2(EDGEL_CACHE_DIR=str(tmp_path)).returncode == 0
    patches = {"patches": np.random.default_rng(0).integers(0, 256, (1, 121, 588), np.uint8)}
    paths = tmp_path / dinov2.MODEL.cache_name, cache.prepare(dinov2.MODEL)
    fresh, cached = (cache.onnx_session(path).run(None, patches)[0] for path in paths)
    assert (fresh == cached).all()
