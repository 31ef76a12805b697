"""A real `edgel serve` process, and the pictures that the web tests share."""

import hashlib
import os
import re
import shutil
import sys
from contextlib import ExitStack, contextmanager

import pytest
import requests

from edgel import system
from edgel.settings import settings
from tests.pictures import encoded, scene, write_scenes
from tests.processes import EDGEL, Cluster, kill, start, until

if system.WINDOWS:
    ODD_FOLDER, ODD_NAME = "café & 100%#", "=cmd 'onerror=alert(1)' 写真.jpg"
else:
    ODD_FOLDER = os.fsdecode(b"caf\xe9 & 100%\n#?")
    ODD_NAME = os.fsdecode(b'=cmd <img src=x onerror=alert(1)> "\xff\r\n.jpg')
PICTURES = 17
TILES = PICTURES - 1  # Two files are identical.


def write_collection(root):
    """Twelve scenes, a twin of the first, a crop of the second, odd files and a broken one."""
    first, *_ = write_scenes(root / "trip", 8)
    write_scenes(root / "home", 4, first_seed=8)
    shutil.copy(first, root / "home" / "twin.jpg")
    scene(1).crop((16, 12, 304, 228)).save(root / "home" / "crop.jpg", quality=80)
    scene(20).save(root / "home" / "scan.tiff")
    (root / "home" / "page.html.gif").write_bytes(encoded(scene(21), "PNG") + b"<script></script>")
    (root / ODD_FOLDER).mkdir()
    (root / ODD_FOLDER / ODD_NAME).write_bytes(encoded(scene(22)))
    (root / "broken.jpg").write_text("not a picture")


def id_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Served:
    """The server has `folder` as its home folder, and logs into it."""

    def __init__(self, folder, *arguments, env=None, prefix=()):
        self.log = folder / ".serve.log"
        own = dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
        own["EDGEL_CACHE_DIR"] = str(settings().cache_dir)
        with self.log.open("w") as log:
            command = *prefix, EDGEL, "serve", "--port", 0, *arguments
            self.process = start(*command, env=own | (env or {}), stderr=log)
        until(lambda: re.search("Edgel is at .*\n", self.said) or self.process.poll() is not None)
        assert self.process.poll() is None, self.said
        self.url = re.search(r"Edgel is at (\S+)/\n", self.said)[1]
        self._as_its_user = {}
        if sys.platform != "linux" and "EDGEL_TOKEN" not in (
            env or {}
        ):  # Only Linux names callers.
            token = until(lambda: re.search(r"Access token: (\S+)\n", self.said))[1]
            self._as_its_user = {"Authorization": f"Bearer {token}"}

    @property
    def said(self):
        return self.log.read_text("utf-8")

    def ask(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            session.headers.update(self._as_its_user)
            return session.request(method, f"{self.url}{path}", timeout=60, **options)

    def get(self, path, **options):
        return self.ask("GET", path, **options)

    def post(self, path, **options):
        return self.ask("POST", path, **options)

    def status(self, **options):
        return self.get("/api/v1/status", **options).json()

    def wait_for(self, images, **options):
        def settled():
            status = self.status(**options)
            return status["images"] == images and all(job["finished"] for job in status["jobs"])

        until(settled, what=f"{images} pictures")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kill(self.process)
        assert "Traceback" not in self.said, self.said


def on_both_runners(fixture):
    """Marks a test to run once more, with Redis and a worker behind this `serving` fixture."""
    return pytest.mark.parametrize(fixture, ["local", "celery"], indirect=True)


@contextmanager
def serving(store, home, request):
    """A server with a copy of the store."""
    store = shutil.copytree(store, home / ".store")
    options = "--store", store
    with ExitStack() as running:
        if getattr(request, "param", "local") == "celery":
            cluster = Cluster(store, request.getfixturevalue("redis_url"))
            running.callback(cluster.stop)
            cluster.add_worker()
            options = cluster.options
        yield running.enter_context(Served(home, *options))
