"""Damage is named or does no harm, and a repair loses nothing that is left."""

import errno
import os
import random
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from edgel import Library
from edgel.errors import StoreError
from edgel.jobs.requests import request_forget
from edgel.jobs.steps import due_steps, run_step
from edgel.store.disk import DiskFull
from edgel.store.log.state import Commit
from edgel.store.maintenance.purge import purge
from edgel.store.tables.rows import write_vectors
from tests.jobs.stepping import run_to_the_end, without_runner
from tests.pictures import encoded, scene, write_scenes
from tests.processes import edgel, edgel_json
from tests.stores import Killed, begun, catalogue, flip_a_bit, killed_at_write


def answers(library):
    """Each kind of question, which gives its answer or the message that came instead."""
    questions = {
        "files": lambda: [(file.path, file.id) for file in library.list_files()],
        "folders": lambda: library.status().folders,
        "ranking": lambda: library.search(next(library.list_files()), method="classic").results,
        "thumbnails": lambda: [library.thumbnail(file.id) for file in library.list_files()],
        "dismissed": lambda: library.store.state().dismissed,
    }
    for name, ask in questions.items():
        try:
            questions[name] = ask()
        except StoreError as error:
            questions[name] = error
    return questions


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "flipped": lambda path: flip_a_bit(path, random.Random(path.suffix + path.stem[-1])),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_any_one_file_is_named_or_harmless(restore, damage):
    store = restore()
    right = answers(Library(store))
    assert len(right["files"]) == len(right["ranking"]) == 7
    victims = [path for path in sorted(store.rglob("*")) if path.is_file() and path.stat().st_size]
    assert {"log", "mirror", "checkpoints", "files", "uploads"} < {
        path.relative_to(store).parts[0] for path in victims
    }
    newest_mirror = max(store.glob("mirror/*/*"))
    for victim in victims:
        data = victim.read_bytes()
        DAMAGE[damage](victim)
        library = Library(store)
        for question, answer in answers(library).items():
            assert answer == right[question] or str(victim) in str(answer), (victim, question)
        needless = victim == newest_mirror or victim.parent.name == "checkpoints"
        if not ((damage == "deleted" and needless) or victim.name == "edgel-store.json"):
            assert [str(victim) in problem for problem in library.verify().problems] == [True]
        victim.write_bytes(data)


@pytest.mark.parametrize(
    "pattern", ["edgel-store.json", "log/*/*", "mirror/*/*1.json", "checkpoints/*"]
)
def test_a_repair_of_any_record_loses_nothing(restore, pattern):
    right = answers(Library(store := restore()))
    for number, victim in enumerate(sorted(store.glob(pattern))):
        DAMAGE["deleted" if number % 2 else "emptied"](victim)
        report = Library(store).verify(repair=True)
        assert (report.ok, len(report.repaired), report.lost) == (True, 1, [])
    assert answers(Library(store)) == right


@pytest.mark.parametrize("table", ["files", "pictures", "thumbnails"])
def test_a_damaged_segment_is_recomputed(restore, table):
    right = answers(running := Library(store := restore()))
    victim = max(store.glob(f"{table}/*"), key=lambda path: path.stat().st_size)
    victim.write_bytes(b"")
    assert str(victim) in str(answers(running)["ranking"])
    report = Library(store).verify(repair=True)
    assert (report.ok, len(report.repaired), report.lost) == (True, 1, [])
    assert answers(running) == right


def test_the_number_of_a_lost_newest_commit_is_not_taken_again(restore):
    newest = max((store := restore()).glob("log/*/*"))
    newest.unlink()
    after = Library(store).store.commit(lambda _: Commit())
    assert (after.commit, len(after.dismissed)) == (int(newest.stem) + 1, 2)


