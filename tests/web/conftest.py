import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from edgel import Library
from edgel_web.app import create_app
from edgel_web.settings import WebSettings
from tests.processes import program
from tests.web.served import PICTURES, Served, serving, write_collection

expect.set_options(timeout=45_000)


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """A folder of pictures that no test changes, with its store beside it."""
    root = tmp_path_factory.mktemp("collection") / "pictures"
    write_collection(root)
    Library(root.with_name("store")).index(root)
    return root


@pytest.fixture
def filled(collection, store):
    """The test's own copy of the collection's library."""
    shutil.copytree(collection.with_name("store"), store)
    return Library(store)


@pytest.fixture
def client_of(tmp_path, monkeypatch):
    """Makes a test client of an app whose home folder is the test's own."""

    def make(library, host="127.0.0.1", allowed=(), **settings):
        with monkeypatch.context() as patch:
            for name in ("HOME", "USERPROFILE"):
                patch.setenv(name, str(tmp_path / "home"))
            app = create_app(library, host, allowed, model=False, settings=WebSettings(**settings))
        return app.test_client()

    return make


@pytest.fixture
def client(client_of, filled):
    return client_of(filled)


@pytest.fixture(scope="module")
def served(request, collection, tmp_path_factory):
    """A server with the collection. See `on_both_runners`."""
    with serving(collection.with_name("store"), tmp_path_factory.mktemp("home"), request) as server:
        server.wait_for(PICTURES)
        yield server


@pytest.fixture(params=["local", "celery"])
def fresh(request, tmp_path, store):
    """A server with an empty library and `tmp_path` as its home folder, once on each runner."""
    options = "--store", store
    if request.param == "celery":
        cluster = request.getfixturevalue("cluster")
        cluster.add_worker()
        options = cluster.options
    with Served(tmp_path, *options) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--no-pings"]
        yield playwright.chromium.launch(
            executable_path=program("chromium"),
            args=quiet,
            ignore_default_args=["--hide-scrollbars"],
        )


@pytest.fixture
def open_page(browser):
    """Opens pages. Any error in their consoles fails the test, but for the statuses it expects."""
    contexts, complaints = [], []

    def open_page(url, expected=(), **options):
        def heard(message):
            excused = any(f"status of {status}" in message.text for status in expected)
            if message.type in ("error", "warning") and not excused:
                complaints.append(f"{message.text} {message.location}")

        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("console", heard)
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("dialog", lambda dialog: complaints.append(f"A script ran: {dialog.message}"))
        page.goto(url)
        return page

    yield open_page
    heard = list(complaints)
    for context in contexts:
        context.close()
    assert not heard
