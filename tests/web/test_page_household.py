"""Facts, printed text, videos, documents and selections, in a real browser."""

import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from edgel import Library
from tests.parts.files import shot, text_pdf, write_video
from tests.pictures import encoded, scene
from tests.search.household import write_household
from tests.web.browsing import as_file, choose_query, expect_first, searched_by, settle
from tests.web.served import Served, id_of

FILES = 16
LEASE = [["the tenancy begins"], ["rent is due", "<b>walnut</b> kettle"], ["a walnut kettle too"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("household") / "pictures"
    write_household(folder)
    shutil.copy(folder / "a.jpg", folder / "twin.jpg")
    (folder / "lease.pdf").write_bytes(text_pdf(LEASE))
    write_video(folder / "clip.webm", shot(1, 4) + shot(2, 4) + shot(3, 4), "libvpx-vp9")
    write_video(folder / "old.avi", shot(4, 4) + shot(5, 4), "mpeg4")
    (folder.parent / "other/pictures").mkdir(parents=True)
    scene(6).save(folder.parent / "other/pictures/z.jpg")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    home = folder.parent
    Library(home / ".store").index(folder, home / "other/pictures", model=False)
    with Served(home, "--store", home / ".store", "--no-model") as server:
        server.wait_for(FILES)
        yield server


def expect_tiles(page, *names):
    tiles = page.locator(".tile > a")
    expect(tiles).to_have_count(len(names))
    for place, name in enumerate(names):
        expect(tiles.nth(place)).to_have_attribute("title", name)


def tile_of(page, name):
    return page.locator(".tile", has=page.get_by_label(f"Find more like {name}"))


def test_facts_are_suggested_taken_back_and_followed(open_page, server):
    page = open_page(server.url)
    words = page.get_by_label("Words to search by")
    words.press_sequentially("2019 in lisb")
    expect(page.get_by_role("option", name="Lisbon")).to_be_visible()
    words.press("ArrowDown")
    words.press("Enter")
    expect(words).to_have_value("2019 in Lisbon")
    expect(page.locator(".conditions .chip")).to_have_text(["2019", re.compile("^Lisbon")])
    expect(page.locator(".certainty")).to_have_text("Sure match")
    expect(page.locator(".result .matched").first).to_contain_text(re.compile("2019.*Lisbon"))
    expect(page.locator(".result .strong")).to_have_count(2)
    expect(tile_of(page, "a.jpg").get_by_title("2 identical files")).to_be_visible()

    answer, _ = searched_by(page, page.locator(".chip", has_text="Lisbon").click)
    assert [each["fact"] for each in answer["understood"]] == ["date"]
    answer, _ = searched_by(page, page.get_by_text("“Lisbon” as seen").click)
    assert [each["fact"] for each in answer["understood"]] == ["date", "place"]

    tile_of(page, "b.jpg").get_by_label("View large").click()
    page.locator(".viewer").get_by_role("link", name="★★").click()
    expect_tiles(page, "a.jpg", "b.jpg")
    page.get_by_title("Remove this filter").click()
    for name, link, same in (
        ("f.jpg", "<b>東京タワー", ["f.jpg"]),
        ("c.jpg", "D90", ["c.jpg"]),
        ("b.jpg", "Portugal", ["a.jpg", "b.jpg"]),
        ("d.jpg", "December 24, 2019", ["d.jpg"]),
    ):
        tile_of(page, name).get_by_label("View large").click()
        page.locator(".viewer").get_by_role("link", name=link).click()
        expect_tiles(page, *same)
        page.go_back()


def test_browsing_by_folder_month_and_place(open_page, server):
    page = open_page(server.url)
    chips = page.locator(".browse .chip")
    expect(chips.filter(has_text="other/pictures")).to_have_count(1)
    page.get_by_role("link", name="Months").click()
    page.get_by_label("Years").get_by_text("2019").click()
    expect(page.get_by_label("Months").locator(".chip")).to_have_text(["July3", "December1"])
    expect_tiles(page, "d.jpg", "b.jpg", "a.jpg")
    page.get_by_role("link", name="Places").click()
    expect(page.get_by_label("Countries").locator(".chip")).to_have_text(
        ["Portugal3", "Australia1"]
    )
    page.get_by_label("Countries").get_by_text("Portugal").click()
    expect_tiles(page, "b.jpg", "a.jpg")
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Place", exact=True).fill("syd")
    page.get_by_role("option", name="Sydney").first.click()
    expect_tiles(page, "d.jpg")
    page.get_by_label("Kind").select_option("Videos")
    expect(page.locator(".blank")).to_contain_text("None passes these filters")


def test_a_document_opens_at_its_page_with_its_text(open_page, server):
    page = open_page(f"{server.url}/#/search?text=rent is due")
    expect_first(page, "lease.pdf")
    page.get_by_role("button", name="Page 2").click()
    expect(page.locator(".printed p")).to_have_text(LEASE[1])
    expect(page.locator(".printed mark")).to_have_text("rent is due")
    page.locator(".viewer").get_by_text("Why this match").click()
    expect(page.locator(".decided")).to_contain_text("“rent is due”. The line is outlined.")
    page.keyboard.press("Escape")
    second = page.get_by_text("Find more like it").get_attribute("href")
    page.keyboard.press("PageDown")
    expect(page.locator(".pager")).to_contain_text("Page 3 of 3")
    expect(page.locator(".printed p")).to_have_text(LEASE[2])
    expect(page.locator(".viewer :is(mark, .match)")).to_have_count(0)
    expect(page.locator(".viewer-picture img")).to_have_attribute("src", re.compile("preview"))
    page.get_by_label("Previous page").click()
    expect(page.get_by_text("Find more like it")).to_have_attribute("href", second)
    page.get_by_text("Find more like it").click()
    expect(page.locator(".query h1")).to_have_text("lease.pdf · Page 2")

    page.goto(f"{server.url}/#/search?text=walnut kettle")
    expect(page.locator(".matched").first).to_contain_text("kettle")
    tile_of(page, "lease.pdf").get_by_label("View large").click()
    expect(page.locator(".viewer dl")).to_contain_text("Matching pages")
    expect(page.locator(".strip button")).to_have_count(2)


def test_a_document_with_a_blank_first_page_opens_at_its_second(open_page, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "lease.pdf").write_bytes(text_pdf([[], *LEASE]))
    Library(tmp_path / ".store").index(folder, model=False)
    with Served(tmp_path, "--store", tmp_path / ".store", "--no-model") as server:
        page = open_page(server.url)
        tile_of(page, "lease.pdf").get_by_label("View large").click()
        expect(page.locator(".pager")).to_contain_text("Page 2 of 4")
        expect(page.locator(".printed p")).to_have_text(LEASE[0])


def test_a_video_plays_from_its_moment_or_shows_the_frame(open_page, server):
    page = open_page(server.url)
    expect(tile_of(page, "clip.webm")).to_contain_text("0:12")
    choose_query(page, as_file("still.jpg", encoded(scene(3, (160, 120)))))
    expect_first(page, "clip.webm")
    page.get_by_title(re.compile("Play from 0:(0[89]|1[01])")).first.click()
    video = page.locator("video")
    expect(video).to_have_js_property("videoWidth", 160)
    expect(video).not_to_have_js_property("currentTime", 0)
    assert video.evaluate("(v) => v.played.length ? v.played.start(0) : v.currentTime") >= 8
    page.keyboard.press("Escape")
    choose_query(page, as_file("still.jpg", encoded(scene(5, (160, 120)))))
    expect_first(page, "old.avi")
    frame = page.locator(".result img").first.get_attribute("src")
    page.get_by_label("View large").first.click()
    expect(page.locator(".viewer-frame")).to_contain_text("cannot play the video")
    preview = re.compile(frame.replace("thumbnail", "preview"))
    expect(page.locator(".viewer-picture img")).to_have_attribute("src", preview)
    with page.expect_request(re.compile("/explain")) as asked:
        page.locator(".viewer").get_by_text("Why this match").click()
    assert re.search(r"result=(\w+)", asked.value.url)[1] in frame


def test_a_selection_is_downloaded_copied_or_removed(open_page, server, folder):
    page = open_page(
        f"{server.url}/#/search?text=2010", permissions=["clipboard-read", "clipboard-write"]
    )
    settle(page)
    bar = page.get_by_role("toolbar")
    page.locator(".tile .select").first.click()
    bar.get_by_text("Select all that are not weak").click()
    expect(bar).to_contain_text("5 selected")
    expect(bar).not_to_contain_text("Remove")

    page.goto(f"{server.url}/#/?sort=name&kind=photo")
    page.get_by_label("Select b.jpg").click()
    page.get_by_label("Find more like e.jpg").click(modifiers=["Shift"])
    page.get_by_label("Find more like c.jpg").click()
    chosen = [folder / f"{name}.jpg" for name in "bde"]
    bar.get_by_text("Copy paths").click()
    expect(page.locator(".toast")).to_contain_text("Copied 3 paths")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == [*map(str, chosen)]
    with page.expect_download() as download, page.expect_response("**/pictures/zip") as trial:
        bar.get_by_text("Download").click()
    assert trial.value.status == 204
    with zipfile.ZipFile(download.value.path()) as archive:
        assert [*map(archive.read, archive.namelist())] == [path.read_bytes() for path in chosen]
    page.keyboard.press("Escape")
    expect(bar).to_be_hidden()

    uploads = [("image", (f"up{seed}.jpg", encoded(scene(seed)))) for seed in (30, 31, 32)]
    server.post("/api/v1/pictures", files=uploads, data={"folder": "sent"})
    page.get_by_label("Select up30.jpg").click()
    for name in ("up31.jpg", "b.jpg"):
        page.get_by_label(f"Find more like {name}").click()
    bar.get_by_text("Remove 2 uploads").click()
    page.locator(".confirm").get_by_role("button", name="Remove").click()
    expect(bar).to_contain_text("1 selected")
    server.wait_for(FILES + 1)
    assert server.get(f"/api/v1/pictures/{id_of(folder / 'b.jpg')}").ok


def test_a_view_says_why_it_failed_and_recovers(open_page, server):
    image = {"image": ("one.jpg", encoded(scene(33)))}
    server.post("/api/v1/pictures", files=image, data={"folder": "brief"})
    page = open_page(server.url, expected=[422, 503])
    tile_of(page, "one.jpg").get_by_label("View large").click()
    page.get_by_title("Show this folder").click()
    page.get_by_text("Remove this folder").click()
    page.locator(".confirm .danger").click()
    expect(page.locator(".blank")).to_contain_text("is not in the library")
    expect(page.locator(".tile:visible")).to_have_count(0)

    away = {"status": 503, "json": {"error": "unavailable", "message": "No worker is there."}}
    for address, call in (("search?text=Sydney", "search"), ("?place=Sydney", "pictures")):
        pattern = re.compile(rf"/v1/{call}\?")
        page.route(pattern, lambda route: route.fulfill(**away))
        page.goto(f"{server.url}/#/{address}")
        expect(page.locator(".blank")).to_contain_text("No worker is there")
        page.unroute(pattern)
        expect(page.locator(".tile > a").first).to_have_attribute("title", "d.jpg")
