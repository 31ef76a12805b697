"""The job that extracts parts, and what the store does with them."""

import shutil

import pytest

from edgel import Library
from edgel.jobs.lifecycle import cancel
from edgel.media.chunks import CHUNK_PAGES
from edgel.store.log.state import Commit
from tests.jobs.stepping import run_one_step
from tests.parts.files import prose, shot, text_pdf, write_album, write_video
from tests.pictures import scene, write_scenes
from tests.processes import edgel
from tests.stores import all_bytes, begun, changes, flip_a_bit


def positions(library, name):
    [file] = library.list_files(name=name)
    return [part.page or part.time for part in library.parts(file.id)]


def long_video(path):
    """Three chunks, with a new scene every 40 seconds."""
    frames = [frame for seed in range(4) for frame in shot(seed, 40, rate=1)]
    return write_video(path, frames, gap=2, rate=1)


def up_to_the_first_chunk(library, folder):
    job = begun(library, folder)
    while not (job.kind == "parts" and job.files_done):
        run_one_step(library)
        job = library.job(library.job(job.id).next or job.id)
    return job


def test_both_runners_extract_once(library, tmp_path):
    folder = tmp_path / "files"
    long_video(folder / "film.mkv")
    (folder / "book.pdf").write_bytes(text_pdf([[f"page {n}"] for n in range(CHUNK_PAGES + 1)]))
    shutil.copy(folder / "film.mkv", folder / "copy.mkv")
    job = library.wait(library.start_index(folder, model=False).id)
    assert (library.job(job.next).kind, library.job(job.next).files) == ("parts", 5)
    assert positions(library, "copy.mkv") == [0, 40, 80, 120]
    assert positions(library, "book.pdf") == [*range(1, CHUNK_PAGES + 2)]
    (folder / "film.mkv").rename(folder / "moved.mkv")
    rescan = library.wait(library.start_rescan().id)
    assert (changes(rescan.counts), rescan.next) == ({"moved": 1, "unchanged": 2}, None)
    assert library.verify().ok


def test_a_cancelled_file_is_resumed_in_its_middle(local, tmp_path):
    long_video(tmp_path / "files/film.mkv")
    job = up_to_the_first_chunk(local, tmp_path / "files")
    cancel(local.store, job.id)
    assert positions(local, "film.mkv") == [0, 40]
    resumed = local.wait(local.resume(job.id).id)
    assert local.job(resumed.next).files == 2
    assert positions(local, "film.mkv") == [0, 40, 80, 120]


def test_a_half_extracted_document_does_not_pass_for_read(local, tmp_path):
    book = tmp_path / "book.pdf"
    book.write_bytes(text_pdf([[f"page {n}"] for n in range(CHUNK_PAGES + 1)]))
    job = up_to_the_first_chunk(local, tmp_path)
    assert (local.text(book).state, local.text(book, page=1).state) == ("unread", "read")
    assert local.status().without_text == 1
    local.wait(job.id)
    assert local.text(book).state == "read"
    assert local.status().without_text == 0


def test_words_do_not_cover_a_file_until_they_cover_all_its_parts(local, tmp_path):
    write_album(tmp_path / "files/album.pdf", [1, 2])
    job = local.job(local.wait(local.start_index(tmp_path / "files", ocr=False).id).next)
    assert (job.kind, local.status().without_words) == ("parts", 0)
    # As a repair leaves it: its first page is described, and the other is not extracted.
    parts = tuple(each.name for each in local.store.state().segments if each.table == "parts")
    local.store.commit(lambda _: Commit(retired=parts))
    assert local.status().without_words == 1
    local.index(tmp_path / "files")
    assert local.status().without_words == 0


def test_photos_are_indexed_first(local, tmp_path):
    for number in range(16):
        (tmp_path / f"a{number}.pdf").write_bytes(text_pdf([[str(number)]]))
    [photo] = write_scenes(tmp_path / "z", 1)
    begun(local, tmp_path)
    for _ in ("plan", "batch"):
        run_one_step(local)
    paths = [file.path for file in local.list_files()]
    assert str(photo) in paths
    assert len(paths) < 17


