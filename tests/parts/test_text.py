"""The text of frames, scanned pages and long pictures, and that it can be forgotten."""

import sqlite3
from contextlib import closing

import numpy as np
from PIL import Image

from tests.metadata import bag, xmp
from tests.ocr.pages import page
from tests.parts.files import shot, write_video
from tests.stores import all_bytes

PLACES = {
    "QX4471": ("talk.mp4", 4, None),
    "WV9923": ("scan.pdf", None, 2),
    "MK7734": ("fax.tif", None, 2),
    "HT3397": ("long.png", None, None),
}
LABELS = ["zebrafinch", "quokkalabel", "wombatname"]


def write_files(folder):
    slide = np.array(page(["Conference room", "door code QX4471"]))
    tags = {"make": "Zebrafinch", "model": "One"}
    frames = shot(1, 4, (420, 240), rate=1) + [slide] * 4
    write_video(folder / "talk.mp4", frames, gap=2, rate=1, tags=tags, movflags="use_metadata_tags")
    for name, code in {"scan.pdf": "WV9923", "fax.tif": "MK7734"}.items():
        second = page([f"invoice {code}"])
        page([name]).save(folder / name, save_all=True, append_images=[second], resolution=200)
    strip = Image.new("RGB", (240, 720), "white")
    page(["gate HT3397"], paper=strip, at=(20, 640)).save(folder / "long.png")
    (folder / "long.png.xmp").write_text(xmp(elements=bag("dc:subject", "quokkalabel")), "utf-8")
    page([]).save(folder / "wombatname.png")


def traces_in(store, words):
    """In any file's bytes, or among the terms of a text index, which shortens them."""
    held = all_bytes(store).lower()
    for path in store.rglob("*.sqlite"):
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as index:
            for table in ("words", "label_words"):
                index.execute(
                    f"CREATE VIRTUAL TABLE temp.{table}_ USING fts5vocab(main, {table}, row)"
                )
                held += repr(index.execute(f"SELECT term FROM {table}_").fetchall()).encode()
    return [word for word in words if word.lower().encode() in held]


def test_the_text_of_parts_is_found_and_then_forgotten(local, tmp_path):
    write_files(gone := tmp_path / "files/gone")
    page(["kept RR5566"]).save(gone.with_name("kept.png"))
    local.index(gone.parent)
    for code, (name, time, number) in PLACES.items():
        best = local.search(text=code).results[0]
        assert (best.path, best.time, best.page) == (str(gone / name), time, number)
        assert code in best.matched[0]
    assert 630 < best.box[1] < 660
    assert local.status().without_text == 0
    words = [*PLACES, *LABELS, "RR5566"]
    assert traces_in(local.path, words) == words
    local.forget(gone)
    assert traces_in(local.path, words) == ["RR5566"]
