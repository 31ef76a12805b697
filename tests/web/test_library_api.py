import io
import os
from urllib.parse import quote

import pytest
from PIL import Image

from edgel.jobs.requests import request_result
from tests.images.tagged import png_text
from tests.images.twins import ORIGINAL, stored_as
from tests.jobs.stepping import without_runner
from tests.metadata import xmp
from tests.pictures import encoded, write_scenes
from tests.web.served import ODD_FOLDER, ODD_NAME, PICTURES, id_of


def ended(client, accepted):
    """Polls the place that a 202 names."""
    assert accepted.status_code == 202, accepted.json
    while True:
        work = client.get(accepted.location, query_string={"wait": 1}).json
        if work["state"] not in ("planning", "running"):
            return work


def test_browsing_pages_through_every_picture_once(client):
    pages = [client.get(f"/api/v1/pictures?offset={n}&limit=5").json for n in range(0, 25, 5)]
    paths = [file["path"] for page in pages for file in page["files"]]
    assert len(paths) == len(set(paths)) == pages[0]["total"] == PICTURES


def test_a_folder_with_an_odd_name_is_browsed(client, collection):
    page = client.get(f"/api/v1/pictures?folder={quote(bytes(collection / ODD_FOLDER))}").json
    assert [file["path"] for file in page["files"]] == [str(collection / ODD_FOLDER / ODD_NAME)]


def test_identical_files_share_an_id_and_a_lasting_thumbnail(client, collection):
    picture = f"/api/v1/pictures/{id_of(collection / 'home/twin.jpg')}"
    assert len(client.get(picture).json["files"]) == 2
    thumbnail = client.get(f"{picture}/thumbnail")
    assert Image.open(io.BytesIO(thumbnail.data)).size == (256, 192)
    assert thumbnail.cache_control.immutable
    assert thumbnail.cache_control.private


@pytest.mark.parametrize(
    ("name", "mimetype"),
    [
        ("home/scan.tiff", "image/tiff"),
        ("home/page.html.gif", "image/png"),
        (f"{ODD_FOLDER}/{ODD_NAME}", "image/jpeg"),
    ],
    ids=["tiff", "misnamed", "odd"],
)
def test_an_original_is_typed_by_its_content(client, collection, name, mimetype):
    with client.get(f"/api/v1/pictures/{id_of(collection / name)}/original") as response:
        assert (response.mimetype, response.data) == (mimetype, (collection / name).read_bytes())
        assert response.headers["Content-Disposition"].isascii()
        assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_the_large_view_gets_the_file_itself_only_if_browsers_turn_it_right(
    client_of, local, tmp_path
):
    stored, exif = stored_as(ORIGINAL, 6)
    packet = xmp('xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"')
    png = encoded(stored, "PNG", exif=exif)
    start, pixels = png.index(b"eXIf") - 4, png.index(b"IDAT") - 4
    as_they_are = {"plain.png": encoded(ORIGINAL, "PNG"), "exif.jpg": encoded(stored, exif=exif)}
    turned = {
        "late.png": png[:start] + png[pixels:-12] + png[start:pixels] + png[-12:],
        "xmp.png": encoded(stored, "PNG", pnginfo=png_text({"XML:com.adobe.xmp": packet})),
        "xmp.jpg": encoded(stored, xmp=packet.encode()),
        "webp.jpg": encoded(stored, "WEBP", exif=exif),
    }
    (folder := tmp_path / "pictures").mkdir()
    for name, data in (as_they_are | turned).items():
        (folder / name).write_bytes(data)
    local.index(folder, model=False)
    for name, data in (as_they_are | turned).items():
        address = f"/api/v1/pictures/{id_of(folder / name)}/preview?or_original=true"
        with client_of(local).get(address) as response:
            assert (response.data == data) == (name in as_they_are), name
            assert name in as_they_are or Image.open(io.BytesIO(response.data)).size == (192, 128)


