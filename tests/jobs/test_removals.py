"""Pictures leave the library only when they are known to be gone, and then stay out."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest

from edgel import Library
from edgel.jobs.requests import request_forget, request_watched
from tests.jobs.stepping import run_to_the_end, without_runner
from tests.pictures import encoded, scene, write_scenes
from tests.processes import with_mounts
from tests.stores import Killed, assert_holds, begun, catalogue, changes


@pytest.fixture
def idle(store):
    return without_runner(Library(store))


def index(library, *folders):
    job = library.start_index(*folders, model=False)
    run_to_the_end(library)
    return changes(library.job(job.id).counts)


def add(library, name, seed, **options):
    job = library.add([(name, encoded(scene(seed, (48, 36))))], model=False, **options)
    run_to_the_end(library)
    return Path(job.pictures[0].path)


def test_a_watcher_keeps_the_pictures_of_a_stopped_inner_folder(idle, store, tmp_path):
    pics, trip = tmp_path / "pics", tmp_path / "pics/trip"
    paths = write_scenes(pics, 1) + write_scenes(trip, 2, 1)
    index(idle, pics)
    index(idle, trip)
    idle.cancel(idle.start_index(trip, model=False).id)
    assert idle.roots()[str(trip)].paused
    request_watched(idle.store, [str(pics)])
    run_to_the_end(idle)
    assert_holds(store, paths)


def test_a_job_keeps_the_pictures_of_a_folder_that_was_added_while_it_waited(idle, store, tmp_path):
    pics, trip = tmp_path / "pics", tmp_path / "pics/trip"
    paths = write_scenes(pics, 1) + write_scenes(trip, 2, 1)
    index(idle, pics)
    idle.start_index(pics, model=False)
    idle.cancel(begun(idle, trip).id)
    run_to_the_end(idle)
    assert_holds(store, paths)


COPY_A_DRIVE = """
import os, subprocess, sys
from pathlib import Path
from edgel import Library
from tests.jobs.stepping import run_to_the_end, without_runner
from tests.pictures import write_scenes

def index(folder):
    library.start_index(folder, model=False)
    run_to_the_end(library)

def run(*command):
    subprocess.run(command, check=True)

top, second = sys.argv[1:]
library = without_runner(Library(f"{top}/store"))
for drive in "AB":
    os.mkdir(f"{top}/{drive}")
    run("mount", "-t", "tmpfs", "tmpfs", f"{top}/{drive}")
for drive, name in ("A", "pics"), ("B", "copy"):
    paths = write_scenes(Path(top, drive, name), 2)
    print([path.stat().st_ino for path in paths])
