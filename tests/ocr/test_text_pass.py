import json
from importlib.resources import files

import pypdfium2
import pytest
from PIL import Image

from edgel.errors import JobFailed, NotFound
from edgel.jobs.steps import due_steps, run_step
from edgel.ocr import networks
from edgel.settings import settings
from tests.jobs.stepping import run_one_step, without_runner
from tests.ocr.pages import page, write_page
from tests.parts.files import prose, text_pdf
from tests.processes import edgel
from tests.stores import all_bytes


def texts(library, path, **options):
    return [line.text for line in library.text(path, **options).lines]


def kinds_of_rescan(library, **options):
    job, kinds = library.wait(library.start_rescan(**options).id), []
    while job.next:
        kinds.append((job := library.job(job.next)).kind)
    return kinds


def write_sky(path):
    """A photo that plainly holds no text."""
    wash = Image.new("RGB", (1, 3), "#69c")
    wash.putpixel((0, 2), (60, 130, 50))
    wash.resize((320, 240), Image.Resampling.BICUBIC).save(path)
    return path


@pytest.fixture
def note(tmp_path):
    return write_page(tmp_path / "pictures/note.jpg", "wifi password", "kettle4729")


def test_it_is_the_last_pass_and_opens_only_what_may_hold_text(library, note):
    sky, seen = write_sky(note.with_name("sky.jpg")), []
    library.index(note.parent, progress=seen.append)
    assert list(dict.fromkeys(job.kind for job in seen)) == ["index", "describe", "text"]
    assert (seen[-1].state, seen[-1].files_done) == ("done", 1)
    assert texts(library, note) == ["wifi password", "kettle4729"]
    assert (library.text(note).state, library.text(sky).state) == ("read", "skipped")
    assert (library.status().without_text, kinds_of_rescan(library)) == (0, [])


def test_no_ocr_is_remembered_and_an_offline_folder_is_filled_in_later(local, note, tmp_path):
    local.index(note.parent, ocr=False)
    local.index(note.parent)
    status = local.status()
    assert (local.text(note).state, status.without_text, status.folders[0].ocr) == ("unread", 1, 0)
    away = note.parent.rename(tmp_path / "away")
    assert kinds_of_rescan(local, ocr=True) == []
    away.rename(note.parent)
    assert kinds_of_rescan(local) == ["text"]
    assert texts(local, note) == ["wifi password", "kettle4729"]


def write_pasted(path, typed, entries="", in_form=False):
    """A page of typed lines, with a picture of two more at the bottom. The second page is plain."""
    path.parent.mkdir(exist_ok=True)
    with pypdfium2.PdfDocument(text_pdf([typed, typed], entries=entries)) as document:
        first, source = document[0], pypdfium2.PdfDocument.new() if in_form else document
        image = pypdfium2.PdfImage.new(source)
        image.set_bitmap(pypdfium2.PdfBitmap.from_pil(page(["wifi password", "kettle4729"])))
        image.set_matrix(pypdfium2.PdfMatrix().scale(210, 120).translate(300, 20))
        if in_form:
            (pasted := source.new_page(595, 842)).insert_obj(image)
            pasted.gen_content()
            image = source.page_as_xobject(0, document).as_pageobject()
        first.insert_obj(image)
        first.gen_content()
        document.save(path)
    return path


@pytest.mark.parametrize(
    ("entries", "in_form", "corner"),
    [("", False, (870, 2065)), ("", True, (870, 2065)), ("/Rotate 90", False, (235, 870))],
)
def test_a_picture_on_a_page_with_a_text_layer_is_read(entries, in_form, corner, local, tmp_path):
    typed = prose(1, 8)
    path = write_pasted(tmp_path / "in/report.pdf", typed, entries, in_form)
    local.index(path.parent, ocr=False)
    layer = texts(local, path, page=2)
    assert texts(local, path, page=1) == layer
    assert [local.text(path, page=n).state for n in (1, 2)] == ["unread", "read"]
    assert (local.status().without_text, kinds_of_rescan(local, ocr=True)) == (1, ["text"])
    assert texts(local, path, page=1) == [*layer, "wifi password", "kettle4729"]
    assert local.text(path, page=1).lines[-1].box[:2] == pytest.approx(corner, abs=15)
    assert (local.status().without_text, kinds_of_rescan(local)) == (0, [])


def test_typed_text_over_a_picture_hides_none_of_it_and_outlasts_a_failure(
    local, tmp_path, monkeypatch
):
    # The last of these lines run through the picture's.
    typed = [f"{' ' * 85}typed over the picture {number}" for number in range(46)]
    path = write_pasted(tmp_path / "in/stamped.pdf", typed)
    with monkeypatch.context() as patched:
        patched.setattr("edgel.indexing.read_text.read_lines", lambda *_: 1 / 0)
        local.index(path.parent)
    layer = [line.strip() for line in typed]
    assert (local.text(path).state, texts(local, path, page=1)) == ("failed", layer)
    kinds_of_rescan(local, retry_failed=True)
    assert texts(local, path, page=1) == [*layer, "wifi password", "kettle4729"]


