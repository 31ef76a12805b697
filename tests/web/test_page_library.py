"""Filling and minding the library in a real browser."""

import os
import re

from playwright.sync_api import expect

from tests.pictures import encoded, scene, write_scenes
from tests.stores import begun
from tests.web.served import Served


def test_from_the_first_run_to_a_forgotten_folder(open_page, fresh, tmp_path):
    folder = tmp_path / "Pictures"
    write_scenes(folder, 3)
    (folder / "broken.jpg").write_text("not a picture")
    page = open_page(fresh.url, expected=[403])
    page.get_by_text("Choose a folder").click()
    typed = page.get_by_label("Folder", exact=True)
    expect(typed).to_have_value(str(tmp_path))
    typed.fill(str(tmp_path.parent))
    page.keyboard.press("Enter")
    expect(page.locator(".chooser")).to_contain_text("outside the folders")
    page.click(".folder-list button:has-text('Pictures')")
    expect(typed).to_have_value(str(folder))
    page.get_by_text("Index this folder").click()
    expect(page.locator(".tile")).to_have_count(3)

    page.locator(".rail").get_by_text("Library").click()
    expect(page.get_by_label("Failed files")).to_contain_text(re.compile("broken.jpg.*not a pic"))
    expect(page.get_by_label("Workers")).to_contain_text("process")
    expect(page.locator(".job.done").last).to_contain_text("3 added, 1 failed")
    for label, retries in (("Retry", True), ("Rescan Pictures", False)):
        with page.expect_response("**/rescan") as started:
            page.get_by_role("button", name=label).click()
        job = started.value.json()
        assert job["retry_failed"] == retries
        expect(page.locator(f".done[data-job='{job['id']}']")).to_contain_text("3 unchanged")

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    chooser.value.set_files({"name": "a.jpg", "mimeType": "", "buffer": encoded(scene(9))})
    expect(page.locator(".heading")).to_contain_text("4 pictures in 2 folders")
    page.get_by_label("Forget Pictures").click()
    page.get_by_role("button", name="Forget", exact=True).click()
    expect(page.locator(".heading")).to_contain_text("1 picture in 1 folder")


def test_samples_lead_to_a_first_search(open_page, tmp_path):
    with Served(tmp_path) as server:
        page = open_page(server.url)
        page.get_by_text("Try with sample pictures").click()
        page.locator(".tile > a").first.click()
        expect(page.locator(".result").first).to_contain_text("1.00")
        page.close()


def test_signing_in_under_a_prefix_keeps_the_address(open_page, tmp_path):
    write_scenes(tmp_path / "pictures", 2)
    env = {"EDGEL_TOKEN": "secret", "EDGEL_URL_PREFIX": "photos"}
    with Served(tmp_path, tmp_path / "pictures", "--no-model", env=env) as server:
        page = open_page(f"{server.url}/#/library", expected=[401])
        for token in ("wrong", "secret"):
            page.get_by_label("Access token").fill(token)
            page.get_by_role("button", name="Sign in").click()
        expect(page.locator(".heading")).to_contain_text("2 pictures")
        expect(page.locator("#notices")).to_contain_text("without the model")
        page.locator(".rail").get_by_text("Pictures").click()
        page.locator(".tile > a").first.click()
        expect(page.locator(".results")).to_contain_text("ranked by “Edges and color”")
        page.get_by_label("Sign out").click()
        expect(page.get_by_label("Access token")).to_be_visible()
        page.close()


def test_outages_are_explained_and_a_job_is_cancelled(open_page, own_redis, cluster, tmp_path):
    write_scenes(tmp_path / "pictures", 1)
    begun(cluster.library, tmp_path / "pictures")
    with Served(tmp_path, *cluster.options) as server:
        page = open_page(f"{server.url}/#/library", expected=[503])
        expect(page.locator("#notices")).to_contain_text("No worker")
        expect(page.locator(".job")).to_contain_text("Interrupted")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".job")).to_contain_text("Cancelled")
        own_redis.stop()
        expect(page.locator("#notices")).to_contain_text("Redis")
        page.locator(".rail").get_by_text("Sketch").click()
        page.click("canvas")
        expect(page.locator(".results")).to_contain_text("Search is not available")
        page.close()


def test_a_long_grid_keeps_few_tiles_and_its_place(open_page, tmp_path):
    [first] = write_scenes(tmp_path / "pictures", 1)
    for number in range(1500):
        os.link(first, first.with_name(f"z{number:04}.jpg"))
    with Served(tmp_path, first.parent, "--no-model") as server:
        server.wait_for(1501)
        page = open_page(server.url)
        page.locator(".tile > a").first.press("ArrowRight")
        expect(page.get_by_label("Find more like z0000.jpg")).to_be_focused()
        page.evaluate("scrollTo(0, 1e9)")
        last = page.get_by_label("Find more like z1499.jpg")
        expect(last).to_be_in_viewport()
        assert page.locator(".cell").count() < 100
        last.click()
        expect(page.locator(".result")).to_contain_text("60 identical")
        page.get_by_text("Show more").click()
        expect(page.locator(".result")).to_contain_text("120 identical")
        page.go_back()
        expect(last).to_be_in_viewport()
        page.close()


def test_a_folder_is_indexed_without_javascript(open_page, tmp_path):
    write_scenes(tmp_path / "pictures", 2)
    with Served(tmp_path, "--no-model") as server:
        page = open_page(server.url, java_script_enabled=False)
        page.fill("[name=path]", str(tmp_path / "pictures"))
        page.click("form[action$=folders] button")
        server.wait_for(2)
        page.reload()
        expect(page.locator("h1")).to_have_text("Pictures in the library: 2")