index(f"{top}/A/pics")
run("umount", f"{top}/A")
run("mount", "--bind", f"{top}/B", f"{top}/{second}")
index(f"{top}/{second}/copy")
print(library.status().images, len(library.roots()))
"""


@pytest.mark.parametrize("mounted_at", ["B", "A"])
def test_a_copy_with_the_same_inodes_on_another_drive_is_no_move(mounted_at, tmp_path):
    command = [*with_mounts("true"), sys.executable, "-c", COPY_A_DRIVE, tmp_path, mounted_at]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    inodes, inodes_of_the_copy, images_and_folders = done.stdout.splitlines()
    assert inodes == inodes_of_the_copy
    assert images_and_folders == "4 2"


def test_a_file_that_moves_to_another_folder_of_the_library_is_followed(idle, store, tmp_path):
    kept, moved = write_scenes(tmp_path / "a", 2)
    index(idle, tmp_path / "a")
    (tmp_path / "b").mkdir()
    moved = moved.rename(tmp_path / "b/moved.jpg")
    assert index(idle, tmp_path / "b") == {"moved": 1}
    assert_holds(store, [kept, moved])


def test_a_deleted_link_takes_its_pictures_and_a_dangling_one_keeps_them(idle, store, tmp_path):
    paths, drive = write_scenes(tmp_path / "pics", 1), tmp_path / "drive"
    write_scenes(drive, 2, 1)
    (link := tmp_path / "pics/drive").symlink_to(drive)
    index(idle, link.parent)
    drive.rename(tmp_path / "unplugged")
    assert index(idle, link.parent) == {"unchanged": 1}
    assert (idle.status().images, idle.status().folders[0].offline) == (3, (str(link),))
    link.unlink()
    assert index(idle, link.parent) == {"unchanged": 1, "removed": 2}
    assert idle.status().folders[0].offline == ()
    assert_holds(store, paths)


def test_a_link_on_an_offline_drive_is_not_taken_for_deleted(idle, tmp_path):
    write_scenes(pics := tmp_path / "pics", 1)
    (pics / "drive").symlink_to(write_scenes(tmp_path / "drive", 2, 1)[0].parent)
    index(idle, pics)
    away = pics.rename(tmp_path / "unplugged")
    assert index(idle, pics) == {}
    away.rename(pics)
    shutil.rmtree(tmp_path / "drive")
    assert index(idle, pics) == {"unchanged": 1}
    (pics / "drive").unlink()
    assert index(idle, pics) == {"unchanged": 1, "removed": 2}


@pytest.mark.parametrize("then", ["resume", "upload"])
def test_a_forget_that_is_killed_while_it_deletes_uploads_is_completed(then, idle, store):
    kept = [add(idle, "kept.jpg", 0)]
    add(idle, "1.jpg", 1, folder="shoes")
    folder = add(idle, "2.jpg", 2, folder="shoes").parent
    with suppress(Killed), patch("shutil.rmtree", side_effect=Killed):
        idle.start_forget(folder)
        run_to_the_end(idle)
    [job] = idle.store.state().active_jobs
    later = Library(store)
    if then == "resume":
        assert later.wait(later.resume(job.id).id).counts.removed == 2
        assert not folder.exists()
    kept.append(add(without_runner(later), "1.jpg", 3, folder="shoes"))
    assert sorted(store.glob("uploads/**/*.jpg")) == kept
    assert_holds(store, kept)


def test_an_upload_takes_the_name_of_one_whose_deletion_is_pending(idle, store):
    idle.start_delete(path := add(idle, "a.jpg", 0))
    assert add(idle, "a.jpg", 1) == path
    assert_holds(store, [path])


@pytest.mark.parametrize("kept_bytes", [0, -9])
def test_a_rescan_takes_no_damage_for_a_replaced_upload(idle, store, kept_bytes):
    path = add(idle, "a.jpg", 0, folder="shoes")
    replacing = idle.add([("a.jpg", encoded(scene(1)))], False, folder="shoes", replace=True)
    idle.cancel(replacing.id)
    assert idle.verify().ok
    assert index(idle, store / "uploads") == {"changed": 1, "described": 1}
    listed = idle.list_files()

    path.write_bytes(path.read_bytes()[:kept_bytes] + bytes(7) + b"\xff\xd9")
    assert index(idle, store / "uploads") == {"failed": 1}
    assert "verify --repair" in idle.jobs()[0].notes[0]
    assert [file.id for file in idle.list_files()] == [file.id for file in listed]
    assert idle.verify().problems == [f"The upload {path} is missing or damaged."]

    path.unlink()
    assert add(idle, "a.jpg", 2, folder="shoes") == path
    assert idle.verify().ok
    idle.start_forget(path.parent)
    run_to_the_end(idle)
    assert not [*store.rglob("a.jpg")]


def test_a_rescan_does_not_take_a_lost_upload_for_a_deleted_one(idle, store):
    lost, renamed = add(idle, "a.jpg", 0, folder="shoes"), add(idle, "b.jpg", 1)
    lost.unlink()
    renamed.rename(renamed.with_name("c.jpg"))
    assert index(idle, store / "uploads") == {"failed": 1, "moved": 1}
    problem = f"The upload {lost} is missing or damaged."
    assert idle.jobs()[0].notes == (f"{problem} Run `edgel verify --repair`.",)
    assert idle.verify().problems == [problem]
    [note] = idle.verify(repair=True).lost
    assert str(lost) in note
    assert index(idle, store / "uploads") == {"unchanged": 1}


def test_an_upload_that_is_being_deleted_is_not_lost(idle, store):
    path, _ = add(idle, "a.jpg", 0), add(idle, "b.jpg", 1)
    rescan = idle.start_rescan()
    request_forget(idle.store, str(path.parent), [str(path)])
    path.unlink()  # As its job does before it commits.
    run_to_the_end(idle)
    assert (idle.job(rescan.id).counts.failed, idle.job(rescan.id).notes) == (0, ())
    assert idle.verify().ok


def test_uploads_that_are_confirmed_to_be_gone_are_not_lost(idle, store):
    add(idle, "a.jpg", 0).unlink()
    index(idle, store / "uploads")
    assert not idle.verify().ok
    job = idle.confirm_empty(store / "uploads")
    run_to_the_end(idle)
    assert changes(idle.job(job.id).counts) == {"removed": 1}
    assert idle.verify().ok


def test_the_original_takes_the_place_of_a_damaged_upload(idle, store):
    path = add(idle, "a.jpg", 0)
    original = path.read_bytes()
    path.write_bytes(damaged := original[:-9] + bytes(7) + original[-2:])
    [note] = idle.verify(repair=True).lost
    assert add(idle, "a.jpg", 0) == path
    assert (path.read_bytes(), list(catalogue(idle))) == (original, [str(path)])
    assert_holds(store, [path])
    [kept] = store.glob("damaged-uploads/*")
    assert (kept.read_bytes(), str(kept.parent) in note) == (damaged, True)
