"""The library in groups of like pictures."""

from edgel.errors import NotFound
from edgel.schema.answer import File
from edgel.schema.collection import Group, GroupsRequest
from edgel.schema.job import Job
from edgel.schema.query import MethodName
from edgel.schema.record import Record
from edgel_web.api.forms import Paging
from edgel_web.api.jobs import require_room_for_a_job
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Groups")

_COVER = Paging(limit=5)


class GroupPage(Record):
    number: int
    """The group's place in the list, from 0."""
    images: int
    """How many files it has."""
    total: int
    """How many of them can be paged through: in a library of over 100,000, the most typical."""
    files: list[File]
    """Some of them. The most typical comes first."""


class GroupsPage(Record):
    method: MethodName
    total: int
    """How many groups there are."""
    notes: list[str]
    groups: list[GroupPage]


@routes.post("/groups", starts_job=True)
def find_groups(asked: GroupsRequest) -> Job:
    """Begin to sort the library into groups of like pictures."""
    require_room_for_a_job()
    return site().library.start_groups(**dict(asked))


@routes.get("/groups/<int:job>")
def groups(job: int, page: Paging) -> GroupsPage:
    """Get the groups that a finished job found, each with its first few files."""
    found = site().library.found_groups(job)
    numbered = enumerate(page.of(found.groups), page.offset)
    covers = [_page_of(group, number, _COVER) for number, group in numbered]
    total = len(found.groups)
    return GroupsPage(method=found.method, total=total, notes=found.notes, groups=covers)


@routes.get("/groups/<int:job>/<int:number>")
def group(job: int, number: int, page: Paging) -> GroupPage:
    """Get the files of one group."""
    found = site().library.found_groups(job).groups
    if number >= len(found):
        raise NotFound(f"There is no group {number}: there are {len(found)}, counted from 0.")
    return _page_of(found[number], number, page)


def _page_of(group: Group, number: int, page: Paging) -> GroupPage:
    images, total = len(group.paths), len(group.files)
    return GroupPage(number=number, images=images, total=total, files=page.of(group.files))
