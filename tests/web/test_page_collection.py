"""Reviewing duplicates and browsing groups in a real browser."""

import csv
import re
import shutil
import time

import pytest
from PIL import ImageDraw
from playwright.sync_api import expect

from edgel import Library
from tests.pictures import encoded, scene, write_scenes
from tests.web.browsing import HeldRequests, downloaded_by, requests_to
from tests.web.served import Served, id_of, on_both_runners, serving

REVIEW = re.compile("/review$")
GROUPS = 33


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Pairs of identical files in two backups, a third of the first, a small copy and an edit."""
    root = tmp_path_factory.mktemp("duplicates") / "photos"
    first, *_ = write_scenes(root / "2023/camera/roll", 1)
    for seed in range(1, GROUPS - 1):
        scene(100 + seed, (64, 48)).save(first.with_name(f"small-{seed}.png"))
    shutil.copytree(root / "2023", root / "2024")
    (root / "edits").mkdir()
    shutil.copy(first, root / "edits/third.jpg")
    picture = scene(1, (640, 480))
    picture.save(root / "edits/large.jpg", quality=95)
    picture.resize((320, 240)).save(root / "edits/reduced.jpg", quality=85)
    ImageDraw.Draw(picture).text((20, 20), "Greetings", "white", font_size=40)
    picture.save(root / "edits/captioned.jpg", quality=95)
    Library(root.with_name("store")).index(root, words=False)
    return root


@pytest.fixture(scope="module")
def server(request, photos, tmp_path_factory):
    with serving(photos.with_name("store"), tmp_path_factory.mktemp("home"), request) as server:
        yield server


def card_of(page, name):
    return page.locator(".duplicate", has_text=name)


def row_of(page, text):
    return page.locator(".members li", has_text=text)


def test_the_list_is_downloaded_as_reviewed(open_page, server, photos):
    page = open_page(f"{server.url}/#/duplicates")
    expect(page.locator(".summary")).to_contain_text(f"{GROUPS + 1} spare files in {GROUPS} groups")
    expect(row_of(page, "reduced.jpg")).to_contain_text(re.compile("Spare.*320 × 240"))
    with HeldRequests(page, REVIEW):
        row_of(page, "edits/third.jpg").get_by_label("Take out of this group").click()
        spare = card_of(page, "scene-0000.jpg").locator("li:has(.spare)", has_text="roll").last
        chosen = spare.get_attribute("data-key")
        spare.get_by_text("Keep this").click()
        lines = downloaded_by(page, page.get_by_text("Download the list").click)
    expect(card_of(page, "scene-0000.jpg").locator("li:has(.keep)")).to_have_attribute(
        "data-key", chosen
    )
    kept = {row["path"]: row["keep"] for row in csv.DictReader(lines)}
    assert kept[chosen] == "yes"
    assert [*kept.values()].count("no") == GROUPS
    assert kept.get(str(photos / "edits/third.jpg")) != "no"
    page.reload()
    expect(page.locator(".summary")).to_contain_text(f"{GROUPS} spare files")
    page.get_by_role("link", name="Dismissed").click()
    page.get_by_text("Put back").click()
    page.get_by_role("link", name="Safe to remove").click()
    expect(row_of(page, "edits/third.jpg")).to_be_visible()


def test_double_clicks_act_once_and_a_dismissal_is_undone(open_page, server):
    page = open_page(f"{server.url}/#/duplicates")
    dismissals = requests_to(page, "/dismissals")
    expect(page.locator(".duplicate")).to_have_count(30)
    with HeldRequests(page, REVIEW):
        page.get_by_text("Show more").dblclick()
    expect(page.locator(".duplicate")).to_have_count(GROUPS)
    dismiss = page.get_by_text("Keep all").nth(3)
    dismiss.hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".duplicate")).to_have_count(GROUPS - 1)
    page.mouse.down(click_count=2)  # It lands on the card that has moved up.
    page.mouse.up(click_count=2)
    page.get_by_role("link", name="Dismissed").click()
    expect(page.locator(".dismissal")).to_have_count(1)
    assert [each.method for each in dismissals].count("POST") == 1
    page.locator(".dismissal").get_by_text("Undo").click()
    expect(page.locator(".blank")).to_contain_text("Nothing is dismissed")
    page.go_back()
    expect(page.locator(".duplicate")).to_have_count(GROUPS)
    page.locator(".duplicate").last.get_by_label("View large").first.click()
    page.get_by_text("Find more like it").click()
    expect(page.locator(".result").first).to_be_visible()
    page.go_back()
    expect(page.locator(".duplicate").last).to_be_in_viewport()


def test_a_dismissal_covers_the_files_that_its_card_does_not_list(open_page, tmp_path):
    (folder := tmp_path / "in").mkdir()
    picture = scene(1, (640, 480))
    picture.save(folder / "large.jpg", quality=95)
    for number in range(110):
        shutil.copy(folder / "large.jpg", folder / f"large-{number}.jpg")
    picture.resize((320, 240)).save(folder / "reduced.jpg", quality=85)
    library = Library(tmp_path / ".store")
    library.index(folder, model=False)
    with Served(tmp_path, "--store", tmp_path / ".store", "--no-model") as server:
        page = open_page(f"{server.url}/#/duplicates")
        expect(page.locator(".duplicate h2")).to_have_text("112 copies of one picture")
        page.get_by_text("Keep all").click()
        expect(page.locator(".toast")).to_contain_text("Dismissed")
        [dismissal] = library.dismissals()
        assert {*dismissal.ids} == {id_of(folder / "large.jpg"), id_of(folder / "reduced.jpg")}
        expect(page.locator(".blank")).to_contain_text("No spare files")
        page.close()


def test_a_card_counts_and_dismisses_all_the_files_that_are_also_kept(open_page, tmp_path):
    (folder := tmp_path / "in").mkdir()
    picture = scene(1, (640, 480))
    large, reduced = encoded(picture), encoded(picture.resize((320, 240)))
    for number, content in enumerate([large] * 105 + [reduced]):  # Each stays for its name's date.
        (folder / f"{1900 + number}-06-15.jpg").write_bytes(content)
    library = Library(tmp_path / ".store")
    library.index(folder, model=False)
    with Served(tmp_path, "--store", tmp_path / ".store", "--no-model") as server:
        page = open_page(f"{server.url}/#/duplicates?section=undecided")
        expect(page.locator(".duplicate")).to_have_count(1)
        title = page.locator(".duplicate h2").inner_text()
        page.get_by_text("Keep all").click()
        expect(page.locator(".toast")).to_contain_text("Dismissed")
        assert [len(each.ids) for each in library.dismissals()] == [2]
        assert title == "106 copies of one picture"
        expect(page.locator(".blank")).to_contain_text("Nothing to choose")
        page.close()


def test_a_group_with_too_many_pictures_is_not_dismissed_in_part(open_page, server, photos):
    files = []

    def with_more_pictures(route):
        """Comparing a thousand real copies would take minutes."""
        found, asked = route.fetch().json(), route.request.post_data_json
        [group] = found["groups"]
        start, limit = (asked["offset"], asked["limit"]) if "group" in asked else (0, 100)
        files.extend(group["files"])
        group["also_kept"] = [
            files[0] | {"id": f"{number:064x}", "path": f"/{number}.jpg"}
            for number in range(1200)[start : start + limit]
        ]
        route.fulfill(json=found)

    page = open_page(f"{server.url}/#/library", expected=[404])  # For the missing thumbnails.
    page.route(REVIEW, with_more_pictures)
    dismissals = requests_to(page, "/dismissals")
    page.goto(f"{server.url}/#/duplicates?in={photos}/edits")
    page.get_by_text("Keep all").click()
    expect(page.locator(".toast")).to_contain_text("This group has 1,202 different pictures")
    assert not dismissals


def test_versions_are_apart_and_compared(open_page, server, photos):
    page = open_page(f"{server.url}/#/duplicates?in={photos}/edits")
    expect(page.locator(".duplicate h2")).to_have_text(["2 copies of one picture"])
    page.get_by_role("link", name="Versions").click()
    expect(page.locator(".duplicate h2")).to_have_text(["2 versions of one picture"])
    expect(page.locator(".role")).to_have_count(0)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".comparison .differences")).to_have_count(2)
    page.set_viewport_size({"width": 800, "height": 500})
    page.get_by_text("Full size").click()
    left, right = page.locator(".pane").all()
    assert right.locator(".compared").bounding_box()["width"] == 640
    left.hover()
    page.mouse.wheel(-1000, 0)
    expect(right).to_have_js_property("scrollLeft", 0)
    page.set_viewport_size({"width": 360, "height": 740})
    close, zoom = page.get_by_label("Close"), page.get_by_text("Full size")
    assert close.bounding_box()["y"] == pytest.approx(zoom.bounding_box()["y"], abs=2)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Safe to remove").click()
    page.get_by_label("Back to all folders").click()
    expect(page.locator(".summary")).to_contain_text(f"in {GROUPS} groups")


def test_a_choice_shows_in_every_tab_and_its_card_can_be_dismissed(open_page, server, photos):
    address = f"{server.url}/#/duplicates?in={photos}/edits"
    page = open_page(f"{address}&section=undecided")
    expect(page.locator(".blank")).to_contain_text("Nothing to choose")
    other_tab = page.context.new_page()
    other_tab.goto(address)
    row_of(other_tab, "reduced.jpg").get_by_text("Keep this").click()
    expect(row_of(page, "large.jpg")).to_contain_text("Also keptLarger: 640 × 480")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".comparison header")).to_contain_text("No difference is large enough")
    page.keyboard.press("Escape")
    lines = downloaded_by(page, page.get_by_text("Download the list").click)
    assert [row["keep"] for row in csv.DictReader(lines)] == ["yes", "yes"]
    page.get_by_text("Keep all").click()
    expect(page.locator(".duplicate")).to_have_count(0)
    page.locator(".toast").get_by_text("Undo").click()
    expect(page.locator(".duplicate")).to_have_count(1)


def test_each_press_of_the_arrow_takes_the_place_of_the_last(open_page, server):
    page = open_page(f"{server.url}/#/groups?count=5")
    expect(page.locator(".group")).to_have_count(5)
    page.clock.install()
    page.clock.pause_at(time.time() + 60)
    started = requests_to(page, "/groups")
    for _ in range(20):
        page.get_by_label("How many").press("ArrowUp")
    page.clock.resume()
    expect(page.locator(".group")).to_have_count(25)
    assert len(started) == 1


def test_a_kept_file_that_has_left_is_not_relied_on(open_page, server, photos):
    page = open_page(f"{server.url}/#/duplicates?in={photos}/edits")
    expect(row_of(page, "large.jpg")).to_contain_text("Keep")
    away = (photos / "edits/large.jpg").rename(photos.with_name("away.jpg"))
    try:
        lines = downloaded_by(page, page.get_by_text("Download the list").click)
        assert not [*csv.DictReader(lines)]
        expect(page.locator(".duplicate")).to_have_count(0)
    finally:
        away.rename(photos / "edits/large.jpg")


@on_both_runners("server")
def test_groups_are_counted_and_turned_through(open_page, server):
    page = open_page(f"{server.url}/#/groups?count=2")
    expect(page.locator(".group")).to_have_count(2)
    count = page.get_by_label("How many")
    count.fill("4")
    count.press("Enter")
    expect(page.locator(".group")).to_have_count(4)
    expect(count).to_be_focused()
    with HeldRequests(page, re.compile("/groups$")):
        count.fill("3")
        page.get_by_role("button", name="Color", exact=True).click()
    expect(page).to_have_url(re.compile("count=3&method=color"))
    expect(page.locator(".group")).to_have_count(3)
    sizes = [text.split()[0] for text in page.locator(".group .muted").all_inner_texts()]
    page.locator(".group").nth(1).click()
    page.get_by_label("Next group").click()
    expect(page.locator(".heading")).to_contain_text(f"Group 3 of 3{sizes[2]} picture")
    expect(page.get_by_label("Next group")).to_have_attribute("aria-disabled", "true")
