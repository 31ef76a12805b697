"""Giving a query in a real browser: words, a file, a box or a sketch, and the plain form."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.pictures import encoded, scene
from tests.web.browsing import (
    HeldRequests,
    as_file,
    choose_query,
    drag,
    expect_first,
    ids_of,
    searched_by,
    settle,
    shown_ids,
)
from tests.web.served import TILES, id_of, on_both_runners

SQUARE = (0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.2, 0.8), (0.2, 0.2)
HAND_OVER = """([kind, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "given.jpg"));
    const init = { dataTransfer: data, clipboardData: data, bubbles: true, cancelable: true };
    document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, init));
}"""


def test_upload_drop_and_paste_and_each_has_an_address(open_page, served):
    page = open_page(served.url)
    expect(page.locator(".tile")).to_have_count(TILES)
    choose_query(page, as_file("chosen.jpg", encoded(scene(4))))
    expect_first(page, "scene-0004.jpg")
    for kind, seed in (("drop", 5), ("paste", 6)):
        page.evaluate(HAND_OVER, [kind, list(encoded(scene(seed)))])
        expect_first(page, f"scene-000{seed}.jpg")
    page.reload()
    expect_first(page, "scene-0006.jpg")
    page.go_back()
    expect_first(page, "scene-0005.jpg")


def test_the_box_takes_words_a_picture_or_both(open_page, served, collection):
    page = open_page(served.url)
    words = page.get_by_label("Words to search by")
    words.fill("  <b>red</b> shapes ")
    alone, _ = searched_by(page, lambda: words.press("Enter"))
    assert alone["method"] == "words"
    expect(page.locator(".query h1")).to_have_text("<b>red</b> shapes")
    page.get_by_label("Why this match").first.click()
    expect(page.locator(".why q")).to_have_text("<b>red</b> shapes")
    page.keyboard.press("Escape")
    picture = collection / "trip/scene-0004.jpg"
    _, url = searched_by(page, lambda: choose_query(page, picture))
    assert "text=" not in url
    page.get_by_label("Less like this").last.click()
    words.fill("<b>red</b> shapes")
    both, url = searched_by(page, lambda: words.press("Enter"))
    assert f"id={id_of(picture)}" in url
    assert "unlike=" in url
    assert both["results"] != alone["results"]
    words.fill("")
    answer, url = searched_by(page, lambda: words.press("Enter"))
    assert (answer["method"], "unlike=" in url) == ("look", True)
    page.go_back()
    expect(words).to_have_value("<b>red</b> shapes")
    searched_by(page, page.get_by_label("Remove this mark").click)
    page.get_by_label("Remove the picture from this search").click()
    expect(page.locator(".query h1")).to_have_text("<b>red</b> shapes")
    assert shown_ids(page) == ids_of(alone)


def test_formats_that_browsers_cannot_show_are_shown(open_page, served, collection):
    page = open_page(served.url, expected=[422])
    choose_query(page, collection / "home/scan.tiff")
    expect(page.locator(".query-frame img")).to_have_js_property("naturalWidth", 320)
    page.get_by_label("View large").first.click()
    expect(page.locator(".viewer-picture img")).to_have_attribute("src", re.compile("preview"))
    page.keyboard.press("Escape")
    choose_query(page, as_file("notes.jpg", b"only words"))
    expect(page.locator(".results")).to_contain_text("That picture cannot be read")


def test_a_box_on_a_turned_webp_finds_that_part(open_page, served):
    exif = Image.Exif()
    exif[0x0112] = 6
    lying = encoded(scene(3).transpose(Image.Transpose.ROTATE_90), "WEBP", exif=exif)
    page = open_page(served.url)
    choose_query(page, as_file("turned.webp", lying))
    expect(page.locator(".query-frame img")).to_have_js_property("naturalWidth", 320)
    settle(page)
    answer, url = searched_by(page, lambda: drag(page, ".query-frame", (0.25, 0.25), (0.75, 0.75)))
    region = [int(part) for part in re.search(r"region=([\d,]+)", url)[1].split(",")]
    assert region == pytest.approx([80, 60, 160, 120], abs=2)
    assert answer["method"] == "object"
    drawn = page.locator(".result .match rect").first
    box = [int(drawn.get_attribute(name)) for name in ("x", "y", "width", "height")]
    assert box == answer["results"][0]["box"]
    _, url = searched_by(page, lambda: page.locator(".region").press("ArrowRight"))
    assert int(re.search(r"region=(\d+)", url)[1]) == pytest.approx(96, abs=2)
    moved = page.url
    for browsers_own in ("Alt+ArrowRight", "Meta+ArrowRight"):
        page.locator(".region").press(browsers_own)
        assert page.url == moved
    answer, url = searched_by(page, page.get_by_text("Use the whole picture").click)
    assert "region" not in url
    assert answer["method"] == "look"
    _, url = searched_by(page, lambda: drag(page, ".query-frame", (0.25, 0.5), (0.75, 0.53)))
    assert int(re.search(r"region=[\d,]+,(\d+)", url)[1]) == pytest.approx(7, abs=2)


def test_results_follow_each_stroke_and_an_address_keeps_its_drawing(open_page, served):
    page = open_page(f"{served.url}/#/sketch")
    expect(page.locator(".results")).to_contain_text("Draw what you are looking for")
    with HeldRequests(page, re.compile(r"/search\?(?!.*quick)")) as slow:
        drag(page, "canvas", *SQUARE)
        slow.wait_for(1)
        expect(page.locator(".result").first).to_be_visible()
    square, bookmark = shown_ids(page), page.url
    crossed, _ = searched_by(page, lambda: drag(page, "canvas", (0.2, 0.2), (0.8, 0.8)))
    assert crossed["method"] == "sketch"
    page.get_by_label("Eraser").click()
    erased, _ = searched_by(page, lambda: drag(page, "canvas", (0.3, 0.3), (0.7, 0.7)))
    assert erased["results"] != crossed["results"]
    assert searched_by(page, page.get_by_label("Undo").click)[0]["results"] == crossed["results"]
    page.get_by_label("More like this").last.click()
    page.get_by_label("Clear", exact=True).click()
    page.get_by_label("Pen").click()
    _, url = searched_by(page, lambda: drag(page, "canvas", (0.1, 0.5), (0.5, 0.1), (0.9, 0.5)))
    assert "like=" not in url
    assert shown_ids(page) != square
    page.get_by_label("Clear", exact=True).click()
    searched_by(page, page.get_by_label("Undo").click)
    page.get_by_label("Undo").click()
    expect(page.get_by_label("Undo")).to_be_disabled()
    elsewhere = open_page(bookmark)
    assert shown_ids(elsewhere) == square


@on_both_runners("served")
def test_the_form_works_without_javascript(open_page, served, collection):
    page = open_page(served.url, java_script_enabled=False)
    page.set_input_files("[name=image]", collection / "trip/scene-0006.jpg")
    page.select_option("[name=method]", "color")
    page.click("button.primary")
    expect(page.locator(".plain-results li").first).to_contain_text("scene-0006.jpg")
    expect(page.get_by_alt_text("Your query")).to_have_js_property("naturalWidth", 320)
    second = page.locator(".plain-results li .path").nth(1).inner_text()
    page.locator(".plain-results img").nth(1).click()
    expect(page.locator(".plain-results li").first).to_contain_text(second)
    names = page.locator(".plain-results li .path").all_inner_texts()
    page.goto(f"{page.url}&top=2")
    page.get_by_text("Next page").click()
    expect(page.locator(".plain-results li .path")).to_have_text(names[2:4])
    page.get_by_text("Previous page").click()
    expect(page.locator(".plain-results li .path")).to_have_text(names[:2])
