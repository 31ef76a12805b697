import csv
import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.collection.cases import half, original, photo_of

TWINS = 130


@pytest.fixture
def folder(tmp_path):
    """A photo with many identical files, and one with a copy, a marked edit and a crop."""
    folder = tmp_path / "in"
    original(photo_of(1), folder, "many/a.jpg")
    for number in range(TWINS):
        shutil.copy(folder / "many/a.jpg", folder / f"many/twin {number}.jpg")
    source = original(photo_of(2), folder)
    half(source).save(folder / "small.jpg")
    source.crop((30, 20, 330, 220)).save(folder / "crop.jpg", quality=90)
    ImageDraw.Draw(source).ellipse((100, 100, 112, 112), "white", "black", 3)
    source.save(folder / "marked.jpg", quality=90)
    return folder


@pytest.fixture
def client(client_of, local, folder):
    local.index(folder, model=False)
    return client_of(local)


def result_of(client, **request):
    job = client.post("/api/v1/duplicates", json=request).json["id"]
    while not client.get(f"/api/v1/jobs/{job}?wait=2").json["finished"]:
        pass
    return f"/api/v1/duplicates/{job}"


def test_a_result_is_read_in_parts_with_totals_for_the_whole(client, folder):
    address = result_of(client, versions=True)
    page = client.get(f"{address}?limit=1").json
    totals = [page[name] for name in ("total", "spare_groups", "version_groups", "spare_files")]
    assert totals == [3, 2, 1, TWINS + 1]
    sizes = [(folder / name).stat().st_size for name in ("many/a.jpg", "small.jpg")]
    assert page["frees"] == TWINS * sizes[0] + sizes[1]
    [group] = page["groups"]
    assert (group["count"], len(group["files"]), len(group["spare"])) == (TWINS + 1, 100, 99)
    [rest] = client.get(address, query_string={"group": group["keep"], "offset": 100}).json[
        "groups"
    ]
    assert len({*group["spare"], *rest["spare"]}) == TWINS
    [versions] = client.get(f"{address}?section=versions").json["groups"]
    assert (versions["spare"], "keep" in versions) == ([], False)
    assert client.get(address.replace("duplicates", "groups")).status_code == 404
    os.remove(folder / "original.jpg")
    assert client.get(address).json["spare_files"] == TWINS
    refusal = client.post("/api/v1/duplicates", json={"protect": [str(folder / "nowhere")]})
    assert refusal.status_code == 422


def test_a_review_changes_the_page_and_the_table_and_dismissals_are_undone(client, folder):
    address, chosen = result_of(client), str(folder / "many/twin 7.jpg")
    choices = {"keep": [chosen], "leave_out": [str(folder / "small.jpg")]}
    assert [g["keep"] for g in client.post(f"{address}/review", json=choices).json["groups"]] == [
        chosen
    ]
    table = client.post(f"{address}/csv", json=choices).data.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(table)))
    assert ([r["path"] for r in rows if r["keep"] == "yes"], len(rows)) == ([chosen], TWINS + 1)

    ids = [file["id"] for file in client.get(address).json["groups"][1]["files"]]
    key = client.post("/api/v1/dismissals", json={"ids": ids}).json["key"]
    assert client.get(address).json["total"] == 1
    assert [each["key"] for each in client.get("/api/v1/dismissals").json["dismissals"]] == [key]
    assert client.delete(f"/api/v1/dismissals/{key}").status_code == 200
    assert client.get(address).json["total"] == 2


def test_the_table_of_a_section_has_its_own_files_and_those_also_kept(client, folder):
    address = result_of(client, versions=True)

    def rows(**choices):
        table = client.post(f"{address}/csv", json=choices).data.decode("utf-8-sig")
        return [
            (os.path.basename(r["path"]), r["keep"]) for r in csv.DictReader(table.splitlines())
        ]

    assert {keep for _, keep in rows(section="versions")} == {"yes"}
    chosen = rows(section="undecided", keep=[str(folder / "small.jpg")])
    assert chosen == [("small.jpg", "yes"), ("original.jpg", "yes")]


def test_the_mask_of_differences_shows_the_edit_and_nothing_else(client, folder):
    files = client.get("/api/v1/pictures").json["files"]
    ids = {os.path.basename(file["path"]): file["id"] for file in files}

    def marked(name):
        reply = client.get(f"/api/v1/differences?a={ids['original.jpg']}&b={ids[name]}")
        return np.asarray(Image.open(io.BytesIO(reply.data)))[..., 3] > 128

    assert not marked("small.jpg").any()
    rows, columns = np.nonzero(marked("marked.jpg"))
    assert 96 <= min(*rows, *columns) <= max(*rows, *columns) <= 116
    cut_off = marked("crop.jpg")
    assert (cut_off[:18].all(), cut_off[24:216, 34:326].any()) == (True, False)


def test_every_file_of_a_large_group_is_checked_on_disk_for_each_page(client, folder):
    address = result_of(client, folders=[str(folder / "many")]) + "?limit=1"
    [before] = client.get(address).json["groups"]
    beyond_the_page = sorted(
        {str(path) for path in (folder / "many").iterdir()} - {*before["paths"]}
    )
    os.remove(before["keep"])
    os.utime(beyond_the_page[0])
    with open(beyond_the_page[1], "r+b") as file:
        file.write(b"\0")
    [after] = client.get(address).json["groups"]
    assert (after["keep"], after["count"]) == (before["spare"][0], TWINS - 1)
    assert [file["path"] for file in after["files"]] == after["paths"]
