"""The search for duplicates as the library, the disk and the user's choices change."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from edgel.errors import BadInput, JobFailed, NotFound
from tests.collection.cases import aged, half, original, photo_of
from tests.images.raw_files import dng
from tests.parts.files import shot, write_video
from tests.pictures import write_scenes

if sys.platform == "darwin":
    from xattr import setxattr
elif sys.platform == "linux":
    from os import setxattr

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def folder(tmp_path):
    """An original in an archive; an identical file and two smaller copies in an inbox."""
    folder = tmp_path / "in"
    source = original(photo_of(1), folder, "archive/original.jpg")
    aged(folder / "archive/original.jpg", 2020)
    (folder / "inbox").mkdir()
    shutil.copy(folder / "archive/original.jpg", folder / "inbox/twin.jpg")
    half(source).save(folder / "inbox/half.jpg", quality=90)
    source.resize((120, 80)).save(folder / "inbox/third.jpg")
    return folder


@pytest.fixture
def indexed(inline, folder):
    inline.index(folder, model=False)
    return inline


def names(found):
    """For each kept file, its spare ones."""
    return {Path(g.keep).stem: sorted(Path(p).stem for p in g.spare) for g in found.groups}


def searched(library, **options):
    return library.wait(library.start_duplicates(**options).id)


def test_a_second_search_compares_only_new_pictures(library, folder):
    library.index(folder, model=False)
    first = searched(library)
    assert names(library.found_duplicates(first.id)) == {"original": ["half", "third", "twin"]}
    photo_of(1).resize((270, 180)).save(folder / "late.jpg")
    write_scenes(folder, 2, first_seed=10)
    library.index(folder, model=False)
    stale = library.found_duplicates(first.id)
    assert (stale.complete, "Search again" in stale.notes[0]) == (False, True)
    second = searched(library)
    found = library.found_duplicates(second.id)
    assert (names(found)["original"], found.notes) == (["half", "late", "third", "twin"], [])
    write_scenes(folder, 1, first_seed=20)
    library.index(folder, model=False)
    assert (first.files > 0, searched(library).files) == (True, 0)


def test_a_cancelled_search_gives_no_result_and_can_be_resumed(indexed):
    job = indexed.start_duplicates()
    with pytest.raises(JobFailed, match="cancelled"):
        indexed.wait(job.id, lambda now: now.files_done and indexed.cancel(now.id))
    with pytest.raises(NotFound):
        indexed.found_duplicates(job.id)
    resumed = indexed.wait(indexed.resume(job.id).id)
    assert names(indexed.found_duplicates(resumed.id)) == {"original": ["half", "third", "twin"]}


def test_folders_that_were_searched_apart_are_still_compared_with_each_other(inline, folder):
    os.remove(folder / "inbox/twin.jpg")
    inline.index(folder, model=False)
    assert inline.duplicates(folders=folder / "archive").groups == []
    assert names(inline.duplicates(folders=folder / "inbox")) == {"half": ["third"]}
    assert names(inline.duplicates()) == {"original": ["half", "third"]}


def test_each_of_many_sizes_is_confirmed_against_the_kept_file(inline, tmp_path):
    photo = original(photo_of(1), tmp_path / "in")
    for width in range(120, 360, 9):
        photo.resize((width, width * 2 // 3)).save(tmp_path / f"in/{width}.jpg", quality=90)
    inline.index(tmp_path / "in", model=False)
    (group,) = inline.duplicates().groups
    assert (Path(group.keep).stem, len(group.spare)) == ("original", 27)


def test_a_protected_folder_is_compared_kept_first_and_never_spare(indexed, folder):
    inbox, archive = folder / "inbox", folder / "archive"
    found = indexed.duplicates(folders=inbox, protect=archive)
    assert names(found) == {"original": ["half", "third", "twin"]}
    (group,) = indexed.duplicates(protect=[inbox]).groups
    assert group.paths == [str(inbox / "twin.jpg"), str(archive / "original.jpg")]
    assert [file.reason for file in group.also_kept] == ["protected"] * 2
    os.remove(inbox / "twin.jpg")
    (group,) = indexed.duplicates(protect=inbox).groups
    assert (group.spare, group.also_kept[-1].reason) == ([], "larger: 360 × 240, has EXIF")
    assert indexed.duplicates(protect=folder).groups == []


def test_another_file_can_be_kept_but_never_at_a_loss(indexed, folder):
    job, twin, small = searched(indexed).id, folder / "inbox/twin.jpg", folder / "inbox/half.jpg"
    assert names(indexed.found_duplicates(job, keep=twin)) == {
        "twin": ["half", "original", "third"]
    }
    assert names(indexed.found_duplicates(job, leave_out=small)) == {"original": ["third", "twin"]}
    (group,) = indexed.found_duplicates(job, keep=small, leave_out=twin).groups
    assert [Path(path).stem for path in group.paths] == ["half", "third"]
    assert [(Path(f.path).stem, f.reason) for f in group.also_kept] == [
        ("original", "larger: 360 × 240, has EXIF")
    ]


def test_the_disk_is_checked_whenever_a_result_is_read(indexed, folder):
    job, kept = searched(indexed).id, folder / "archive/original.jpg"
    kept.chmod(0o600)
    assert names(indexed.found_duplicates(job)) == {"original": ["half", "third", "twin"]}
    kept.write_bytes(kept.read_bytes()[::-1])
    aged(kept, 2020)
    assert names(indexed.found_duplicates(job)) == {"twin": ["half", "third"]}
    os.remove(folder / "inbox/twin.jpg")
    found = indexed.found_duplicates(job)
    assert (names(found), found.complete) == ({"half": ["third"]}, False)
    assert found.notes == ["Left out as offline or changed since indexing: 2 files."]


def test_files_that_were_offline_are_compared_once_they_are_back(indexed, folder):
    folder.rename(folder.with_name("away"))
    found = indexed.duplicates()
    assert (found.groups, found.complete) == ([], False)
    assert f"{folder} is offline" in found.notes[0]
    folder.with_name("away").rename(folder)
    found = indexed.duplicates()
    assert (names(found), found.notes) == ({"original": ["half", "third", "twin"]}, [])


def test_there_is_no_all_clear_for_what_was_not_compared(inline, folder, tmp_path):
    assert "no pictures yet" in inline.duplicates().notes[0]
    inline.index(folder, model=False)
    write_scenes(folder / "new", 1)
    for unknown in (tmp_path / "elsewhere", folder / "new"):
        for option in ("folders", "protect"):
            with pytest.raises(BadInput, match=re.escape(str(unknown))):
                inline.duplicates(**{option: unknown})
    inline.cancel(inline.start_index(folder, model=False).id)
    found = inline.duplicates()
    assert (found.complete, "had not finished" in found.notes[0]) == (False, True)


def test_dismissals_hold_after_a_move_and_can_be_undone(indexed, folder):
    dismissal = indexed.dismiss(
        [folder / "inbox" / name for name in ("twin.jpg", "half.jpg", "third.jpg")]
    )
    os.rename(folder / "inbox/half.jpg", folder / "moved.jpg")
    indexed.index(folder, model=False)
    assert names(indexed.duplicates()) == {"original": ["twin"]}
    assert [(each.key, len(each.files)) for each in indexed.dismissals()] == [(dismissal.key, 4)]
    indexed.undo_dismissal(dismissal.key)
    assert names(indexed.duplicates()) == {"original": ["moved", "third", "twin"]}
    with pytest.raises(NotFound):
        indexed.undo_dismissal(dismissal.key)


def test_keeping_all_identical_files_does_not_hide_later_copies(indexed, folder):
    indexed.dismiss([folder / "archive/original.jpg", folder / "inbox/twin.jpg"])
    assert names(indexed.duplicates()) == {"original": ["half", "third"]}
    shutil.copy2(folder / "archive/original.jpg", folder / "a.jpg")
    indexed.index(folder, model=False)
    assert names(indexed.duplicates()) == {"original": ["a", "half", "third"]}


@pytest.mark.parametrize("by", ["path", "id"])
def test_keeping_all_of_a_group_keeps_its_identical_files_too(indexed, by):
    job = searched(indexed).id
    (group,) = indexed.found_duplicates(job).groups
    indexed.dismiss([getattr(file, by) for file in group.files])
    for chosen in ([], *group.paths):
        assert indexed.found_duplicates(job, keep=chosen).groups == []


def test_wanted_files_outlast_a_rename_and_the_undoing_of_a_later_choice(indexed, folder):
    kept = folder / "archive/original.jpg"
    indexed.dismiss([kept, folder / "inbox/twin.jpg"])
    shutil.copy2(kept, folder / "later.jpg")
    time.sleep(0.02)  # The change time has a coarse clock.
    os.rename(folder / "inbox/twin.jpg", folder / "inbox/renamed.jpg")
    indexed.index(folder, model=False)
    assert names(indexed.duplicates()) == {"original": ["half", "later", "third"]}
    second = indexed.dismiss([kept, folder / "later.jpg"])
    assert names(indexed.duplicates()) == {"original": ["half", "third"]}
    indexed.undo_dismissal(second.key)
    assert names(indexed.duplicates()) == {"original": ["half", "later", "third"]}


def test_a_link_is_never_kept_instead_of_a_file_nor_left_without_its_target(inline, tmp_path):
    (target,) = write_scenes(tmp_path / "elsewhere", 1)
    for name in ("album", "files"):
        (tmp_path / "in" / name).mkdir(parents=True)
    os.symlink(target, tmp_path / "in/album/a.jpg")
    shutil.copy(target, tmp_path / "in/files/real.jpg")
    inline.index(tmp_path / "in", model=False)
    assert names(inline.duplicates()) == {"real": ["a"]}
    os.symlink(tmp_path / "in/files/real.jpg", tmp_path / "in/album/b.jpg")
    inline.index(tmp_path / "in", model=False)
    assert inline.duplicates(protect=tmp_path / "in/album").groups == []


def test_one_file_behind_two_links_to_its_folder_is_no_duplicate_of_itself(inline, tmp_path):
    [picture] = write_scenes(tmp_path / "nas", 1)
    for root in (tmp_path / "one", tmp_path / "two"):
        root.mkdir()
        (root / "nas").symlink_to(picture.parent)
    assert inline.index(tmp_path / "one", tmp_path / "two", model=False).added == 2
    assert inline.duplicates().groups == []


@pytest.mark.parametrize("renumbered", [False, True], ids=["overlay", "mergerfs"])
def test_one_file_seen_through_two_mounts_is_not_spare(inline, tmp_path, monkeypatch, renumbered):
    """Mounting needs privileges, so a hard link is given the status that a pool would report."""
    [picture] = write_scenes(tmp_path / "in/disk", 1)
    (tmp_path / "in/pool").mkdir()
    os.link(picture, tmp_path / "in/pool" / picture.name)
    copy = shutil.copy2(picture, tmp_path / "in/pool/copy.jpg")
    inline.index(tmp_path / "in", model=False)
    job, lstat = searched(inline).id, os.lstat

    def through_the_pool(path, **options):
        real = lstat(path, **options)
        if "/pool/" not in str(path):
            return real
        times = {name: getattr(real, name) for name in dir(real) if "time" in name}
        numbers = real.st_ino + 1000 * renumbered, real.st_dev + 1, 1
        return os.stat_result((real.st_mode, *numbers, *real[4:]), times)

    monkeypatch.setattr(os, "lstat", through_the_pool)
    found = inline.found_duplicates(job)
    assert [len(group.paths) for group in found.groups] == [2]
    assert str(copy) in found.groups[0].paths


def test_a_file_manager_s_tags_count_as_something_that_a_file_has(indexed, folder):
    def label(name, attribute, value):
        setxattr(folder / "inbox" / name, f"user.{attribute}", value)

    job = searched(indexed).id
    label("third.jpg", "xdg.origin.url", b"https://example.com/third.jpg")
    label("half.jpg", "com.apple.metadata:kMDItemFinderComment", b"For the calendar")
    label("twin.jpg", "xdg.tags", b"favourite")
    [group] = (found := indexed.found_duplicates(job)).groups
    assert names(found) == {"twin": ["original", "third"]}
    assert group.files[1].reason == "identical, fewer tags or comments"
    assert ["tags or a comment" in file.reason for file in group.also_kept] == [True]
    label("twin.jpg", "com.apple.metadata:kMDItemFinderComment", b"For the calendar")
    assert names(indexed.found_duplicates(job)) == {"twin": ["half", "original", "third"]}


@pytest.mark.parametrize("older_clip", ["a", "b"])
def test_of_two_equal_live_photos_none_loses_one_half(inline, tmp_path, older_clip):
    root = tmp_path / "in"
    original(photo_of(1), root, "a/live.jpg")
    write_video(root / "a/live.mov", shot(1, 5))
    shutil.copytree(root / "a", root / "b")
    aged(root / "a/live.jpg", 2001)
    aged(root / older_clip / "live.mov", 2001)
    inline.index(root, model=False)
    spare = sorted(Path(path).relative_to(root).as_posix() for path in inline.duplicates().spare())
    assert spare == (["b/live.jpg", "b/live.mov"] if older_clip == "a" else [])


def test_a_result_can_describe_only_the_first_files_of_a_group(indexed):
    job = searched(indexed).id
    [whole], [cut] = (indexed.found_duplicates(job, most_files=most).groups for most in (None, 2))
    assert (len(whole.files), cut) == (4, whole.replace(files=whole.files[:2]))


def test_a_raw_file_and_its_jpeg_are_never_duplicates(inline, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.dng").write_bytes(dng(photo_of(1), preview=photo_of(1)))
    photo_of(1).save(tmp_path / "in/export.jpg", quality=90)
    assert inline.index(tmp_path / "in", model=False).added == 2
    assert inline.duplicates(versions=True).groups == []


def test_the_manual_s_script_moves_the_spare_files_aside(indexed, folder, store, tmp_path):
    photo_of(1).crop((30, 20, 330, 220)).save(folder / "crop.jpg")
    indexed.index(folder, model=False)
    blocks = re.findall(r"```sh\n(.*?)```", (PROJECT / "docs/recipes.md").read_text(), re.S)
    [script] = [block for block in blocks if '"spare"' in block]
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": programs, "EDGEL_STORE": str(store)}
    subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, env=environment, check=True)
    assert sorted(path.stem for path in folder.rglob("*.jpg")) == ["crop", "original"]
    assert len([*(tmp_path / "spare").rglob("*.jpg")]) == 3


def test_verdicts_of_an_older_matcher_give_no_advice(indexed, monkeypatch):
    with monkeypatch.context() as older:
        for module in ("jobs.duplicates", "collection.duplicates", "collection.comparing"):
            older.setattr(f"edgel.{module}.COPIES", "older@1")
        older.setattr("edgel.jobs.duplicates.MATCHERS", "older")
        older.setattr("edgel.operations.collection.MATCHERS", "older")
        job = searched(indexed)
        assert names(indexed.found_duplicates(job.id)) == {"original": ["half", "third", "twin"]}
    old = indexed.found_duplicates(job.id)
    assert (names(old), old.complete) == ({"original": ["twin"]}, False)
    new = indexed.duplicates()
    assert (names(new), new.complete) == ({"original": ["half", "third", "twin"]}, True)


def test_more_equal_pictures_than_a_shortlist_holds_make_one_group(inline, tmp_path):
    source = original(photo_of(1), tmp_path / "in", "original.jpg")
    half(source).save(small := tmp_path / "small.jpg", quality=90)
    for padding in range(60):
        (tmp_path / f"in/{padding}.jpg").write_bytes(small.read_bytes() + bytes(padding))
    inline.index(tmp_path / "in", model=False)
    [group] = inline.duplicates().groups
    assert (Path(group.keep).name, len(group.spare)) == ("original.jpg", 60)
