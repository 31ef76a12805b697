import csv
import io
import os
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from edgel import Library
from edgel.reports import sheets
from edgel.reports.tables import answers_csv, duplicates_csv, groups_csv
from edgel.schema.collection import Group, Groups
from tests.pictures import encoded, scene

NAMES = [b"<img src=x onerror=a()>.jpg", b'two\nlines;=1+1 ".jpg', b"caf\xe9.jpg", "é.jpg".encode()]


def rows_of(table, **dialect):
    assert table.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(table.decode("utf-8-sig"), newline=""), **dialect))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Three identical files and a smaller copy, with awkward names."""
    folder = tmp_path_factory.mktemp("in")
    source = encoded(scene(1))
    smaller = encoded(Image.open(io.BytesIO(source)).resize((240, 180)))
    for name in NAMES:
        (folder / os.fsdecode(name)).write_bytes(smaller if name == NAMES[0] else source)
    library = Library(tmp_path_factory.mktemp("store"))
    library.index(folder, model=False)
    return library


def test_deleting_the_spare_rows_leaves_one_file(awkward):
    header, *rows = rows_of(duplicates_csv(awkward.duplicates()))
    assert header[:7] == ["group", "kind", "keep", "path", "size", "width", "height"]
    assert [row[1] for row in rows] == ["copy"] * 4
    assert [row[header.index("reason")] for row in rows] == [
        "",
        "identical",
        "identical",
        "smaller: 240 × 180",
    ]
    kept, spare = ({row[3] for row in rows if row[2] == word} for word in ("yes", "no"))
    assert (len(kept), len(spare), kept & spare) == (1, 3, set())
    assert "caf\\xe9.jpg" in {Path(path).name for path in kept | spare}


def test_an_answer_is_a_row_for_each_result(awkward):
    answer = awkward.search(scene(1)).replace(query="=cmd|' /C calc'!A0")
    table = answers_csv([answer, answer])
    assert len(table.splitlines()) == 9
    assert rows_of(table)[1][:3] == ["'=cmd|' /C calc'!A0", "classic", "1"]


@given(st.text(st.sampled_from("=+-@＝;,\"' \t\r\n\udce9a"), min_size=1))
@example(" =1")
def test_no_name_becomes_a_formula_or_a_second_line(name):
    table = groups_csv(Groups(method="look", groups=[Group(paths=[name], files=[])]))
    for delimiter in ",;":
        _, row = rows_of(table, delimiter=delimiter)
        assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in row)


def test_sheets_hold_their_pictures_and_show_names_as_text(awkward, tmp_path):
    scene(2).save(tmp_path / "query.png")
    answers = [awkward.search(tmp_path / "query.png"), awkward.search(awkward.browse().files[0])]
    pages = [
        (10, sheets.answers_html(answers, awkward.thumbnail)),
        (4, sheets.duplicates_html(awkward.duplicates(), awkward.thumbnail)),
        (4, sheets.groups_html(awkward.groups(), awkward.thumbnail)),
    ]
    for pictures, page in pages:
        text = page.decode()
        assert re.findall(r'<img src="?(\w+)', text) == ["data"] * pictures
        assert "&lt;img src=x" in text
        assert "caf\\xe9.jpg" in text


def test_a_sheet_outlives_missing_pictures(awkward, local):
    answer = awkward.search(scene(1)).replace(query="/gone/query.jpg")
    page = sheets.answers_html([answer], local.thumbnail).decode()
    assert (page.count("No thumbnail"), page.count("<img")) == (4, 0)