def test_a_store_without_any_log_says_so_and_gets_its_pictures_back(restore):
    right = answers(Library(store := restore()))
    for name in ("log", "mirror", "checkpoints"):
        shutil.rmtree(store / name)
    assert "0000000001.json is missing" in str(answers(Library(store))["files"])
    report = Library(store).verify(repair=True)
    assert report.ok
    assert "dismissal" in report.lost[0]
    assert "list of folders was lost" in report.lost[1]
    assert answers(Library(store))["ranking"] == right["ranking"]


def test_no_store_and_a_copy_without_the_log_are_no_backup(restore, tmp_path):
    for repair in ([], ["--repair"]):
        done = edgel("verify", *repair, "--store", tmp_path / "none", check=False)
        assert (done.returncode, "no Edgel store" in done.stdout, done.stderr) == (1, True, "")
    assert not (tmp_path / "none").exists()
    shutil.rmtree((store := restore()) / "log")
    assert edgel("verify", "--store", store, check=False).returncode == 1
    assert edgel_json("verify", "--repair", "--store", store)[0]["ok"]


def test_a_repair_with_the_folder_offline_keeps_the_features_and_says_what_is_missing(restore):
    library = Library(store := restore())
    right, photos = answers(library), store.with_name("photos")
    [entry] = [e for e in library.store.state().segments if e.table == "files" and not e.home]
    flip_a_bit(store / entry.name)
    unplugged = photos.rename(store.with_name("unplugged"))
    try:
        report = library.verify(repair=True)
    finally:
        unplugged.rename(photos)
    assert (report.ok, [str(photos) in problem for problem in report.problems]) == (False, [True])
    assert library.status().needs_rescan == (str(photos),)
    assert report.problems[0] in library.search(photos / "0.jpg", method="color").notes
    assert library.index(photos, model=False).described == 0
    assert (library.verify().ok, answers(library)) == (True, right)


def test_a_repair_that_is_killed_never_leaves_a_store_that_passes_for_sound(restore):
    right = answers(Library(restore()))
    for writes in count():
        for victim in (*(store := restore()).glob("files/*"), max(store.glob("log/*/*"))):
            flip_a_bit(victim)
        # The rescan is a job like any other, whose own kills are tested elsewhere.
        with (
            suppress(Killed),
            killed_at_write(writes) as kills,
            patch.object(Library, "start_rescan", side_effect=Killed),
        ):
            Library(store).verify(repair=True)
        assert not Library(store).verify().ok
        if not kills:
            break
    assert writes > 2
    assert Library(store).verify(repair=True).ok
    assert answers(Library(store)) == right


def test_a_lost_upload_is_named_as_lost(restore):
    (upload := restore() / "uploads/sent.jpg").unlink()
    report = Library(upload.parents[1]).verify(repair=True)
    assert (report.ok, report.repaired, [str(upload) in n for n in report.lost]) == (
        True,
        [],
        [True],
    )


def test_an_unfinished_job_hides_no_lost_upload_but_one_that_it_deletes(restore):
    library = without_runner(Library(restore()))
    kept, deleted, third = ((f"{n}.jpg", encoded(scene(n, (48, 36)))) for n in range(20, 23))
    lost, leaving = (Path(p.path) for p in library.add([kept, deleted], model=False).pictures)
    run_to_the_end(library)
    library.add([third], model=False)
    lost.unlink()
    assert library.verify().problems == [f"The upload {lost} is missing or damaged."]
    assert [str(lost) in note for note in library.verify(repair=True).lost] == [True]
    library.add([kept], model=False)
    run_to_the_end(library)
    assert str(lost) in catalogue(library)

    library.start_delete(leaving)
    leaving.unlink()  # As the job does before it commits.
    lost.unlink()
    assert library.verify().problems == [f"The upload {lost} is missing or damaged."]


def test_a_forget_that_cannot_delete_the_thumbnails_says_so(restore):
    library = Library(store := restore())
    with (
        patch("edgel.store.maintenance.purge.rewrite", side_effect=DiskFull("Full.")),
        patch("time.sleep"),
    ):
        job = request_forget(library.store, str(store.with_name("photos")))
        with suppress(DiskFull):
            while steps := list(due_steps(library.job(job.id), library.store.state())):
                run_step(library.store, steps[0])
        with pytest.raises(StoreError, match=r"still holds their features.*Full"):
            library.wait(job.id)
    assert library.wait(job.id).counts.removed == 6
    assert len(library.store.snapshot().thumbnails) == len(list(store.glob("thumbnails/*"))) == 1


