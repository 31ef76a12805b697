"""What the browser tests do to a page: slow its link, drag on it, and hand it files."""

import re

from playwright.sync_api import expect

from tests.processes import until

SEARCH = re.compile(r"/api/v1/search\?")


class HeldRequests:
    """Keeps matching requests from the server, as a slow link does, until the block ends.

    They then go on last first, so that the oldest answer is the latest.
    """

    def __init__(self, page, pattern):
        self._page, self._pattern = page, pattern
        self._routes = []
        self._holding = True

    def __enter__(self):
        self._page.route(self._pattern, self._take)
        return self

    def _take(self, route):
        if self._holding:
            self._routes.append(route)
        else:
            route.continue_()

    def wait_for(self, count):
        until(lambda: self._page.evaluate("true") and len(self._routes) >= count, what="requests")

    def let_others_pass(self):
        self._holding = False

    def __exit__(self, *_):
        self.let_others_pass()
        for route in reversed(self._routes):
            route.continue_()
            if response := route.request.response():
                response.finished()
        self._page.unroute(self._pattern)


def requests_to(page, ending):
    """A list that collects the page's requests whose path has this ending."""
    seen = []
    page.on("request", lambda sent: sent.url.split("?")[0].endswith(ending) and seen.append(sent))
    return seen


def settle(page):
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")


def expect_first(page, name):
    expect(page.locator(".result .tile > a").first).to_have_attribute("title", name)
    settle(page)


def shown_ids(page):
    settle(page)
    return page.locator(".result").evaluate_all("all => all.map((each) => each.dataset.id)")


def ids_of(answer):
    return [result["id"] for result in answer["results"]]


def searched_by(page, act):
    """The full answer to the search that `act` sets off, and its address."""
    with page.expect_response(lambda got: SEARCH.search(got.url) and "quick" not in got.url) as got:
        act()
    assert got.value.ok, got.value.text()
    settle(page)
    return got.value.json(), got.value.url


def downloaded_by(page, act):
    with page.expect_download() as download:
        act()
    return download.value.path().read_text("utf-8-sig").splitlines()


def drag(page, selector, *points):
    box = page.locator(selector).bounding_box()
    for number, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        if not number:
            page.mouse.down()
    page.mouse.up()


def as_file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def choose_files(page, control, files):
    with page.expect_file_chooser() as chooser:
        control.click()
    chooser.value.set_files(files)


def choose_query(page, file):
    choose_files(page, page.locator("#choose-query"), file)


def choose_method(page, method):
    if not page.locator(f".chip[data-method={method}]").count():
        page.get_by_role("button", name="More", exact=True).click()
    page.click(f"button[data-method={method}]")


def drop_from_disk(page, path):
    """A real drop, in which a folder can be read."""
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "dragOver", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 400, "y": 300, "data": data})
