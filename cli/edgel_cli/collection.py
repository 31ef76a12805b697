"""The commands that find duplicates, mark pictures as none, and sort them into groups."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from edgel.errors import BadInput
from edgel.runners.spawning import start_early
from edgel.text import counted, say
from edgel_cli import options as shared
from edgel_cli.output import show_table
from edgel_cli.progress import JobProgress

if TYPE_CHECKING:
    from edgel.schema.collection import DuplicateGroup, Duplicates, VersionGroup

_TITLES = {"identical": "Identical files", "copy": "Copies", "version": "Versions: keep them all"}
_UNDECIDED = "The same picture: compare and choose"


def duplicates(
    location: shared.Location,
    versions: Annotated[
        bool, Option("--versions", help="Also list edits, such as crops. None of them is spare.")
    ] = False,
    protect: Annotated[
        list[Path] | None,
        Option(metavar="FOLDER", help="Nothing under it is spare, and its files are kept first."),
    ] = None,
    *,
    output: shared.Output,
    **filters: shared.Filters,
) -> None:
    """List the files that show the same picture, and say which are spare. Nothing is deleted."""
    if not location.redis:
        start_early("duplicates")
    from edgel.reports import sheets, tables

    library = location.open()
    with JobProgress(says_notes=False) as progress:
        found = library.duplicates(
            versions=versions, protect=protect or (), progress=progress, **filters
        )
    for number, group in enumerate(found.groups, 1):
        output.show(group, partial(_show_duplicates, number, group))
    say(*found.notes, *_summary(found))
    output.write_reports(
        partial(sheets.duplicates_html, found, library.thumbnail),
        partial(tables.duplicates_csv, found),
    )


def dismiss(
    location: shared.StoreLocation,
    images: Annotated[
        list[str] | None, Argument(metavar="IMAGE", help="Library files, or their ids.")
    ] = None,
    list_all: Annotated[bool, Option("--list", help="List the dismissals instead.")] = False,
    undo: Annotated[str | None, Option(metavar="KEY", help="Undo this dismissal instead.")] = None,
    as_json: shared.Json = False,
) -> None:
    """Mark pictures as not duplicates of each other, wherever they move."""
    if bool(images) + list_all + (undo is not None) != 1:
        raise BadInput("Name the pictures to dismiss, or give either --list or --undo KEY.")
    library = location.open()
    if images:
        shown = [library.dismiss(images)]
        message = f"They will no longer be listed together. To undo: --undo {shown[0].key}"
    elif undo is not None:
        shown, message = [library.undo_dismissal(undo)], "They will be listed again."
    else:
        shown = library.dismissals()
        message = f"{counted(len(shown), 'dismissal')}."
    if as_json:
        for dismissal in shown:
            print(dismissal.to_json())
    elif list_all:
        names = ((each.key, [file.path for file in each.files] or each.ids) for each in shown)
        show_table(["Key", "Picture"], [(key, name) for key, some in names for name in some])
    say(message)


def groups(
    location: shared.Location,
    method: Annotated[str, shared.method_option("How to compare pictures.")] = "look",
    count: Annotated[int | None, Option(help="How many; by default Edgel chooses.")] = None,
    *,
    output: shared.Output,
    **filters: shared.Filters,
) -> None:
    """Partition the library into classes of similar pictures."""
    from edgel.reports import sheets, tables

    library = location.open()
    with JobProgress(says_notes=False) as progress:
        found = library.groups(method, count, progress, **filters)
    for number, group in enumerate(found.groups, 1):
        output.show(group, partial(_show_group, number, group.paths))
    say(*found.notes, f"Made {counted(len(found.groups), 'group')} by {found.method}.")
    output.write_reports(
        partial(sheets.groups_html, found, library.thumbnail), partial(tables.groups_csv, found)
    )


def _show_group(number: int, paths: list[str]) -> None:
    title = f"{number}. {counted(len(paths), 'picture')}"
    show_table(["Path"], [[path] for path in paths], title, piped_label=str(number))


def _show_duplicates(number: int, group: "DuplicateGroup | VersionGroup") -> None:
    spare = set(group.spare)
    files = group.files if group.kind == "version" else group.files + group.also_kept
    rows = [
        ("spare" if f.path in spare else "keep", f"{f.width}x{f.height}", f.path, f.reason or "")
        for f in files
    ]
    name = _TITLES[group.kind] if spare or group.kind == "version" else _UNDECIDED
    title, label = f"{number}. {name}", f"{number} {group.kind}"
    show_table(["", "Pixels", "Path", "Reason"], rows, title, piped_label=label)


def _summary(found: "Duplicates") -> list[str]:
    from rich.filesize import decimal

    spare = found.spare()
    where = "" if found.complete else " in the part that could be compared"
    lines = [f"Found {counted(len(found.groups), 'group')} of duplicates{where}."]
    if spare:
        lines.append(
            f"{counted(len(spare), 'spare file')}: {decimal(sum(spare.values()))} to free."
        )
    if undecided := sum(group.kind == "copy" and not group.spare for group in found.groups):
        lines.append(f"No file is sure to be spare in {counted(undecided, 'group')}.")
    if not found.versions:
        lines.append("Crops and other edits are never spare. Add --versions to see them.")
    return lines
