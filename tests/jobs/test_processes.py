import json
import subprocess
import sys

from edgel import Library
from edgel.runners import child
from edgel.runners.local import LocalRunner
from tests.parts.files import write_album
from tests.pictures import write_scenes


def test_one_process_gets_fewer_batches_than_many(tmp_path):
    folder, batches = write_scenes(tmp_path / "pictures", 96)[0].parent, []
    for processes in (1, 8):
        library = Library(tmp_path / f"store-{processes}", runner=LocalRunner(processes))
        job = library.wait(library.start_index(folder, model=False).id)
        assert job.counts.added == 96
        batches.append(job.batches)
    assert batches == [4, 6]


def test_one_process_serves_every_pass_and_ends_with_the_last(
    child_processes, store, tmp_path, monkeypatch
):
    started, process_for = [], child.process_for

    def noted(kind):
        started.append(process_for(kind))
        return started[-1]

    monkeypatch.setattr(child, "process_for", noted)
    write_album(tmp_path / "scans/album.pdf", [1, 2])
    library = Library(store, runner=LocalRunner(processes=1))
    library.index(tmp_path / "scans")
    done = {job.kind for job in library.jobs() if job.state == "done"}
    assert done == {"index", "parts", "describe", "text"}
    [process] = started
    assert process.returncode is not None


def test_a_process_loads_its_decoders_before_its_first_batch(store, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "edgel.runners.child", "index"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    imports = tmp_path / "imports.txt"
    with imports.open("w") as log, subprocess.Popen(command, stderr=log, **pipes) as process:
        print(json.dumps(str(store)), file=process.stdin, flush=True)
        assert process.stdout.readline() == "ready\n"
    assert "PIL.Image" in imports.read_text()
