"""Browsing the pictures and moving between views, in a real browser."""

import re

from playwright.sync_api import expect

from tests.web.browsing import (
    SEARCH,
    HeldRequests,
    shown_ids,
)
from tests.web.served import ODD_NAME, PICTURES, TILES, id_of


def test_browse_click_and_go_back(open_page, served):
    page = open_page(served.url)
    expect(page.locator(".tile")).to_have_count(TILES)
    page.click(".chip:has-text('trip')")
    expect(page.locator(".tile")).to_have_count(8)
    page.get_by_label("Find more like scene-0000.jpg").click()
    first = page.locator(".result").first
    expect(first.get_by_title("2 identical files")).to_be_visible()
    expect(first.locator("footer")).to_have_text("Copy")
    expect(page.locator(".result")).to_have_count(TILES)
    page.go_back()
    expect(page.locator("h1:visible")).to_have_text("trip")


def test_pictures_are_sorted_and_narrowed_without_a_query(open_page, served):
    page = open_page(served.url)
    names = page.locator(".tile > a")
    expect(names).to_have_count(TILES)
    page.get_by_role("button", name="Filters").click()
    page.get_by_text("More filters").click()
    page.get_by_label("One tile for identical files").uncheck()
    expect(names).to_have_count(PICTURES)
    with HeldRequests(page, re.compile(r"/pictures\?.*order=date")) as slow:
        page.get_by_label("Sort").select_option("Newest first")
        slow.wait_for(1)
        page.get_by_label("Sort").select_option("By name")
        expect(names.last).to_have_attribute("title", "twin.jpg")
    page.evaluate("new Promise((idle) => requestIdleCallback(() => idle()))")
    expect(names.last).to_have_attribute("title", "twin.jpg")
    page.get_by_label("File name").fill(" scene-001 ")
    expect(names).to_have_count(2)
    expect(names.first).to_have_attribute("title", "scene-0010.jpg")
    page.get_by_label("Until").fill("2001-01-01")
    expect(page.locator(".blank")).to_contain_text("None passes these filters")
    page.get_by_role("button", name="Clear").click()
    expect(names).to_have_count(PICTURES)


def test_odd_names_stay_text_and_survive_the_address(open_page, served):
    page = open_page(served.url)
    page.click(".chip:has-text('100%')")
    expect(page.locator(".tile")).to_have_count(1)
    page.reload()
    page.get_by_label("View large").click()
    expect(page.locator(".viewer h2")).to_contain_text(ODD_NAME[:32])
    expect(page.locator(".viewer-picture img")).to_have_attribute("src", re.compile("original"))
    expect(page.get_by_role("link", name="Original")).to_be_visible()


def test_back_closes_a_dialog_and_returns_to_the_place(open_page, served, collection):
    query = id_of(collection / "trip/scene-0003.jpg")
    small = {"width": 500, "height": 400}
    page = open_page(f"{served.url}/#/search?id={query}&shown=2", viewport=small)
    page.get_by_label("View large").last.click()
    expect(page.locator(".viewer header")).to_contain_text("2 of 2+")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".viewer header")).to_contain_text(f"3 of {TILES}")
    page.locator(".viewer").get_by_text("Why this match").click()
    for left in (1, 0):
        page.go_back()
        expect(page.locator("dialog")).to_have_count(left)
    last = page.locator(f".result[data-id='{shown_ids(page)[-1]}']")
    last.locator(".tile > a").click()
    expect(page).not_to_have_url(re.compile(query))
    page.get_by_label("View large").first.click()
    page.keyboard.press("Escape")
    with HeldRequests(page, SEARCH) as slow:
        page.go_back()
        slow.wait_for(1)
    expect(page).to_have_url(re.compile(query))
    expect(last).to_be_in_viewport()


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
