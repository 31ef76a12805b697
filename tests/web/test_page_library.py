"""Filling and minding the library in a real browser."""

import csv
import os
import re
import shutil
import signal

from playwright.sync_api import expect

from edgel import Library
from tests.parts.files import shot, write_video
from tests.pictures import encoded, scene, write_scenes
from tests.stores import begun
from tests.web.browsing import (
    HeldRequests,
    as_file,
    choose_files,
    choose_query,
    downloaded_by,
    drop_from_disk,
    shown_ids,
)
from tests.web.served import Served


def open_view(page, name):
    page.locator(".rail").get_by_text(name).click()


def test_from_the_first_run_to_a_forgotten_folder(open_page, fresh, tmp_path):
    folder = tmp_path / "Pictures"
    write_scenes(folder, 2)
    write_scenes(folder / "inner", 1, first_seed=2)
    (folder / "broken.jpg").write_text("not a picture")
    page = open_page(fresh.url, expected=[403])
    page.get_by_text("Choose a folder").click()
    typed = page.get_by_label("Folder", exact=True)
    expect(typed).to_have_value(str(tmp_path))
    typed.fill(str(tmp_path.parent))
    page.keyboard.press("Enter")
    expect(page.locator(".chooser")).to_contain_text("outside the folders")
    with HeldRequests(page, re.compile("/disk")):
        page.click(".folder-list button:has-text('Pictures')")
        page.get_by_text("Index this folder").dblclick()
        expect(page.locator(".tile")).to_have_count(3)

    open_view(page, "Library")
    expect(page.get_by_label("Workers")).to_contain_text("process")
    expect(page.locator(".done[data-kind=index]")).to_contain_text("3 added, 1 failed")
    expect(page.locator(".done[data-kind=describe]")).to_contain_text("Indexing for words")
    for label, retries in (("Retry", True), ("Rescan Pictures", False)):
        with page.expect_response("**/rescan") as started:
            page.get_by_role("button", name=label).click()
        job = started.value.json()
        assert job["retry_failed"] == retries
        expect(page.locator(f".done[data-key='{job['id']}']")).to_contain_text("3 unchanged")

    with HeldRequests(page, re.compile("/disk")):
        page.get_by_text("Add folder").click()
        typed.focus()
    expect(typed).to_have_value(str(tmp_path))
    page.keyboard.insert_text(f"  {folder / 'inner'} ")
    expect(typed).to_have_value(f"  {folder / 'inner'} ")
    page.keyboard.press("Enter")
    expect(page.locator(".heading")).to_contain_text("3 pictures in 2 folders")
    page.get_by_label("Forget Pictures").click()
    expect(page.locator(".confirm")).to_contain_text("2 pictures will leave")
    page.get_by_role("button", name="Forget", exact=True).click()
    expect(page.locator(".heading")).to_contain_text("1 picture in 1 folder")


def test_uploads_are_counted_removed_and_found_by_an_open_search(open_page, tmp_path):
    dropped = tmp_path / "holiday"
    write_scenes(dropped / "day 1", 2)
    (dropped / "notes.txt").write_text("no picture")
    with Served(tmp_path, "--no-model") as server:
        page = open_page(server.url, permissions=["clipboard-read", "clipboard-write"])
        files = [
            as_file("a.jpg", encoded(scene(9))),
            as_file("b.jpg", b"x"),
            as_file("c.png", b"y"),
        ]
        choose_files(page, page.get_by_text("Upload pictures"), files)
        report = re.compile("2 files could not be added.*Uploaded 1 file.*b.jpg.*c.png")
        expect(page.locator(".report")).to_contain_text(report)
        page.keyboard.press("Escape")
        expect(page.locator(".tile")).to_have_count(1)
        drop_from_disk(page, dropped)
        expect(page.locator(".toast")).to_contain_text("Uploaded 2 files. Passed over 1 file")
        expect(page.locator(".tile")).to_have_count(3)
        page.get_by_label("View large").last.click()
        page.get_by_label("Copy the path").click()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.endswith("/holiday/day 1/scene-0001.jpg")
        page.get_by_text("Remove this upload").click()
        page.get_by_role("button", name="Remove", exact=True).click()
        expect(page.locator(".tile")).to_have_count(2)
        assert not os.path.exists(copied)

        page.get_by_label("Find more like scene-0000.jpg").click()
        page.goto(f"{page.url}&shown=1")
        expect(page.locator(".result")).to_have_count(1)
        server.post("/api/v1/pictures", files={"image": ("near.png", encoded(scene(0), "PNG"))})
        server.wait_for(3)
        page.get_by_text("Show more").click()
        expect(page.locator(".result")).to_have_count(3)
        lines = downloaded_by(page, page.get_by_text("Export CSV").click)
        assert [row["id"] for row in csv.DictReader(lines)] == shown_ids(page)
        page.close()


