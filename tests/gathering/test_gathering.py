import io
import os
import shutil
import tracemalloc
import zipfile
from datetime import datetime
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgel.errors import BadInput, NotFound
from edgel.names import safe_name
from edgel_web.app import create_app
from edgel_web.settings import WebSettings
from tests.metadata import takeout, xmp
from tests.parts.files import shot, write_video
from tests.pictures import encoded, scene
from tests.processes import edgel, unprivileged

GATHERED = {
    "IMG_1.jpg": "a/IMG_1.jpg",
    "IMG_1.MOV": "a/IMG_1.MOV",
    "IMG_1.AAE": "c/twin.AAE",
    "img_1 (2).JPG": "b/img_1.JPG",
    "img_1 (2).JPG.xmp": "b/img_1.JPG.xmp",
    "IMG_1 (3).png": "c/IMG_1.png",
    "_con.jpg": "b/con.jpg",
    "x_y(1).jpg": "b/x:y(1).jpg",
    "x_y(1).jpg.json": "b/x:y.jpg(1).json",
}


@pytest.fixture
def root(tmp_path, local):
    root = tmp_path / "pictures"
    pictures = [path for path in GATHERED.values() if path.lower().endswith(("jpg", "png"))]
    write_video(root / "a/IMG_1.MOV", shot(0, 2))
    for seed, path in enumerate(pictures):
        (root / path).parent.mkdir(exist_ok=True)
        scene(seed).save(root / path)
    shutil.copy(root / "a/IMG_1.jpg", root / "c/twin.jpg")
    (root / "c/twin.AAE").write_text("edits")
    (root / "b/img_1.JPG.xmp").write_text(xmp('xmp:Rating="3"'), "utf-8")
    (root / "b/x:y.jpg(1).json").write_text(takeout(datetime(2017, 7, 14)), "utf-8")
    (root / "b/con.txt").write_text("no sidecar")
    (tmp_path / "private").write_text("not of the library")
    (root / "b/con.aae").symlink_to(tmp_path / "private")
    for path in GATHERED.values():
        os.utime(root / path, (1e9, 1e9))
    local.index(root, model=False)
    return root


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def expected(root):
    return {name: (root / path).read_bytes() for name, path in GATHERED.items()}


@pytest.mark.parametrize("how", ["copy_to", "link_to"])
def test_files_come_once_with_distinct_names_times_and_companions(local, root, tmp_path, how):
    album = tmp_path / "new/album"
    assert len(list(local.list_files(**{how: album}))) == 6
    assert contents(album) == expected(root)
    assert {(p.stat().st_mtime, p.is_symlink()) for p in album.iterdir()} == {
        (1e9, how == "link_to")
    }

    for name in ("IMG_1.jpg", "img_1 (2).JPG.xmp"):
        (album / name).unlink()
    again = local.gather(local.list_files(), **{how: album})
    assert (again.added, len(again.companions)) == ([str(album / "IMG_1.jpg")], 1)
    assert (len(again.present), contents(album)) == (4, expected(root))


def test_what_the_folder_holds_is_kept_and_not_added_again(local, root, tmp_path):
    album = tmp_path / "album"
    album.mkdir()
    (album / "img_1.xmp").write_text("another picture's")
    (album / "_CON.JPG").symlink_to(tmp_path / "nowhere")
    shutil.copy(root / "b/img_1.JPG", album / "renamed.jpg")
    local.search(root / "a/IMG_1.jpg", top="all", folders=[root / "a", root / "b"], copy_to=album)
    assert sorted(os.listdir(album)) == [
        *("IMG_1 (2).MOV", "IMG_1 (2).jpg", "_CON.JPG", "_con (2).jpg", "img_1.xmp"),
        *("renamed.JPG.xmp", "renamed.jpg", "x_y(1).jpg", "x_y(1).jpg.json"),
    ]
    assert not (tmp_path / "nowhere").exists()


def test_a_link_does_not_pass_for_a_copy(local, root, tmp_path):
    local.list_files(name="con", link_to=tmp_path / "album")
    [copy] = local.gather(local.list_files(name="con"), tmp_path / "album").added
    assert not os.path.islink(copy)


def test_changed_files_are_named_and_an_identical_one_stands_in(local, root, tmp_path):
    (root / "a/IMG_1.jpg").unlink()
    scene(9).save(root / "b/con.jpg")
    gathered = local.gather(local.list_files(), tmp_path / "album")
    assert gathered.missing == [str(root / "b/con.jpg")]
    assert str(tmp_path / "album/twin.jpg") in gathered.added
    with pytest.raises(NotFound, match=r"con\.jpg"):
        local.list_files(copy_to=tmp_path / "album")


def test_a_folder_of_the_library_or_the_store_is_refused(local, root, tmp_path):
    for name in ("linked", "later"):
        (tmp_path / name).mkdir()
    (root / "link").symlink_to(tmp_path / "linked")
    local.index(root, model=False)
    (root / "not scanned").symlink_to(tmp_path / "later")
    (tmp_path / "way in").symlink_to(root / "a")
    inside = root, local.path, tmp_path / "way in", tmp_path / "linked", root / "not scanned"
    for folder in inside:
        with pytest.raises(BadInput, match="outside it"):
            local.list_files(copy_to=folder / "album")
        assert not (folder / "album").exists()


