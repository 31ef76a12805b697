"""Searching in a real browser, on both runners."""

import re

import pytest
from playwright.sync_api import expect

from tests.pictures import encoded, scene
from tests.web.served import ODD_NAME, PICTURES, id_of

HAND_OVER = """([kind, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "given.jpg"));
    const init = { dataTransfer: data, clipboardData: data, bubbles: true, cancelable: true };
    document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, init));
}"""


@pytest.fixture
def searching(open_page, served, collection):
    page = open_page(f"{served.url}/#/search?id={id_of(collection / 'trip/scene-0003.jpg')}")
    expect_first(page, "scene-0003.jpg")
    return page


def expect_first(page, name):
    expect(page.locator(".result .tile > a").first).to_have_attribute("title", name)
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")


def searched_by(page, act):
    """The answer to the search that `act` sets off, and its address."""
    with page.expect_response(re.compile(r"/api/v1/search\?")) as awaited:
        act()
    assert awaited.value.ok
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
    return awaited.value.json(), awaited.value.url


def drag(page, selector, *points):
    box = page.locator(selector).bounding_box()
    for number, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        if not number:
            page.mouse.down()
    page.mouse.up()


def choose_query(page, name, data):
    with page.expect_file_chooser() as chooser:
        page.click("#choose-query")
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_browse_click_and_go_back(open_page, served):
    page = open_page(served.url)
    expect(page.locator(".tile")).to_have_count(PICTURES)
    page.click(".chip:has-text('trip')")
    expect(page.locator(".tile")).to_have_count(8)
    page.get_by_label("Find more like scene-0000.jpg").click()
    first = page.locator(".result").first
    expect(first).to_contain_text(re.compile(r"2 identical.*Copy.*1\.00"))
    expect(page.locator(".result")).to_have_count(PICTURES - 1)
    page.go_back()
    expect(page.locator("h1:visible")).to_have_text("trip")


def test_odd_names_stay_text_and_survive_the_address(open_page, served):
    page = open_page(served.url)
    page.click(".chip:has-text('100%')")
    expect(page.locator(".tile")).to_have_count(1)
    page.reload()
    page.get_by_label("View large").click()
    expect(page.locator(".viewer h2")).to_contain_text(ODD_NAME[:32])
    expect(page.locator(".viewer-picture img")).to_have_attribute("src", re.compile("original"))


def test_upload_drop_and_paste_and_each_has_an_address(open_page, served):
    page = open_page(served.url)
    expect(page.locator(".tile")).to_have_count(PICTURES)
    choose_query(page, "chosen.jpg", encoded(scene(4)))
    expect_first(page, "scene-0004.jpg")
    for kind, seed in (("drop", 5), ("paste", 6)):
        page.evaluate(HAND_OVER, [kind, list(encoded(scene(seed)))])
        expect_first(page, f"scene-000{seed}.jpg")
    page.reload()
    expect_first(page, "scene-0006.jpg")
    page.go_back()
    expect_first(page, "scene-0005.jpg")


def test_formats_that_browsers_cannot_show_fall_back(open_page, served, collection):
    page = open_page(served.url, expected=[422])
    expect(page.locator(".tile")).to_have_count(PICTURES)
    choose_query(page, "scan.tiff", (collection / "home/scan.tiff").read_bytes())
    expect(page.locator(".query .preview")).to_be_visible()
    page.get_by_label("View large").first.click()
    expect(page.locator(".viewer-picture")).to_contain_text("A small preview")
    page.keyboard.press("Escape")
    choose_query(page, "notes.jpg", b"only words")
    expect(page.locator(".results")).to_contain_text("That picture cannot be read")


def test_a_box_by_mouse_and_by_keyboard(searching):
    page = searching
    _, url = searched_by(page, lambda: drag(page, ".query-frame", (0.25, 0.25), (0.75, 0.75)))
    region = [int(part) for part in re.search(r"region=([\d,]+)", url)[1].split(",")]
    assert region == pytest.approx([80, 60, 160, 120], abs=2)
    _, url = searched_by(page, lambda: page.locator(".region").press("ArrowRight"))
    assert int(re.search(r"region=(\d+)", url)[1]) == pytest.approx(96, abs=2)
    _, url = searched_by(page, page.get_by_text("Use the whole picture").click)
    assert "region" not in url


