import csv
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
import typer.main

from edgel.schema.query import Options
from edgel.search.methods import METHODS
from edgel.system import WINDOWS
from edgel_cli.main import app
from tests.pictures import scene, write_scenes
from tests.processes import EDGEL, edgel, edgel_json, start

ODD_NAME = "=[bold] 写真.jpg" if WINDOWS else "=\x1b[2J[bold]\n\udceb.jpg"
ODD_NAME_SHOWN = r"=\x1b[2J[bold]\n\xeb.jpg"


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    [first, *_] = write_scenes(folder / "a", 3)
    write_scenes(folder / "b", 3, first_seed=3)
    shutil.copy(first, folder / "a" / ODD_NAME)
    (folder / "broken.jpg").write_text("words")
    return folder


@pytest.fixture(scope="module")
def query(pictures):
    return sorted((pictures / "b").iterdir())[0]


@pytest.fixture(scope="module")
def filled(pictures, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    [counts] = edgel_json("index", pictures, "--store", store)
    assert counts.items() >= {"added": 7, "failed": 1, "moved": 0, "changed": 0}.items()
    return "--store", store


def in_a_terminal(*arguments, env=None):
    controller, terminal = os.openpty()
    wide = {"TERM": "xterm", "COLUMNS": "200"} | (env or {})
    with start(EDGEL, *arguments, env=wide, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(controller, 65536):
                shown += chunk
    os.close(controller)
    return shown.decode()


def test_search_writes_a_line_for_each_query_with_absolute_paths(filled, pictures, query):
    relative = [f"b/{query.name}", f"a/{ODD_NAME}"]
    first, second = edgel_json("search", *relative, "--top", 2, *filled, cwd=pictures)
    assert (first["query"], first["method"], first["cached"]) == (str(query), "look", False)
    assert (first["results"][0]["path"], first["results"][0]["score"]) == (str(query), 1)
    assert str(pictures / "a" / ODD_NAME) in [result["path"] for result in second["results"]]
    assert len({result["id"] for result in second["results"]}) == 1
    [by_id] = edgel_json("search", first["results"][0]["id"], "--top", 2, *filled)
    assert by_id["results"] == first["results"]


def test_a_bad_query_keeps_its_line_and_the_others_are_answered(filled, pictures, query):
    done = edgel("search", pictures / "broken.jpg", query, "--json", *filled, check=False)
    bad, good = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, bad["results"], len(good["results"])) == (1, [], 7)
    assert "broken.jpg" in done.stderr


def test_names_stay_text_in_a_terminal_and_in_a_pipe(filled, query):
    shown = in_a_terminal("search", query, *filled)
    assert "Score" in shown
    assert ODD_NAME_SHOWN in shown
    rows = [line.split("\t") for line in edgel("search", query, *filled).stdout.splitlines()]
    assert (len(rows), rows[0]) == (7, ["1", "1.000", "copy", str(query)])
    assert any(row[-1].endswith(ODD_NAME_SHOWN) for row in rows)


def test_a_closed_pipe_ends_the_command_quietly(filled, query):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start(EDGEL, "search", query, *filled, env={"PYTHONUNBUFFERED": ""}, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_index_shows_a_bar_with_rate_and_time_left(store, tmp_path, faults):
    write_scenes(tmp_path / "pictures", 40)
    command = "index", tmp_path / "pictures", "--store", store, "--no-model"
    shown = in_a_terminal(*command, env=faults(decoder=0.05))
    for words in ("of 40 files", "a second", "left", "40 added", "without the model"):
        assert words in shown


def test_a_missing_model_is_said_and_indexing_goes_on(pictures, query, store, tmp_path):
    nowhere = {"EDGEL_CACHE_DIR": str(tmp_path / "cache"), "EDGEL_MODEL_DIR": str(tmp_path)}
    assert "without the model" in edgel("index", pictures, "--store", store, env=nowhere).stderr
    [answer] = edgel_json("search", query, "--store", store, env=nowhere)
    assert (answer["method"], len(answer["results"])) == ("classic", 7)


def test_status(filled, pictures):
    [status] = edgel_json("status", env={"EDGEL_STORE": str(filled[1])})
    assert status["images"] == 7
    assert [failure["path"] for failure in status["failed"]] == [str(pictures / "broken.jpg")]
    assert status["failed"][0]["reason"] in in_a_terminal("status", *filled)


def test_duplicates_groups_and_their_reports(filled, pictures, query, tmp_path):
    reports = "--html", tmp_path / "report.html", "--csv", tmp_path / "report.csv"
    for command, rows in {
        ("duplicates",): 2,
        ("groups", "--count", 2): 7,
        ("search", query): 7,
    }.items():
        assert len(edgel(*command, *reports, *filled).stdout.splitlines()) == rows
        with (tmp_path / "report.csv").open(encoding="utf-8-sig", newline="") as table:
            assert len(list(csv.DictReader(table))) == rows
        assert (tmp_path / "report.html").read_text("utf-8").count("<img") >= rows
    [group] = edgel_json("duplicates", *filled)
    assert (group["kind"], len(group["paths"])) == ("identical", 2)
    assert len(edgel_json("groups", "--count", 2, "--method", "color", *filled)) == 2


def test_dismiss_and_forget(filled, pictures, tmp_path):
    own = "--store", shutil.copytree(filled[1], tmp_path / "copy")
    edgel("dismiss", *edgel_json("duplicates", *own)[0]["paths"], *own)
    assert edgel_json("duplicates", *own) == []
    [dismissal] = edgel_json("dismiss", "--list", *own)
    edgel("dismiss", "--undo", dismissal["key"], *own)
    assert len(edgel_json("duplicates", *own)) == 1
    assert edgel_json("forget", pictures / "a", *own) == [{"removed": 4}]


def test_evaluate_adds_nothing_to_the_library(pictures, store, tmp_path):
    options = "--method", "color", "--no-model", "--html", tmp_path / "report.html"
    table = edgel("evaluate", pictures, "--store", store, *options).stdout
    assert [line.split("\t")[0] for line in table.splitlines()] == ["a", "b", "all"]
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")
    assert not store.exists()


def test_a_report_never_overwrites_a_picture(filled, query):
    before = query.read_bytes()
    assert edgel("search", "--html", query, query, *filled, check=False).returncode == 1
    assert query.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["index", "nowhere"], 1, "There is no folder"),
        (["index"], 1, "Name a folder"),
        (["search", "nowhere.jpg"], 1, "There is no file"),
        (["search", "~nowhere.jpg"], 1, "There is no file"),
        (["search", "a.jpg", "--triangle-distance", "1e200"], 1, "triangle_distance:"),
        (["search", "a.jpg"], 1, "no pictures yet"),
        (["search", "a.jpg", "--top", "0"], 1, "top:"),
        (["search", "a.jpg", "--region", "1,2"], 2, "four whole numbers"),
        (["search", "a.jpg", "--redis", "localhost"], 1, "need Linux" if WINDOWS else "redis://"),
        (["worker"], 1, "need Linux" if WINDOWS else "needs --redis"),
        (["cancel", "7"], 1, "no job 7"),
    ],
)
def test_bad_input_says_what_to_do(arguments, code, words, tmp_path):
    scene(0).save(tmp_path / "a.jpg")
    done = edgel(*arguments, check=False, cwd=tmp_path, env={"COLUMNS": "200"})
    assert (done.returncode, done.stdout) == (code, "")
    assert words in done.stderr