def test_a_folder_that_cannot_be_listed_is_named_and_its_files_still_come(local, root, tmp_path):
    """Its sidecars cannot be found. Of a target, the names in use cannot."""
    album, closed = tmp_path / "album", tmp_path / "closed"
    closed.mkdir(0o300)
    (root / "b").chmod(0o100)
    runs = [
        edgel("list", "--store", local.path, "--copy-to", to, check=False, prefix=unprivileged())
        for to in (album, closed)
    ]
    for folder in (closed, root / "b"):
        folder.chmod(0o700)
    assert [run.returncode > 0 for run in runs] == [True, True]
    assert f"Left out {root / 'b'}/*" in runs[0].stderr
    assert contents(album).keys() == GATHERED.keys() - {"img_1 (2).JPG.xmp", "x_y(1).jpg.json"}
    assert f"Cannot list {closed}" in runs[1].stderr


def test_a_failed_copy_leaves_nothing(local, root, tmp_path, monkeypatch):
    def fill_the_disk(_, draft):
        Path(draft).write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    with pytest.raises(BadInput, match="No space left"):
        local.list_files(copy_to=tmp_path / "album")
    assert os.listdir(tmp_path / "album") == []


@given(st.text(st.characters(), max_size=300) | st.from_regex(r"(?i)(nul|com1) ?(\.\w+)*[. ]?"))
def test_any_name_becomes_one_that_windows_takes(name):
    safe = safe_name(name)
    assert PureWindowsPath(safe).parts == (safe,)
    assert safe.partition(".")[0].strip().upper() not in ("NUL", "COM1")
    assert not set(safe) & set('<>:"|?*\0\n')
    assert not safe.endswith((".", " "))
    assert len(safe.encode()) < 240


def test_distinct_gives_one_of_identical_files_and_counts_them(local, root):
    client = create_app(local, model=False).test_client()
    first, twin = str(root / "a/IMG_1.jpg"), str(root / "c/twin.jpg")
    page = client.get("/api/v1/pictures?distinct=true&order=name").json
    copies = {file["path"]: file["copies"] for file in page["files"]}
    assert (page["total"], copies.pop(first), set(copies.values())) == (5, 2, {1})
    assert [(f.path, f.copies) for f in local.list_files(distinct=True, name="twin")] == [(twin, 1)]
    assert twin in [file.path for file in local.browse(root / "c", distinct=True).files]
    assert [each.images for each in local.browse(root, distinct=True).folders] == [1, 3, 2]

    query = {"id": local.search(first).results[0].id, "distinct": True}
    found = client.post("/api/v1/search", json=query | {"top": "all"}).json["results"]
    assert [each["copies"] for each in found] == [2, 1, 1, 1, 1]
    second = client.post("/api/v1/search", json=query | {"top": 1, "offset": 1}).json
    assert second["results"] == found[1:2]


def test_the_zip_has_what_a_copy_would_and_names_what_it_lacks(local, root):
    settings = WebSettings(token="owner", read_token="reader")
    client = create_app(local, model=False, settings=settings).test_client()
    ids = [file.id for file in local.list_files()]

    def download(ids):
        fields = [" ".join(ids[start : start + 100]) for start in range(0, len(ids), 100)]
        bearer = {"Authorization": "Bearer reader"}
        return client.post("/api/v1/pictures/zip", data={"id": fields}, headers=bearer)

    with zipfile.ZipFile(io.BytesIO(download(ids * 1100).data)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == expected(root)
        assert {entry.date_time[:2] for entry in archive.infolist()} == {(2001, 9)}
    [gone] = local.list_files(name="con")
    os.unlink(gone.path)
    with zipfile.ZipFile(io.BytesIO(download(ids).data)) as archive:
        assert gone.path in archive.read("left-out.txt").decode()
    assert [download(each).status_code for each in ([gone.id], ["0" * 64], ["x"], [])] == [
        *(404, 404, 422, 422)
    ]


def test_a_zip_is_checked_without_being_planned(local, root, monkeypatch):
    client = create_app(local, model=False).test_client()
    ids = [file.id for file in local.list_files()]
    [gone] = local.list_files(name="con")
    os.unlink(gone.path)
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: listed.append(str(path)) or listdir(path))

    def status(ids, query="?check=true"):
        return client.post(f"/api/v1/pictures/zip{query}", data={"id": ids}).status_code

    asked = [gone.id, *ids], [gone.id], [*ids, "0" * 64], ["x"]
    assert [status(each) for each in asked] == [204, 404, 404, 422]
    assert not [path for path in listed if path.startswith(str(root))]
    assert [status(each, "") for each in asked] == [200, 404, 404, 422]
    assert [path for path in listed if path.startswith(str(root))]


def test_a_large_file_is_zipped_in_little_memory(local, tmp_path, monkeypatch):
    (tmp_path / "large").mkdir()
    (tmp_path / "large/a.jpg").write_bytes(encoded(scene(0)) + bytes(30 << 20))
    local.index(tmp_path / "large", model=False)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1 << 20)
    [file] = local.list_files()
    chunks = local.zipped([file.id])
    tracemalloc.start()
    with (tmp_path / "a.zip").open("wb") as saved:
        saved.writelines(chunks)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert len(archive.read("a.jpg")) == file.size
