"""Finding a moment, a page or a tile, by every method."""

import csv
import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edgel import Library, media
from edgel.media.file import Part
from edgel.media.load import load
from edgel.reports.sheets import answers_html
from edgel.reports.tables import answers_csv
from edgel.search.methods import METHODS
from tests.parts.files import prose, shot, text_pdf, write_album, write_video
from tests.pictures import encoded, scene, write_scenes

SHOTS = [10, 11, 12, 13, 11]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed") / "files"
    write_scenes(folder, 4)
    frames = [frame for seed in SHOTS for frame in shot(seed, 4, (320, 240), rate=2)]
    write_video(folder / "film.mp4", frames, gap=4, rate=2)
    write_album(folder / "album.pdf", [20, 21, 22])
    write_album(folder / "fax.tif", [30, 31])
    Image.fromarray(np.hstack([scene(seed) for seed in range(40, 45)])).save(folder / "strip.png")
    (folder / "text.pdf").write_bytes(text_pdf([prose(seed) for seed in range(4)]))
    return folder


@pytest.fixture(scope="module")
def mixed(folder):
    library = Library(folder.with_name("store"))
    library.index(folder)
    return library


def where(result):
    return Path(result.path).name, result.time, result.page


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("words", "sketch")])
def test_each_file_comes_once_by_its_best_part(mixed, method):
    for expected in [("film.mp4", 8, None), ("album.pdf", None, 2), ("fax.tif", None, 2)]:
        [file] = mixed.list_files(name=expected[0])
        [part] = [p for p in mixed.parts(file.id) if (p.time, p.page) == expected[1:]]
        # To `object`, each drawn scene contains the shapes of all the others.
        query = part.id if method == "object" else mixed.preview(part.id)
        results = mixed.search(query, method=method).results
        assert len({result.path for result in results}) == len(results)
        assert where(results[0]) == expected


def test_pages_of_an_answer_join_up(mixed):
    whole = mixed.search(text="colorful shapes", top=20)
    assert sorted(result.path for result in whole.results) == [f.path for f in mixed.list_files()]
    pages = [mixed.search(text="colorful shapes", top=2, offset=at) for at in range(0, 10, 2)]
    assert [where(r) for page in pages for r in page.results] == [*map(where, whole.results)]
    assert [page.more for page in pages] == [True] * 4 + [False]


def test_a_part_serves_as_a_picture(mixed, folder):
    answer = mixed.search(scene(11), method="copy")
    best = answer.results[0]
    assert best.id == mixed.files(best.part)[0].id != best.part
    assert {best.time, *(part.time for part in best.other_parts)} == {4, 16}
    shown = Image.open(io.BytesIO(mixed.thumbnail(best.part)))
    assert np.abs(np.asarray(shown, float) - scene(11, shown.size)).mean() < 12
    for named in (best.part, best.id, best.path):
        why = mixed.explain(scene(11), named, method="copy")
        assert (why.strength, why.part.id) == ("copy", best.part)
    assert where(mixed.search(best.part).results[0]) == where(best)
    assert best.path not in [r.path for r in mixed.search(best.part, exclude_self=True).results]
    liked = mixed.search(text="a picture", like=[best.part]).results[0]
    assert where(liked) in [("film.mp4", time, None) for time in (4, 16)]
    row = next(csv.DictReader(io.StringIO(answers_csv([answer]).decode("utf-8-sig"))))
    assert (float(row["time"]), row["page"]) == (best.time, "")
    assert f"00:{best.time:02.0f}".encode() in answers_html([answer], mixed.thumbnail)


def test_a_photo_is_found_in_a_strip(mixed):
    best = mixed.search(scene(43)).results[0]
    assert (where(best), best.width) == (("strip.png", None, None), 1600)
    x, _, width, _ = best.box
    assert 960 < x + width / 2 < 1280


def test_a_crop_of_text_finds_its_page(mixed, folder):
    with media.open(folder / "text.pdf") as file:
        crop = file.decode(Part(3, region=(200, 700, 900, 500)), 1).pixels
    best = mixed.search(encoded(Image.fromarray(crop)), method="copy").results[0]
    assert (where(best), best.strength) == (("text.pdf", None, 3), "copy")
    assert best.box == pytest.approx((200, 700, 900, 500), abs=15)
    with media.open(text_pdf([prose(99)])) as other:
        crop = other.decode(Part(1, region=(200, 700, 900, 500)), 1).pixels
    assert not mixed.search(crop, method="copy").good_match