def test_a_dropped_folder_is_uploaded_whole_and_forgotten_as_it_was_counted(open_page, tmp_path):
    dropped = tmp_path / "trip"
    for inner in ("@eaDir/a.jpg", "$RECYCLE.BIN", "Previews.lrdata", "zoo"):
        [photo] = write_scenes(dropped / inner, 1)
    os.utime(photo, (1_304_683_200,) * 2)
    scene(1).save(dropped / "scan.pdf")
    write_video(dropped / "film.mp4", shot(3, 2))
    with Served(tmp_path, "--no-model") as server:
        page = open_page(f"{server.url}/#/library", expected=[422])
        expect(page.locator(".library")).to_be_visible()
        for summary in ("Uploaded 3 files.", "Nothing was added. 3 files were uploaded before."):
            drop_from_disk(page, dropped)
            expect(page.locator(".report")).to_contain_text(summary)
            expect(page.locator(".report .path")).to_have_text(
                [f"trip/Previews.lrdata/{photo.name}"]
            )
            page.keyboard.press("Escape")
        expect(page.locator(".done[data-kind=parts]")).to_contain_text("videos and documents")
        [listed] = server.get("/api/v1/pictures?kind=photo").json()["files"]
        assert listed["date"].startswith("2011-05")

        page.get_by_label("Forget uploads").click()
        expect(page.locator(".confirm")).to_contain_text("3 uploaded files will be deleted")
        server.post("/api/v1/pictures", files={"image": ("late.jpg", encoded(scene(2)))})
        page.get_by_text("Forget and delete").click()
        expect(page.locator(".toast")).to_contain_text("Nothing was deleted")
        expect(page.locator(".heading")).to_contain_text("4 pictures")
        page.close()


def test_folders_are_told_apart_and_leave_kinds_out_and_failures_pass(open_page, tmp_path):
    for owner in ("mine", "theirs"):
        [photo] = write_scenes(tmp_path / owner / "Pictures", 1)
    scene(1).save(photo.with_name("scan.pdf"))
    no_models = {"HF_HUB_OFFLINE": "1", "EDGEL_CACHE_DIR": str(tmp_path / "empty")}
    with Served(tmp_path, tmp_path / "mine/Pictures", env=no_models) as server:
        page = open_page(f"{server.url}/#/library", expected=[503])
        page.get_by_text("Add folder").click()
        page.get_by_label("PDFs").uncheck()
        page.get_by_label("Read the text").uncheck()
        page.get_by_label("Folder", exact=True).fill(str(photo.parent))
        page.keyboard.press("Enter")
        expect(page.get_by_label("Folders")).to_contain_text("Without text, PDFs")
        expect(page.get_by_label("Passed over")).to_contain_text("PDFs1 passed over")
        page.get_by_label("Options for theirs/Pictures").click()
        page.get_by_role("checkbox", name="PDFs").check()
        page.get_by_text("Save").click()
        expect(page.locator(".heading")).to_contain_text("3 pictures")

        page.route("**/dismissals?*", lambda route: route.fulfill(status=503), times=1)
        page.goto(f"{server.url}/#/duplicates?section=dismissed")
        expect(page.locator(".blank")).to_contain_text("That did not work")
        expect(page.locator(".blank")).to_contain_text("Nothing is dismissed")
        expect(page.locator("#notices")).to_contain_text("download")

        described = page.evaluate(
            """async (paths) => {
              const { nameOf, folderOf, isWithin } = await import("./static/js/paths.js");
              return paths.map((path) => [nameOf(path), folderOf(path), isWithin(path, "c:/A")]);
            }""",
            [r"C:\a\b.jpg", r"C:\ab", "C:\\", r"\\nas\home\x", r"/a/b\c.jpg"],
        )
        assert described == [
            ["b.jpg", r"C:\a", True],
            ["ab", "C:\\", False],
            ["C:", None, False],
            ["x", "\\\\nas\\home\\", False],
            [r"b\c.jpg", "/a", False],
        ]
        clocks = page.evaluate(
            """async (all) => all.map((await import("./static/js/parts/positions.js")).clock)""",
            [5.9, 725, 3600, 90061],
        )
        assert clocks == ["0:05", "12:05", "1:00:00", "25:01:01"]
        page.close()


def test_offline_folders_and_problem_files_are_told(open_page, tmp_path):
    drive, home = tmp_path / "drive", tmp_path / "pictures"
    write_scenes(drive, 1)
    [whole] = write_scenes(home, 1, first_seed=1)
    (home / "cut.jpg").write_bytes(whole.read_bytes()[:5000])
    (home / "clip.mp4").write_text("a video")
    for number in range(230):
        (home / f"text-{number}.jpg").write_text("not a picture")
    Library(tmp_path / "default-store").index(home, model=False, videos=False)
    with Served(tmp_path, drive, home, "--no-model") as server:
        server.wait_for(3)
        shutil.move(drive, tmp_path / "unplugged")
        page = open_page(f"{server.url}/#/library")
        page.get_by_text("Rescan all").click()
        expect(page.get_by_label("Passed over")).to_contain_text("Videos1 passed over")
        problems = page.get_by_label("Problem files").locator("li")
        expect(problems).to_contain_text(["230 files not indexed", "1 file indexed in part"])
        problems.first.get_by_text("Show").click()
        page.get_by_text("Show more").dblclick()
        expect(page.locator(".files li")).to_have_count(230)
        page.keyboard.press("Escape")
        open_view(page, "Pictures")
        expect(page.locator("#notices")).to_contain_text("drive is offline")
        page.locator(".tile", has_text="Offline").get_by_label("View large").click()
        expect(page.locator(".viewer-frame")).to_contain_text("Its folder is offline")
        expect(page.get_by_role("link", name="Original")).to_be_hidden()
        page.keyboard.press("Escape")
        drive.mkdir()
        page.get_by_text("Details").click()
        page.get_by_label("Rescan drive").click()
        page.get_by_text("Are they gone?").click()
        page.get_by_role("button", name="They are gone").click()
        expect(page.locator(".heading")).to_contain_text("2 pictures")
        page.close()


