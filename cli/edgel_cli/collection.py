"""The commands about a collection as a whole."""

from typing import Annotated

from typer import Argument, Option

from edgel.text import counted
from edgel_cli import options as shared
from edgel_cli.output import STDOUT, check_report_paths, say, show_table, write_report
from edgel_cli.progress import working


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

    check_report_paths(html, csv, as_json=as_json)
    library = shared.open_library(store, redis)
    with working("Comparing pictures"):
        found = library.duplicates(folders=folders)
    for number, group in enumerate([] if STDOUT in (html, csv) else found.groups, 1):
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

    check_report_paths(html, csv, as_json=as_json)
    library = shared.open_library(store, redis)
    with working("Grouping pictures"):
        found = library.groups(method=method, count=count, folders=folders)
    for number, group in enumerate([] if STDOUT in (html, csv) else found.groups, 1):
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