@pytest.mark.parametrize("method", ["look", "copy"])
def test_a_page_with_other_words_is_no_copy(mixed, method):
    results = mixed.search(text_pdf([prose(99)]), method=method).results
    assert "copy" not in [result.strength for result in results]
    assert method != "copy" or results[0].strength == "weak"
    assert where(mixed.search(text_pdf([prose(1)]), method=method).results[0])[2] == 2


def test_a_crop_finds_its_page_by_its_words_among_more_than_are_verified(
    local, tmp_path, monkeypatch
):
    monkeypatch.setitem(METHODS, "copy", replace(METHODS["copy"], shortlist=12))
    (book := tmp_path / "book.pdf").write_bytes(text_pdf([prose(seed) for seed in range(40)]))
    local.index(tmp_path, words=False)
    for page, region in {17: (150, 300, 600, 300), 38: (300, 900, 900, 500)}.items():
        with media.open(book) as file:
            crop = file.decode(Part(page, region=region), 1).pixels
        best = local.search(crop, method="copy", top=3).results[0]
        assert (best.page, best.strength) == (page, "copy")
        assert best.box == pytest.approx(region, abs=15)


def test_pages_of_plain_text_share_one_description(mixed):
    def vectors(name):
        [file] = mixed.list_files(name=name)
        return {mixed.describe(p.id, "meaning")["meaning"].tobytes() for p in mixed.parts(file.id)}

    assert (len(vectors("text.pdf")), len(vectors("album.pdf"))) == (1, 3)
    assert mixed.status().without_words == 0


def test_a_page_s_text_layer_is_searched_and_explained(mixed):
    [file] = mixed.list_files(name="text.pdf")
    line = prose(2)[7]
    for asked in ({"text": line}, {"text": "a page", "has_text": f'"{line}"'}):
        assert where(mixed.search(**asked).results[0]) == ("text.pdf", None, 3)
        assert mixed.explain(None, file.id, **asked).part.page == 3
    best = mixed.search(text=line).results[0]
    assert line in best.matched[0]
    assert best.box[1] == pytest.approx((842 - 780 + 8 * 16 - 8) * 200 / 72, abs=10)


def test_a_sketch_and_an_export_have_each_file_once(mixed):
    paths = [file.path for file in mixed.list_files()]
    assert sorted(r.path for r in mixed.search(scene(12), method="sketch").results) == paths
    assert mixed.vectors().batch().paths == paths


def test_a_file_counts_once_in_groups(mixed):
    paths = [path for group in mixed.groups().groups for path in group.paths]
    assert sorted(paths) == [file.path for file in mixed.list_files()]


def test_only_identical_files_are_spare_and_a_live_photo_stays_whole(local, tmp_path):
    folder = tmp_path / "files"
    film = write_video(folder / "a/film.mp4", shot(1, 3) + shot(2, 3))
    write_video(folder / "a/longer.mp4", shot(1, 3) + shot(3, 3))
    write_album(folder / "a/scan.pdf", [4, 5])
    write_album(folder / "a/other.pdf", [4, 6])
    Image.fromarray(load(film).pixels).save(folder / "a/still.png")
    (folder / "b").mkdir()
    for name in ("film.mp4", "scan.pdf"):
        shutil.copy(folder / "a" / name, folder / "b")
    # Each half of a Live Photo has an identical copy, whose name sorts first.
    scene(7).save(folder / "b/live.jpg")
    write_video(folder / "b/live.mov", shot(7, 5))
    shutil.copy(folder / "b/live.jpg", folder / "a/1.jpg")
    shutil.copy(folder / "b/live.mov", folder / "a/2.mov")
    local.index(folder, model=False)
    spare = {Path(path).name for path in local.duplicates(versions=True).spare()}
    assert spare == {"film.mp4", "scan.pdf", "1.jpg", "2.mov"}


def test_a_note_counts_a_file_once_for_all_its_pages(local, tmp_path):
    (tmp_path / "in").mkdir()
    write_album(tmp_path / "in" / "album.pdf", range(3))
    scene(9).save(tmp_path / "in" / "photo.jpg")
    local.index(tmp_path / "in", model=False)
    assert "2 of 2 pictures" in local.search(scene(1)).notes[0]