def test_samples_lead_to_a_first_search(open_page, tmp_path):
    with Served(tmp_path, "--no-words") as server:
        page = open_page(server.url)
        page.get_by_text("Try with sample pictures").click()
        page.locator(".tile > a").first.click()
        expect(page.locator(".result").first).to_contain_text("Copy")
        page.close()


def test_signing_in_to_change_or_only_to_view(open_page, tmp_path):
    write_scenes(tmp_path / "pictures", 2)
    env = {"EDGEL_TOKEN": "secret", "EDGEL_READ_TOKEN": "guest", "EDGEL_URL_PREFIX": "photos"}
    with Served(tmp_path, tmp_path / "pictures", "--no-model", env=env) as server:
        page = open_page(f"{server.url}/#/library", expected=[401])

        def sign_in(token):
            page.get_by_label("Access token").fill(token)
            page.get_by_role("button", name="Sign in").click()

        sign_in("wrong")
        sign_in("secret")
        expect(page.locator(".heading")).to_contain_text("2 pictures")
        expect(page.locator("#notices")).to_contain_text("without the model")
        expect(page.get_by_label("Forget pictures")).to_be_visible()
        page.get_by_label("Sign out").click()
        expect(page.get_by_label("Access token")).to_be_visible()
        page.go_back()
        sign_in("guest")
        open_view(page, "Library")
        expect(page.get_by_label("Folders")).to_contain_text("2 pictures")
        expect(page.locator("main button")).to_have_count(0)
        open_view(page, "Duplicates")
        expect(page.locator(".blank")).to_contain_text("this sign-in cannot start it")
        choose_query(page, as_file("query.jpg", encoded(scene(1))))
        expect(page.locator(".results")).to_contain_text("ranked by “Edges and color”")
        page.close()


def test_jobs_are_stopped_and_resumed_and_outages_explained(
    open_page, own_redis, cluster, tmp_path
):
    write_scenes(tmp_path / "pictures", 1)
    begun(cluster.library, tmp_path / "pictures")
    # A rescan by the watcher would leave the search for duplicates incomplete.
    with Served(tmp_path, *cluster.options, env={"EDGEL_WATCH_SECONDS": "3600"}) as server:
        page = open_page(server.url, expected=[503])
        expect(page.locator("#notices")).to_contain_text("No worker")
        expect(page.locator(".job")).to_contain_text("Interrupted")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator(".welcome .notice")).to_contain_text("was stopped before its end")
        worker = cluster.add_worker()
        page.get_by_role("button", name="Resume").click()
        expect(page.locator(".tile")).to_have_count(1)

        # A worker that is held still lets the search for duplicates be stopped before its end.
        os.killpg(worker.pid, signal.SIGSTOP)
        cluster.library.start_duplicates()
        open_view(page, "Duplicates")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator(".blank h2")).to_have_text("Stopped")
        os.killpg(worker.pid, signal.SIGCONT)
        page.reload()
        page.get_by_role("button", name="Resume").click()
        expect(page.locator(".blank h2")).to_have_text("No spare files")

        own_redis.stop()
        expect(page.locator("#notices")).to_contain_text("Redis")
        open_view(page, "Sketch")
        page.click("canvas")
        expect(page.locator(".results")).to_contain_text("Search is not available")
        page.close()


def test_a_long_grid_keeps_few_tiles_and_its_place(open_page, tmp_path):
    [first] = write_scenes(tmp_path / "pictures", 1)
    for number in range(1500):
        os.link(first, first.with_name(f"z{number:04}.jpg"))
    with Served(tmp_path, first.parent, "--no-model") as server:
        server.wait_for(1501)
        page = open_page(f"{server.url}/#/?distinct=false")
        page.locator(".tile > a").first.press("ArrowRight")
        expect(page.get_by_label("Find more like z0000.jpg")).to_be_focused()
        page.evaluate("scrollTo(0, 1e9)")
        last = page.get_by_label("Find more like z1499.jpg")
        expect(last).to_be_in_viewport()
        assert page.locator(".cell").count() < 100
        last.click()
        expect(page.locator(".result").get_by_title("1,501 identical files")).to_be_visible()
        page.go_back()
        expect(last).to_be_in_viewport()
        open_view(page, "Duplicates")
        page.get_by_text("1,495 more").click()
        expect(page.locator(".members li")).to_have_count(106)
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
