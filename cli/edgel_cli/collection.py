"""The commands about a collection as a whole."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from edgel.text import counted
from edgel_cli import options as shared
from edgel_cli.methods import method_option
from edgel_cli.output import check_report_paths, say, show_table, write_report
from edgel_cli.progress import job_progress, working

if TYPE_CHECKING:
    from edgel.search.evaluate import Evaluation, Figures


def duplicates(
    folders: shared.In = None,
    html: shared.Html = None,
    csv: shared.Csv = None,
    as_json: shared.Json = False,
    store: shared.Store = None,
    redis: shared.Redis = None,
) -> None:
    """List identical files and edited copies, with the best one to keep. Nothing is deleted."""
    from edgel.reports.sheets import duplicates_html
    from edgel.reports.tables import duplicates_csv

    check_report_paths(html, csv)
    library = shared.open_library(store, redis)
    with working("Comparing pictures"):
        found = library.duplicates(folders=folders)
    for number, group in enumerate(found.groups, 1):
        if as_json:
            print(group.to_json())
            continue
        rows = [
            ("keep" if file.path == group.keep else "", f"{file.width}x{file.height}", file.path)
            for file in group.files
        ]
        title = f"{number}. {'Identical files' if group.kind == 'identical' else 'Edited copies'}"
        show_table(["", "Pixels", "Path"], rows, title, piped_label=f"{number} {group.kind}")
    say(*found.notes, f"Found {counted(len(found.groups), 'group')} of duplicates.")
    if html:
        write_report(html, duplicates_html(found, library.thumbnail))
    if csv:
        write_report(csv, duplicates_csv(found))


def dismiss(
    images: Annotated[list[str], Argument(metavar="IMAGE", help="Library files, or their ids.")],
    store: shared.Store = None,
    redis: shared.UnusedRedis = None,
) -> None:
    """Mark pictures as not duplicates of each other, wherever they move."""
    shared.open_library(store).dismiss(images)
    say("They will no longer be listed together.")


def groups(
    method: shared.MethodOption = "look",
    count: Annotated[int | None, Option(help="How many; by default Edgel chooses.")] = None,
    folders: shared.In = None,
    html: shared.Html = None,
    csv: shared.Csv = None,
    as_json: shared.Json = False,
    store: shared.Store = None,
    redis: shared.Redis = None,
) -> None:
    """Partition the library into classes of similar pictures."""
    from edgel.reports.sheets import groups_html
    from edgel.reports.tables import groups_csv

    check_report_paths(html, csv)
    library = shared.open_library(store, redis)
    with working("Grouping pictures"):
        found = library.groups(method=method, count=count, folders=folders)
    for number, group in enumerate(found.groups, 1):
        if as_json:
            print(group.to_json())
            continue
        title = f"{number}. {counted(len(group.paths), 'picture')}"
        show_table(["Path"], [[path] for path in group.paths], title, piped_label=str(number))
    say(*found.notes, f"Made {counted(len(found.groups), 'group')} by {found.method}.")
    if html:
        write_report(html, groups_html(found, library.thumbnail))
    if csv:
        write_report(csv, groups_csv(found))


def evaluate(
    folder: Annotated[Path, Argument(readable=False, help="Its subfolders are the classes.")],
    methods: Annotated[list[str] | None, method_option("Only these methods.")] = None,
    top: Annotated[int, Option(min=1, help="The cut for precision and recall.")] = 30,
    no_model: shared.NoModel = False,
    html: shared.Html = None,
    as_json: shared.Json = False,
    store: shared.Store = None,
    redis: shared.Redis = None,
) -> None:
    """Measure which method suits your own pictures."""
    from edgel.paths import absolute, is_within
    from edgel.reports.evaluation import evaluation_html
    from edgel.search.evaluate import evaluate

    check_report_paths(html)
    library = shared.open_library(store, redis)
    with ExitStack() as stack:
        # A trial adds nothing to the library, but workers can only use their own store.
        if not redis and not is_within(absolute(folder), library.store.state().roots):
            library = shared.open_library(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        if not is_within(absolute(folder), library.store.state().roots):
            with job_progress() as progress:
                library.index(folder, model=not no_model, progress=progress)
        with working("Searching") as searched:
            evaluation = evaluate(library, folder, methods, top, searched)
    if as_json:
        print(evaluation.to_json())
    else:
        _show_evaluation(evaluation)
    say(*evaluation.notes)
    if html:
        write_report(html, evaluation_html(evaluation))


def _show_evaluation(evaluation: "Evaluation") -> None:
    def cells(figures: "Figures") -> list[str]:
        values = figures.precision, figures.recall, figures.mean_average_precision
        return [f"{value:.3f}" for value in values]

    methods, measures = evaluation.methods, [f"Precision@{evaluation.top}", "Recall", "mAP"]
    by_class = [
        [label, each.method, *cells(each.classes[label])]
        for label in sorted({label for each in methods for label in each.classes})
        for each in methods
    ]
    show_table(["Class", "Method", *measures], by_class)
    show_table(
        ["Class", "Method", *measures], [["all", m.method, *cells(m.overall)] for m in methods]
    )