def test_a_forgotten_file_leaves_nothing(local, tmp_path):
    write_scenes(tmp_path / "kept", 1)
    write_album(tmp_path / "kept/album.pdf", [1, 2])
    long_video(tmp_path / "gone/film.mkv")
    (tmp_path / "gone/letter.pdf").write_bytes(text_pdf([prose(1), ["xylophone"]]))
    local.index(tmp_path / "kept", tmp_path / "gone", model=False)
    gone = local.list_files(folders=tmp_path / "gone")
    traces = [b"xylophone", *(bytes.fromhex(p.id) for file in gone for p in local.parts(file.id))]

    def held():
        data = all_bytes(local.path)
        return [trace in data for trace in traces]

    assert held() == [True] * 7
    local.forget(tmp_path / "gone")
    assert held() == [False] * 7
    assert positions(local, "album.pdf") == [1, 2]
    assert local.search(scene(2), method="classic").results[0].page == 2
    assert local.verify().ok


@pytest.mark.parametrize("table", ["parts", "thumbnails", "text"])
def test_a_repair_brings_the_parts_back(local, store, tmp_path, table):
    (folder := tmp_path / "files").mkdir()
    (folder / "letter.pdf").write_bytes(text_pdf([["one"], ["two"]]))
    local.index(folder, model=False)
    flip_a_bit(store / [e.name for e in local.store.state().segments if e.table == table][-1])
    library = Library(store)
    assert not library.verify().ok
    assert library.verify(repair=True).ok
    second = library.parts(next(library.list_files()).id)[1]
    assert library.thumbnail(second.id)
    assert [line.text for line in library.store.snapshot().lines(second.id)] == ["two"]


@pytest.mark.parametrize("fault", [b"CRASH", b"HANG"])
def test_a_page_that_stops_its_decoder_costs_only_its_chunk(local, store, tmp_path, faults, fault):
    good = write_album(tmp_path / "files/good.pdf", [1, 2])
    (bad := good.with_name("bad.pdf")).write_bytes(good.read_bytes() + fault + b" ON PAGE 2")
    environment = faults(decoder=0) | {"EDGEL_MAX_SECONDS_PER_FILE": "2"}
    said = edgel("index", good.parent, "--no-model", "--store", store, env=environment).stderr
    assert "read only in part" in said
    assert positions(local, "good.pdf") == [1, 2]
    assert [file.path for file in local.incomplete_files().files] == [str(bad)]
    assert local.wait(local.start_rescan().id).next is None
    local.wait(local.start_rescan(retry_failed=True).id)
    assert (positions(local, "bad.pdf"), local.incomplete_files().total) == ([1, 2], 0)


def test_a_live_photo_is_one_result(local, tmp_path):
    folder = tmp_path / "files"
    for name, seconds in {"IMG_1.MOV": 3, "PXL_2.MP": 2, "film.mp4": 9, "alone.mov": 2}.items():
        write_video(folder / "video.mov", shot(seconds, seconds)).rename(folder / name)
    for name in ("IMG_1.jpg", "PXL_2.MP.jpg", "film.jpg"):
        scene(1).save(folder / name)
    local.index(folder, model=False)
    videos = [file.path for file in local.list_files() if file.kind == "video"]
    assert videos == [str(folder / "alone.mov"), str(folder / "film.mp4")]
    assert [(each.reason, each.count) for each in local.status().skipped] == [("clip", 2)]
    (folder / "IMG_1.jpg").unlink()
    assert changes(local.index(folder, model=False))["added"] == 1


def test_a_folder_remembers_what_it_leaves_out(local, tmp_path):
    write_scenes(folder := tmp_path / "files", 1)
    write_video(folder / "film.mp4", shot(1, 1))
    write_album(folder / "album.pdf", [1])

    def kinds(**options):
        local.index(folder, model=False, **options)
        return sorted(file.kind for file in local.list_files())

    assert kinds() == ["document", "photo", "video"]
    assert kinds(videos=False) == kinds() == ["document", "photo"]
    assert kinds(videos=True, documents=False) == kinds() == ["photo", "video"]


def test_without_the_extra_videos_are_counted_and_kept(local, store, tmp_path):
    write_video(tmp_path / "files/old.mp4", shot(1, 1))
    local.index(tmp_path / "files", model=False)
    write_video(tmp_path / "files/new.mp4", shot(2, 1))
    (tmp_path / "av.py").write_text("raise ImportError")
    said = edgel("index", "--no-model", "--store", store, env={"PYTHONPATH": str(tmp_path)}).stderr
    assert "videos (2)" in said
    assert 'pip install ".[formats]"' in said
    assert (local.status().videos, local.status().images) == (2, 1)