def test_a_bad_setting_is_named():
    done = edgel("status", check=False, env={"EDGEL_MAX_MEGAPIXELS": "many"})
    assert (done.returncode, "EDGEL_MAX_MEGAPIXELS" in done.stderr) == (1, True)


def test_version_and_completion():
    assert edgel("--version").stdout.startswith("edgel 0.")
    typed = {
        "_EDGEL_COMPLETE": "complete_bash",
        "COMP_WORDS": "edgel search --method s",
        "COMP_CWORD": "3",
    }
    assert edgel(env=typed).stdout.split() == ["sketch"]


def imported_by(*arguments):
    trace = [sys.executable, "-X", "importtime", EDGEL, *arguments]
    lines = subprocess.run(trace, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_a_search_by_words_imports_no_decoder_and_nothing_of_indexing(local, tmp_path):
    write_scenes(tmp_path / "pictures", 1)
    local.index(tmp_path / "pictures", ocr=False)
    imported = imported_by("search", "a beach in Lisbon 2019", "--store", local.path)
    assert "onnxruntime" in imported
    assert not imported & {"PIL", "av", "pypdfium2", "tzfpy", "onnx", "rapidocr", "asyncio"}


def test_a_list_imports_nothing_that_computes_or_writes(filled):
    imported = imported_by("list", *filled)
    assert "h5py" in imported
    assert not imported & {"cv2", "PIL", "loky", "filelock", "jinja2", "rich"}


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "typer" in imported
    assert not imported & {"numpy", "cv2", "h5py", "pydantic", "PIL", "celery", "flask"}


def test_search_offers_every_method_and_option_of_the_core():
    helped = " ".join(edgel("search", "--help").stdout.split())
    assert all(f"-m {name} {METHODS[name].description[:20]}" in helped for name in METHODS)
    offered = {
        parameter.name for parameter in typer.main.get_command(app).commands["search"].params
    }
    assert offered >= set(Options.model_fields)


def test_the_default_store_is_private(pictures, tmp_path):
    edgel("index", pictures, "--no-model", env={"EDGEL_STORE": "", "XDG_DATA_HOME": str(tmp_path)})
    assert (tmp_path / "edgel/store").stat().st_mode & 0o777 == 0o700


def test_a_list_is_written_as_a_table_and_as_json_at_once(filled, tmp_path):
    done = edgel("list", "--json", "--csv", tmp_path / "files.csv", *filled)
    rows = (tmp_path / "files.csv").read_bytes().splitlines()[1:]
    assert len(done.stdout.splitlines()) == len(rows) == 7
    assert "Only one of" in edgel("list", "--json", "--csv", "-", *filled, check=False).stderr


def test_results_and_lists_are_gathered(filled, pictures, query, tmp_path):
    done = edgel("search", query, "--top", "all", "--copy-to", tmp_path / "album", *filled)
    assert (len(done.stdout.splitlines()), len(os.listdir(tmp_path / "album"))) == (7, 6)
    assert "Copied 6 files" in done.stderr
    done = edgel("list", "--distinct", "--link-to", tmp_path / "album", *filled)
    assert (len(done.stdout.splitlines()), "held 6 already" in done.stderr) == (6, True)
    refused = edgel("search", query, "--copy-to", pictures / "album", *filled, check=False)
    assert (refused.returncode, refused.stdout) == (1, "")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [(["b"], "--text b"), (["dog", "on", "a"], "'dog on a'"), (["AC/DC"], "--text AC/DC")],
)
def test_words_that_were_taken_for_something_else_get_a_remedy(filled, pictures, arguments, remedy):
    done = edgel("search", *arguments, *filled, cwd=pictures, check=False)
    assert done.stderr.endswith(f"edgel search {remedy}\n")


def test_what_was_understood_and_matched_leaves_a_pipe_its_four_columns(tmp_path):
    [path] = write_scenes(tmp_path / "pictures", 1)
    os.utime(path, (1_562_000_000,) * 2)
    edgel("index", path.parent, "--no-model")
    done = edgel("search", "july 2019")
    assert done.stdout.split("\t")[3:] == [f"{path}\n"]
    assert 'Understood "july 2019" as the date July 2019.' in done.stderr
    assert "Matched" in in_a_terminal("search", "july 2019")


def test_the_papers_methods_are_evaluated_with_no_model(pictures, tmp_path):
    nowhere = {"EDGEL_CACHE_DIR": str(tmp_path / "cache"), "EDGEL_MODEL_DIR": str(tmp_path)}
    done = edgel("evaluate", pictures, "-m", "aeh", "--top", "1,2", "--query", "b", env=nowhere)
    assert "model" not in done.stderr
    assert [len(line.split("\t")) for line in done.stdout.splitlines()] == [7] * 5
