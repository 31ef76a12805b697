"""Failed and incomplete files over HTTP, and the step that confirms an emptied folder."""

from tests.pictures import write_scenes


def test_failed_and_incomplete_files_come_in_pages(client_of, local, tmp_path):
    [whole] = write_scenes(folder := tmp_path / "pictures", 1)
    layered = [folder / f"{number}.psd" for number in range(5)]
    for path in (*layered, folder / "0.jpg"):
        path.touch()
    (folder / "cut.jpg").write_bytes(whole.read_bytes()[:4000])
    local.index(folder, model=False)
    client = client_of(local)

    most_common, _ = client.get("/api/v1/status?most_failed=0").json["failed_groups"]
    asked = [{"reason": most_common["reason"], "offset": n, "limit": 2} for n in (0, 2, 4)]
    pages = [client.get("/api/v1/files/failed", query_string=each).json for each in asked]
    assert [file["path"] for page in pages for file in page["files"]] == list(map(str, layered))
    assert (pages[0]["total"], client.get("/api/v1/files/failed").json["total"]) == (5, 6)
    [cut] = client.get("/api/v1/files/incomplete").json["files"]
    assert cut["path"] == str(folder / "cut.jpg")


def test_only_an_empty_folder_of_the_library_is_confirmed(client_of, local, tmp_path):
    [path] = write_scenes(folder := tmp_path / "pictures", 1)
    local.index(folder, model=False)
    client = client_of(local)

    def confirm(folder):
        return client.post("/api/v1/folders/confirm-empty", json={"path": str(folder)})

    assert (confirm(folder).status_code, confirm(tmp_path).status_code) == (422, 404)
    path.unlink()
    assert local.wait(confirm(folder).json["id"]).counts.removed == 1