def test_a_large_segment_is_checked_as_it_is_read_and_its_other_rows_are_rescued(restore):
    library = Library(store := restore())
    ids = [file.id for file in library.list_files()]
    wide = {i: np.random.default_rng(n).bytes(100_000) for n, i in enumerate(ids)}
    rows = {i: {"wide@1": np.frombuffer(data, np.uint8)} for i, data in wide.items()}
    [entry] = write_vectors(store, rows)
    library.store.commit(lambda _: Commit(added=(entry,)))
    data = bytearray((store / entry.name).read_bytes())
    data[data.index(wide[ids[0]]) + 50_000] ^= 1
    (store / entry.name).write_bytes(data)

    def read(some):
        pictures = Library(store).store.snapshot().pictures
        return [row.tobytes() for row in pictures.take("wide@1", pictures.rows_of(some))]

    assert read(ids[1:]) == [wide[i] for i in ids[1:]]
    with pytest.raises(StoreError, match=Path(entry.name).name):
        read(ids[:1])
    with pytest.raises(StoreError, match=Path(entry.name).name):
        library.store.snapshot().vector_tables["wide@1"].segments[0]["wide@1"]
    assert library.verify(repair=True).ok
    assert read(ids[1:]) == [wide[i] for i in ids[1:]]


def test_a_damaged_plan_is_named_and_not_followed(restore):
    library = Library(store := restore())
    photos = store.with_name("photos")
    library.forget(photos)
    job = begun(library, photos)
    run_step(library.store, next(due_steps(job, library.store.state())))
    [plan] = store.glob("jobs/*/plan-*")
    flip_a_bit(plan)
    with pytest.raises(StoreError, match=plan.name):
        run_step(library.store, next(due_steps(library.job(job.id), library.store.state())))


def test_a_damaged_cache_is_not_used(restore):
    library = Library(restore())
    segment = library.store.snapshot().pictures.segments[0]
    segment.keep_derived("squares", np.arange(99) ** 2)
    assert segment.derived("squares", np.sum) == 318_549
    [cache] = library.store.path.glob("derived/*")
    flip_a_bit(cache)
    assert str(cache) in library.verify().problems[0]
    assert segment.derived("squares", np.sum) is None


@pytest.mark.parametrize(
    ("call", "code", "cause"),
    [
        ("mmap.mmap", errno.ENODEV, "cannot map files"),
        ("h5py.File", errno.EMFILE, "too many files are open"),
        ("hashlib.file_digest", errno.ESTALE, os.strerror(errno.ESTALE)),
    ],
)
def test_an_error_of_the_operating_system_is_no_damage(restore, call, code, cause):
    segments = Library(store := restore()).store.state().segments
    with patch(call, side_effect=OSError(code, "internals")):
        for ask in (Library(store).browse, lambda: Library(store).verify(repair=True)):
            with pytest.raises(StoreError, match=cause) as raised:
                ask()
            assert "damaged" not in str(raised.value)
    assert Library(store).store.state().segments == segments


def test_a_merge_does_not_hide_damage_under_a_new_checksum(local, store, tmp_path):
    paths = write_scenes(tmp_path / "pictures", 5)
    local.index(paths[0].parent, model=False)
    paths[0].unlink()
    local.index(paths[0].parent, model=False)
    local.store.snapshot()
    for path in store.glob("pictures/*"):  # As a failing disk does it: the file's times stay.
        before = path.stat()
        flip_a_bit(path)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    local.store.commit(lambda _: Commit(purge_due=True))
    with pytest.raises(StoreError, match="damaged"):
        purge(local.store)
    assert not local.verify().ok
