"""Refining, exporting and explaining a search's results, in a real browser."""

import csv
import shutil

import pytest
from playwright.sync_api import expect

from tests.web.browsing import (
    SEARCH,
    HeldRequests,
    choose_method,
    choose_query,
    downloaded_by,
    drag,
    expect_first,
    ids_of,
    requests_to,
    searched_by,
    settle,
    shown_ids,
)
from tests.web.served import TILES, id_of


@pytest.fixture
def searching(open_page, served, collection):
    page = open_page(f"{served.url}/#/search?id={id_of(collection / 'trip/scene-0003.jpg')}")
    expect_first(page, "scene-0003.jpg")
    return page


def test_methods_options_and_filters(searching):
    page = searching
    expect(page.locator(".chip[data-method=aeh]")).to_have_count(0)
    for method in ("pose", "color", "aeh", "orientation"):
        answer, _ = searched_by(page, lambda method=method: choose_method(page, method))
        assert answer["method"] == method
    _, url = searched_by(page, lambda: page.get_by_label("Coefficient").select_option("dice"))
    assert "coefficient=dice" in url
    searched_by(page, page.get_by_role("button", name="Similar").click)
    page.get_by_text("Filters", exact=True).click()
    page.get_by_text("In any folder").click()
    page.click(".folder-list button:has-text('trip')")
    page.get_by_text("Search here").click()
    expect(page.locator(".result")).to_have_count(8)
    page.get_by_label("Find more like scene-0005.jpg").click()
    expect_first(page, "scene-0005.jpg")
    expect(page.locator(".result")).to_have_count(8)
    page.get_by_text("Clear filters").click()
    expect(page.locator(".result")).to_have_count(TILES)


def test_marks_wait_and_all_count_and_the_query_is_sent_once(
    open_page, served, collection, tmp_path
):
    query = shutil.copy(collection / "home/crop.jpg", tmp_path / "query.jpg")
    page = open_page(served.url, expected=[404])
    uploads = requests_to(page, "/queries")
    choose_query(page, query)
    before, searches = shown_ids(page), requests_to(page, "/search")
    marked = before[2:5]
    query.rename(tmp_path / "renamed.jpg")
    for picture, label in zip(marked, ("More", "More", "Less"), strict=True):
        mark = page.locator(f".result[data-id='{picture}']").get_by_label(f"{label} like this")
        mark.click()
        expect(mark).to_have_attribute("aria-pressed", "true")
    assert (shown_ids(page), searches) == (before, [])
    searched_by(page, page.get_by_text("Update the results").click)
    expect(page.locator(".mark")).to_have_count(3)
    assert shown_ids(page)[-1] == marked[-1]
    assert len(uploads) == 1
    forgotten = {"error": "not_found", "message": "The server no longer holds the query."}
    page.route(SEARCH, lambda route: route.fulfill(status=404, json=forgotten), times=1)
    choose_method(page, "color")
    expect(page.locator(".results-bar")).to_contain_text("Color")
    assert len(uploads) == 2
    searched_by(page, page.reload)
    expect(page.locator(".query h1")).to_have_text("query.jpg")


def test_a_late_answer_is_never_shown_and_rankings_never_mix(searching):
    page = searching
    by_color, _ = searched_by(page, lambda: choose_method(page, "color"))
    page.goto(page.url.replace("method=color", "shown=3"))
    expect(page.locator(".results-bar")).to_contain_text("3 results")
    with HeldRequests(page, SEARCH) as slow:
        choose_method(page, "pose")
        choose_method(page, "color")
        slow.wait_for(2)
        slow.let_others_pass()
        page.get_by_text("Show more").dblclick()
        expect(page.locator(".results-bar")).to_contain_text(f"{TILES} results")
    assert shown_ids(page) == ids_of(by_color)
    expect(page.locator(".result .badge")).to_have_text(["2"])
    assert "method=color" in page.url


def test_a_search_whose_answer_is_cut_off_is_tried_again(searching):
    page = searching
    page.route(SEARCH, lambda route: route.fulfill(body='{"results": ['))
    choose_method(page, "color")
    expect(page.locator(".results")).to_contain_text("Edgel does not answer")
    page.unroute(SEARCH)
    expect(page.locator(".results-bar")).to_contain_text("Color")


def test_an_export_has_the_filter_that_was_just_typed(searching):
    page = searching
    page.get_by_text("Filters", exact=True).click()
    page.get_by_text("More filters").click()
    with HeldRequests(page, SEARCH):
        page.get_by_label("File name").fill(" *5.jpg ")
        lines = downloaded_by(page, page.get_by_text("Export CSV").click)
    assert [row["id"] for row in csv.DictReader(lines)] == shown_ids(page)
    assert len(lines) == 2


def test_a_date_filters_only_while_whole_and_is_one_step_back(searching):
    page = searching
    page.get_by_text("Filters", exact=True).click()
    before = page.url
    date = page.get_by_label("From", exact=True)
    date.press_sequentially("2019-01-02")
    expect(page.get_by_title("Remove this filter")).to_have_text("From January 2, 2019")
    assert "after=" not in searched_by(page, lambda: date.press("Backspace"))[1]
    date.press("3")
    expect(page.get_by_title("Remove this filter")).to_have_text("From January 3, 2019")
    page.go_back()
    expect(page).to_have_url(before)
    expect(page.get_by_label("From", exact=True)).to_have_value("")


def test_a_sheet_is_closed_by_a_click_beside_it_and_not_by_its_scroll_bar(searching):
    page = searching
    page.set_viewport_size({"width": 1000, "height": 400})
    page.get_by_label("Why this match").first.click()
    expect(page.locator(".decided")).to_be_visible()
    drag(page, ".why", (0.992, 0.3), (0.992, 0.8))
    expect(page.locator(".why")).not_to_have_js_property("scrollTop", 0)
    expect(page.locator(".why")).to_be_visible()
    page.mouse.click(20, 200)
    expect(page.locator("dialog")).to_have_count(0)


def test_why_shows_what_decided(open_page, served, collection):
    crop = id_of(collection / "home/crop.jpg")
    page = open_page(f"{served.url}/#/search?id={crop}&method=copy")

    def why(place):
        page.keyboard.press("Escape")
        settle(page)
        page.get_by_label("Why this match").nth(place).click()
        return page.locator(".decided p").first.inner_text()

    of_source = why(1)
    expect(page.locator(".why .outline")).to_have_count(1)
    assert why(-1) != of_source
    expect(page.locator(".why :is(.outline, .rose, .agrees, .differs)")).to_have_count(0)
    for method, parts, count in (("aeh", "polygon", 32), ("orientation", ".rose path", 2 * 18)):
        page.keyboard.press("Escape")
        choose_method(page, method)
        why(0)
        expect(page.locator(f".why {parts}")).to_have_count(2 * count)