def test_an_original_that_is_gone_or_changed_is_not_served(client_of, local, tmp_path):
    gone, changed = write_scenes(tmp_path / "pictures", 2)
    ids = id_of(gone), id_of(changed)
    local.index(gone.parent, model=False)
    gone.unlink()
    before = changed.stat()
    changed.write_bytes(changed.read_bytes()[:-10].ljust(before.st_size))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    for picture in ids:
        assert client_of(local).get(f"/api/v1/pictures/{picture}/original").status_code == 404
        assert client_of(local).get(f"/api/v1/pictures/{picture}/thumbnail").status_code == 200


def test_a_folder_is_added_rescanned_and_forgotten(client_of, local, tmp_path):
    folder = tmp_path / "home" / ODD_FOLDER
    first, *_ = write_scenes(folder, 3)
    client, named = client_of(local), {"path": str(folder)}
    added = ended(client, client.post("/api/v1/folders", json=named | {"exclude": ["*2.jpg"]}))
    assert added["counts"]["added"] == 2
    again = ended(client, client.post("/api/v1/folders", json=named))
    assert (again["counts"]["added"], again["counts"]["unchanged"]) == (0, 2)
    first.unlink()
    assert ended(client, client.post("/api/v1/folders/rescan"))["counts"]["removed"] == 1
    assert client.get("/api/v1/status").json["without_model"] == 1
    assert ended(client, client.post("/api/v1/folders/forget", json=named))["state"] == "done"
    assert client.get("/api/v1/status").json["folders"] == []
    assert client.post("/api/v1/folders/forget", json=named).status_code == 404
    assert len(os.listdir(folder)) == 2


def test_a_job_is_cancelled(client_of, local, tmp_path):
    write_scenes(tmp_path / "home", 2)
    client = client_of(without_runner(local))
    job = client.post("/api/v1/folders", json={"path": str(tmp_path / "home")}).json["id"]
    assert client.post(f"/api/v1/jobs/{job}/cancel").json["state"] == "cancelled"
    assert client.post("/api/v1/jobs/999/cancel").status_code == 404


def test_groups_hold_every_picture_once(client):
    job = ended(client, client.post("/api/v1/groups", json={"count": 3}))["id"]
    covers = client.get(f"/api/v1/groups/{job}").json["groups"]
    groups = [client.get(f"/api/v1/groups/{job}/{cover['number']}").json for cover in covers]
    assert len(groups) == 3
    assert len({file["path"] for group in groups for file in group["files"]}) == PICTURES
    assert client.get(f"/api/v1/groups/{job}/3").status_code == 404


def test_a_stopped_job_says_so_and_is_resumed(client, filled):
    job = request_result(filled.store, "groups", {"count": 2})
    assert client.post(f"/api/v1/jobs/{job.id}/cancel").json["state"] == "cancelled"
    assert client.get(f"/api/v1/jobs/{job.id}").json["state"] == "cancelled"
    assert client.get(f"/api/v1/groups/{job.id}").status_code == 404
    again = ended(client, client.post(f"/api/v1/jobs/{job.id}/resume"))
    assert client.get(f"/api/v1/groups/{again['id']}").json["total"] == 2


def test_a_task_without_workers_is_refused(client_of, filled, cluster):
    assert client_of(cluster.library).post("/api/v1/groups").json["error"] == "unavailable"


def test_metrics_count_requests_and_pictures(client):
    client.get("/healthz")
    client.get("/no/such/page")
    lines = client.get("/metrics").text.splitlines()
    assert f"edgel_images {PICTURES}.0" in lines
    assert "edgel_failed_files 1.0" in lines
    assert 'edgel_request_seconds_count{endpoint="health.healthz",status="200"} 1.0' in lines
    assert 'edgel_request_seconds_count{endpoint="none",status="404"} 1.0' in lines


def test_a_link_that_was_allowed_once_keeps_its_pictures(client_of, local, tmp_path):
    [linked], root = write_scenes(tmp_path / "nas", 1), tmp_path / "root"
    root.mkdir()
    (root / "nas").symlink_to(linked.parent)
    for allowed in ([root, linked.parent], [root]):
        job = client_of(local, allowed=allowed).post("/api/v1/folders", json={"path": str(root)})
        local.wait(job.json["id"])
        assert local.status().images == 1
