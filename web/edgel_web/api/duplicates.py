"""Duplicates: the search, its review, and dismissals."""

from typing import Literal

from flask import Response
from pydantic import Field

from edgel.errors import NotFound
from edgel.reports.tables import duplicates_csv
from edgel.schema.collection import (
    Dismissal,
    DuplicateGroup,
    Duplicates,
    DuplicatesRequest,
    Review,
    VersionGroup,
)
from edgel.schema.job import Job
from edgel.schema.query import PictureId
from edgel.schema.record import Record
from edgel_web.api.forms import Paging
from edgel_web.api.jobs import require_room_for_a_job
from edgel_web.routes import Routes, download
from edgel_web.site import site

routes = Routes("Duplicates")

AnyGroup = DuplicateGroup | VersionGroup

_FIRST_FILES = Paging(limit=100)
# What the arrays behind one mask of differences take.
_MASK_BYTES = 120_000_000


class Section(Record):
    section: Literal["spare", "undecided", "versions"] | None = None
    """Only the groups with spare files, the copies of which none is spare, or the versions."""


class ReviewedSection(Section, Review):
    """The groups of a table, with the user's choices."""


class Part(Paging, Section):
    group: str | None = None
    """Only the group whose first path this is. `offset` and `limit` then count its files."""


class ReviewedPart(Part, Review):
    """A part of a result, with the user's choices."""


class DuplicatesPage(Duplicates):
    total: int
    """How many groups the asked-for section has."""
    spare_groups: int
    undecided_groups: int
    version_groups: int
    spare_files: int
    frees: int
    """The bytes that removing all spare files frees."""


class TwoPictures(Record):
    a: PictureId
    """The picture in whose frame the mask lies."""
    b: PictureId


class Changes(Record):
    changes: list[str]
    """Such as `mirrored`, `cropped`, `brighter` or `recolored`."""


class NotDuplicates(Record):
    ids: tuple[PictureId, ...] = Field(min_length=1, max_length=1000)
    """Pictures that are not duplicates of each other. All their identical files are kept."""


class DismissalsPage(Record):
    total: int
    dismissals: list[Dismissal]
    """The newest comes first."""


@routes.post("/duplicates", starts_job=True)
def find_duplicates(asked: DuplicatesRequest) -> Job:
    """Begin to look for identical files and copies, and perhaps for versions."""
    require_room_for_a_job()
    return site().library.start_duplicates(**dict(asked))


@routes.get("/duplicates/<int:job>")
def duplicates(job: int, part: Part) -> DuplicatesPage:
    """Get the duplicates that a finished job found.

    Files that have changed or gone since are left out. Each group lists its first 100 files.
    """
    return _page_of(job, Review(), part)


@routes.post("/duplicates/<int:job>/review")
def review(job: int, asked: ReviewedPart) -> DuplicatesPage:
    """Get the duplicates with other files kept, or some left out. Nothing is stored."""
    return _page_of(job, asked, asked)


@routes.get("/duplicates/<int:job>/csv", gives="text/csv")
def table(job: int) -> Response:
    """Get all the duplicates as a table that is safe in a spreadsheet."""
    return _table_of(job, ReviewedSection())


@routes.post("/duplicates/<int:job>/csv", gives="text/csv")
def reviewed_table(job: int, choices: ReviewedSection) -> Response:
    """Get that table, or one section of it, with other files kept or some left out."""
    return _table_of(job, choices)


@routes.get("/differences", gives="image/png")
def differences(asked: TwoPictures) -> Response:
    """Get a mask to lay over one picture: transparent, but for where another differs from it.

    Its longer side has at most 1,600 pixels.
    """
    library = site().library
    file_bytes = sum(library.files(id)[0].size for id in (asked.a, asked.b))
    with site().queries.turn(_MASK_BYTES + file_bytes):
        return Response(library.differences(asked.a, asked.b), mimetype="image/png")


@routes.get("/changes")
def changes(asked: TwoPictures) -> Changes:
    """Say how picture `b` differs from picture `a` as a whole."""
    return Changes(changes=site().library.changes(asked.a, asked.b))


@routes.post("/dismissals")
def dismiss(asked: NotDuplicates) -> Dismissal:
    """Remember that some pictures are not duplicates of each other."""
    return site().library.dismiss(asked.ids)


@routes.get("/dismissals")
def dismissals(page: Paging) -> DismissalsPage:
    """List the dismissals."""
    found = site().library.dismissals()
    return DismissalsPage(total=len(found), dismissals=page.of(found))


@routes.delete("/dismissals/<key>")
def undo_dismissal(key: str) -> Dismissal:
    """Undo a dismissal."""
    return site().library.undo_dismissal(key)


def _found(job: int, choices: Review, most_files: int | None = None) -> Duplicates:
    return site().library.found_duplicates(
        job, keep=choices.keep, leave_out=choices.leave_out, most_files=most_files
    )


def _table_of(job: int, choices: ReviewedSection) -> Response:
    found = _found(job, choices)
    found = found.replace(groups=_groups_in(found, choices.section))
    return download("edgel-duplicates.csv", "text/csv", duplicates_csv(found))


def _groups_in(found: Duplicates, section: str | None) -> list[AnyGroup]:
    def section_of(group: AnyGroup) -> str:
        return "versions" if group.kind == "version" else "spare" if group.spare else "undecided"

    return [group for group in found.groups if section in (None, section_of(group))]


def _page_of(job: int, choices: Review, part: Part) -> DuplicatesPage:
    files = _FIRST_FILES if part.group is None else part
    found = _found(job, choices, files.offset + files.limit)
    groups, safe = _groups_in(found, part.section), [g for g in found.groups if g.kind != "version"]
    if part.group is None:
        shown = [_with_files(group, _FIRST_FILES) for group in part.of(groups)]
    elif not (shown := [_with_files(g, part) for g in groups if g.paths[0] == part.group][:1]):
        raise NotFound(f"No group begins with {part.group} any more.")
    return DuplicatesPage(
        **dict(found) | {"groups": shown},
        total=len(groups),
        spare_groups=len(_groups_in(found, "spare")),
        undecided_groups=len(_groups_in(found, "undecided")),
        version_groups=len(_groups_in(found, "versions")),
        spare_files=sum(len(group.spare) for group in safe),
        frees=sum(group.frees for group in safe),
    )


def _with_files(group: AnyGroup, page: Paging) -> AnyGroup:
    paths, files = page.of(group.paths), page.of(group.files)
    if group.kind == "version":
        return group.replace(paths=paths, files=files)
    spare = [path for path in paths if path != group.keep]
    return group.replace(paths=paths, files=files, spare=spare, also_kept=page.of(group.also_kept))