def up_to_the_batch(library, folder):
    """The first job, once its text pass is planned."""
    first = without_runner(library).start_index(folder)
    while (library.jobs()[0].kind, library.jobs()[0].state) != ("text", "running"):
        run_one_step(library)
    return first


def test_cancelling_the_first_job_stops_the_text_and_resuming_it_goes_on(local, note):
    first = up_to_the_batch(local, note.parent)
    local.cancel(first.id)
    assert (local.jobs()[0].state, local.status().folders[0].paused) == ("cancelled", "text")
    local.wait(local.resume(first.id).id)
    assert texts(local, note) == ["wifi password", "kettle4729"]


def test_a_file_that_changes_before_it_is_read_gives_no_text_to_its_old_content(local, note):
    up_to_the_batch(local, note.parent)
    write_page(note, "another note")
    job = local.wait(local.jobs()[0].id)
    assert (job.postponed, local.text(note).state) == (1, "unread")
    local.index(note.parent)
    assert texts(local, note) == ["another note"]


@pytest.mark.parametrize("read_first", [True, False])
def test_a_forgotten_picture_s_text_is_in_no_file_of_the_store(read_first, local, note):
    up_to_the_batch(local, note.parent)
    step = next(due_steps(local.jobs()[0], local.store.state()))
    if read_first:
        local.wait(step.job)
        assert b"kettle4729" in all_bytes(local.path)
    local.forget(note.parent)
    run_step(local.store, step)
    assert b"kettle4729" not in all_bytes(local.path)
    with pytest.raises(NotFound):
        local.text(note)


def test_a_file_that_crashes_or_hangs_the_reader_costs_only_itself(local, note, faults):
    for ending in ("CRASH", "HANG"):
        note.with_name(f"{ending}.jpg").write_bytes(note.read_bytes() + ending.encode())
    local.index(note.parent, ocr=False)
    environment = faults(decoder=0) | {"EDGEL_MAX_SECONDS_PER_FILE": "3"}
    said = edgel("index", "--ocr", "--store", local.path, env=environment).stderr
    assert "CRASH.jpg cannot be read: it crashes" in said
    assert "HANG.jpg cannot be read: it took over 3 seconds" in said
    assert texts(local, note) == ["wifi password", "kettle4729"]
    assert (local.status().text_failed, local.status().images) == (2, 3)
    assert kinds_of_rescan(local) == []
    assert kinds_of_rescan(local, retry_failed=True) == ["text"]
    assert local.status().text_failed == 0


@pytest.fixture
def use_recognizer(monkeypatch):
    def use(path):
        monkeypatch.setattr(settings(), "ocr_model", path)
        networks.recognizer.cache_clear()

    yield use
    networks.recognizer.cache_clear()


def test_a_named_recognizer_reads_again_and_a_wrong_one_blames_no_file(local, note, use_recognizer):
    local.index(note.parent)
    use_recognizer(note)
    with pytest.raises(JobFailed, match=r"EDGEL_OCR_MODEL: .*note.jpg is not"):
        kinds_of_rescan(local)
    assert local.text(note).state == "read"
    use_recognizer(files("rapidocr") / "models/PP-OCRv6_rec_small.onnx")
    assert (kinds_of_rescan(local), kinds_of_rescan(local)) == (["text"], [])
    assert texts(local, note) == ["wifi password", "kettle4729"]
    use_recognizer(None)
    assert kinds_of_rescan(local) == []


def test_networks_that_fail_to_load_blame_no_file(local, note, monkeypatch):
    networks.detector.cache_clear()
    with monkeypatch.context() as patched:
        patched.setattr(networks, "files", lambda package: note.parent)
        with pytest.raises(JobFailed):
            local.index(note.parent)
    assert (local.text(note).state, kinds_of_rescan(local)) == ("unread", ["text"])
    assert texts(local, note) == ["wifi password", "kettle4729"]


def test_the_command_and_http_give_the_text(local, note):
    from edgel_web.app import create_app

    local.index(note.parent)
    assert edgel("text", note, "--store", local.path).stdout == "wifi password\nkettle4729\n"
    found, client = local.text(note), create_app(local).test_client()
    assert client.get(f"/api/v1/pictures/{found.id}/text").json == json.loads(found.to_json())
    assert client.get(f"/api/v1/pictures/{found.id}/text?page=2").status_code == 404
    x, y, width, height = found.lines[1].box
    assert (x < 34 < 130 < x + width < 170, 70 < y < 86 < 100 < y + height < 116) == (True, True)
