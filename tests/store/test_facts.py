"""Facts in the store: in each listing, through an upgrade, and when they are forgotten."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pillow_heif
import psutil
import pytest

from edgel import Library
from edgel.reports.export import export_vectors
from edgel.reports.tables import files_csv
from edgel.store.log.state import Commit
from edgel.store.maintenance.compaction import compact
from edgel.store.migrations.added_columns import FACT_NUMBERS, FACT_TEXTS
from edgel.store.segments.segment import write_segment
from tests.images.raw_files import dng
from tests.metadata import bag, exif, gps, xmp
from tests.pictures import encoded, scene
from tests.stores import all_bytes, changes

KEYWORDS = ["=HYPERLINK(1)", "<b>Zoë</b>", "007"]
FIELDS = {
    "kind": "photo",
    "latitude": 48.5818,
    "longitude": 7.7509,
    "place": "Strasbourg, Grand Est, France",
    "camera": "Nikon D90",
    "keywords": KEYWORDS,
    "description": "@ the cathedral",
    "rating": 3,
    "duration": None,
    "pages": None,
}


def tagged(seed, image_format="JPEG"):
    tags = exif(gps=gps(48.5818, 7.7509), Model="Nikon D90", ImageDescription="@ the cathedral")
    keywords = bag("dc:subject", *(word.replace("<", "&lt;") for word in KEYWORDS))
    packet = xmp('xmp:Rating="3"', keywords).encode()
    return encoded(scene(seed, (48, 32)), image_format, exif=tags, xmp=packet)


def fields_of(file):
    return file.model_dump(include=set(FIELDS))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    (folder / "a.jpg").write_bytes(tagged(1))
    return folder


def test_every_listing_has_them_as_text(local, folder, tmp_path):
    scene(2, (48, 32)).save(folder / "b.jpg")
    local.index(folder, model=False)
    first, second = local.list_files()
    assert (fields_of(first), fields_of(second)) == (
        FIELDS,
        dict.fromkeys(FIELDS) | {"kind": "photo"},
    )
    assert fields_of(local.search(first.path, method="color").results[0]) == FIELDS
    export_vectors(local.vectors("color"), tmp_path / "export")
    lines = (tmp_path / "export/files.jsonl").read_text().splitlines()
    assert any(FIELDS.items() <= json.loads(line).items() for line in lines)
    row, plain = csv.DictReader(io.StringIO(files_csv([first, second]).decode("utf-8-sig")))
    assert list(row)[:6] == ["path", "size", "width", "height", "date", "id"]
    assert row["keywords"] == "'=HYPERLINK(1); <b>Zoë</b>; 007"
    assert (row["description"], row["latitude"], plain["latitude"]) == (
        "'@ the cathedral",
        "48.5818",
        "",
    )


def test_a_rescan_follows_a_sidecar_and_forgetting_leaves_no_trace(local, folder):
    local.index(folder, model=False)
    for word in ("marmalade", "quince"):
        (folder / "a.xmp").write_text(xmp("", bag("dc:subject", word)), "utf-8")
        assert changes(local.index(folder, model=False)) == {"unchanged": 1}
        assert [file.keywords for file in local.list_files()] == [[word, *KEYWORDS]]

    def traces():
        held = all_bytes(local.path).lower()
        return [word in held for word in (b"quince", b"marmalade", b"strasbourg", b"nikon")]

    assert traces()[0]
    local.forget(folder)
    assert traces() == [False] * 4


def test_an_upload_s_facts_move_with_the_store(local, tmp_path):
    local.wait(local.add([(f"{n}.jpg", tagged(n)) for n in range(3)], model=False).id)
    moved = Library(local.store.path.rename(tmp_path / "moved"))
    assert [fields_of(file) for file in moved.list_files()] == [FIELDS] * 3


@pytest.mark.parametrize("number", [1, 2])
def test_old_and_new_rows_merge(store, folder, number):
    old = Library(shutil.copytree(Path(__file__).with_name(f"format{number}") / "store", store))
    before = list(old.list_files())
    assert old.store.snapshot().catalogue.without_facts.sum() == len(before)
    for seed in range(8):
        (folder / f"{seed}.jpg").write_bytes(tagged(seed))
        old.index(folder, model=False)
    compact(old.store)
    catalogue = old.store.snapshot().catalogue
    mixed = [set(np.unique(s["rating"])) == {0, 3} for s in catalogue.segments]
    assert any(mixed)
    assert [fields_of(file) for file in old.list_files(folders=folder)] == [FIELDS] * 9
    assert all(file in list(old.list_files()) for file in before)
    assert old.verify().problems == []


@pytest.mark.parametrize("number", [1, 2])
def test_a_released_store_is_upgraded_without_describing_again(store, number):
    old = Library(shutil.copytree(Path(__file__).with_name(f"format{number}") / "store", store))
    for job in old.store.state().active_jobs:
        old.cancel(job.id)
    before = list(old.list_files(folders=store / "uploads"))
    (store / "uploads/third.jpg").unlink(missing_ok=True)  # Its job was interrupted.
    (store / "uploads/first.xmp").write_text(xmp("", bag("dc:subject", "quince")))
    counts = old.index(store / "uploads", model=False)
    after = list(Library(store).list_files(folders=store / "uploads"))
    assert changes(counts) == {"unchanged": 2}
    assert [(f.id, f.keywords) for f in after] == [(before[0].id, ["quince"]), (before[1].id, None)]
    assert json.loads((store / "edgel-store.json").read_text())["format"] == 3


def as_format_2(store):
    """Write the catalogue again without the facts, and with the keys of release 0.2.0."""
    added, catalogue = [], store.snapshot().catalogue
    for segment in catalogue.segments:
        names = [n for n in segment.templates if not n.startswith((*FACT_NUMBERS, *FACT_TEXTS))]
        columns = {name: segment[name] for name in names}
        columns["metadata_key"] = np.full(len(segment), -1)
        added.append(write_segment(store.path, "files", columns))
    retired = tuple(segment.entry.name for segment in catalogue.segments)
    store.commit(lambda _: Commit(added=tuple(added), retired=retired))


def test_an_upgrade_reads_headers_once_and_describes_nothing(local, folder):
    padding = 5_000_000
    pillow_heif.register_heif_opener()
    for seed, image_format in enumerate(["WEBP", "AVIF", "HEIF"]):
        box = padding.to_bytes(4) + b"free" + bytes(padding - 8)
        (folder / f"{seed}.{image_format}").write_bytes(tagged(seed, image_format) + box)
    (folder / "a.jpg").write_bytes(tagged(1)[:-2] + bytes(padding) + b"\xff\xd9")
    (folder / "b.jpg").write_bytes(tagged(5) + bytes(padding) + b"SEFT")  # A motion photo.
    (folder / "c.tif").write_bytes(tagged(6, "TIFF") + bytes(padding))
    (folder / "z.dng").write_bytes(dng(scene(2), taken="2012:03:02 08:00:00") + bytes(padding))
    local.index(folder, model=False)
    fresh = list(local.list_files())
    assert [fields_of(file) for file in fresh[:5]] == [FIELDS] * 5
    as_format_2(local.store)
    assert [file.camera for file in local.list_files()] == [None] * 7

    before = psutil.Process().io_counters().read_chars
    assert changes(local.index(folder, model=False)) == {"unchanged": 7}
    assert psutil.Process().io_counters().read_chars - before < padding
    assert list(local.list_files()) == fresh
    assert not local.store.snapshot().catalogue.without_facts.any()
    assert local.wait(local.start_rescan().id).files == 0