def test_methods_options_filters_and_marks(searching):
    page = searching
    for chip in [*page.locator(".chip").all()[1:], page.locator("[data-method=orientation].chip")]:
        answer, _ = searched_by(page, chip.click)
        assert answer["method"] == chip.get_attribute("data-method")
    _, url = searched_by(page, lambda: page.get_by_label("Coefficient").select_option("dice"))
    assert "coefficient=dice" in url
    searched_by(page, page.get_by_role("button", name="Similar").click)
    answer, _ = searched_by(page, page.get_by_label("Less like this").nth(1).click)
    _, url = searched_by(page, page.get_by_label("More like this").nth(2).click)
    assert re.search(r"(?=.*[?&]like=\w{64})(?=.*unlike=\w{64})", url)
    expect(page.locator(".mark")).to_have_count(2)
    page.get_by_text("Filters", exact=True).click()
    page.get_by_text("In any folder").click()
    page.click(".folder-list button:has-text('trip')")
    expect(page.get_by_label("Folder", exact=True)).to_have_value(re.compile("trip$"))
    page.get_by_text("Search here").click()
    expect(page.locator(".result")).to_have_count(8)
    page.get_by_label("File name").fill("*5.jpg")
    page.keyboard.press("Enter")
    expect(page.locator(".result")).to_have_count(1)
    page.get_by_text("Clear filters").click()
    expect(page.locator(".result")).to_have_count(PICTURES - 1)


def test_the_large_view_why_and_the_table(searching, collection):
    page = searching
    page.get_by_label("View large").first.click()
    expect(page.locator(".viewer")).to_contain_text(str(collection / "trip/scene-0003.jpg"))
    expect(page.locator(".viewer")).to_contain_text("320 × 240")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".viewer header")).to_contain_text("2 of")
    page.locator(".viewer").get_by_text("Why this match").click()
    expect(page.locator(".why polygon")).to_have_count(2 * 32)
    expect(page.locator(".rose path")).to_have_count(2 * 2 * 18)
    expect(page.locator(".shares")).to_contain_text("Color")
    assert page.locator(".why line").count() > 10
    for left in (1, 0):
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(left)
    with page.expect_download() as download:
        page.get_by_text("Export CSV").click()
    assert len(download.value.path().read_bytes().splitlines()) == 1 + PICTURES


def test_results_follow_each_stroke(open_page, served):
    page = open_page(f"{served.url}/#/sketch")
    expect(page.locator(".results")).to_contain_text("Draw what you are looking for")
    square = (0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.2, 0.8), (0.2, 0.2)
    one, _ = searched_by(page, lambda: drag(page, "canvas", *square))
    two, _ = searched_by(page, lambda: drag(page, "canvas", (0.2, 0.2), (0.8, 0.8)))
    assert one["method"] == "sketch"
    assert one["results"] != two["results"]
    page.get_by_label("Eraser").click()
    erased, _ = searched_by(page, lambda: drag(page, "canvas", (0.3, 0.3), (0.7, 0.7)))
    assert erased["results"] != two["results"]
    assert searched_by(page, page.get_by_label("Undo").click)[0]["results"] == two["results"]
    assert searched_by(page, page.reload)[0]["results"] == two["results"]
    page.get_by_label("Clear", exact=True).click()
    expect(page.locator(".results")).to_contain_text("Draw what you are looking for")


def test_a_phone_fits_every_view_and_draws_by_touch(open_page, served):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    page = open_page(served.url, color_scheme="dark", **phone)
    shown = {"Pictures": ".tile", "Duplicates": ".duplicate", "Groups": ".group"}
    for view, part in (shown | {"Library": ".rows", "Sketch": "canvas"}).items():
        page.locator(".rail").get_by_text(view).tap()
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    touch = page.context.new_cdp_session(page)
    for kind, x in (("touchStart", 100), ("touchMove", 180), ("touchMove", 250), ("touchEnd", 0)):
        points = [{"x": x, "y": x}] if x else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".result").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_groups_are_browsed(open_page, served):
    page = open_page(f"{served.url}/#/groups")
    page.get_by_label("How many").fill("3")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("count=3"))
    expect(page.locator(".group")).to_have_count(3)
    size = int(page.locator(".group .muted").first.inner_text().split()[0])
    page.locator(".group").first.click()
    expect(page.locator(".tile")).to_have_count(size)


def test_duplicates_are_reviewed_and_dismissed(open_page, served):
    page = open_page(f"{served.url}/#/duplicates")
    expect(page.locator(".duplicate h2")).to_have_text(["2 identical files", re.compile("2 vers")])
    expect(page.get_by_text("Best to keep")).to_have_count(2)
    page.get_by_text("Not duplicates").click()
    expect(page.locator(".duplicate")).to_have_count(1)
    page.reload()
    expect(page.locator(".duplicate h2")).to_have_text(["2 identical files"])


def test_the_form_works_without_javascript(open_page, served, collection):
    page = open_page(served.url, java_script_enabled=False)
    page.set_input_files("[name=image]", collection / "trip/scene-0006.jpg")
    page.select_option("[name=method]", "color")
    page.click("button.primary")
    expect(page.locator(".plain-results li").first).to_contain_text("scene-0006.jpg")
    second = page.locator(".plain-results li .path").nth(1).inner_text()
    page.locator(".plain-results img").nth(1).click()
    expect(page.locator(".plain-results li").first).to_contain_text(second)
