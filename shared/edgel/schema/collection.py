"""Requests about a whole library, and their results."""

from typing import Literal

from pydantic import PositiveInt

from edgel.schema.answer import File
from edgel.schema.query import Filters, MethodName
from edgel.schema.record import Record


class DuplicatesRequest(Filters):
    """Find identical files and edited copies among the files that pass the filters."""


class DuplicateGroup(Record):
    kind: Literal["identical", "copy"]
    paths: list[str]
    keep: str
    """The path of the file that is best kept."""
    files: list[File]
    """The best comes first, as in `paths`."""


class Duplicates(Record):
    groups: list[DuplicateGroup]
    notes: list[str] = []

    def spare(self) -> dict[str, int]:
        """The size of each file that some group has a better one for, by path."""
        return {
            f.path: f.size for group in self.groups for f in group.files if f.path != group.keep
        }


class GroupsRequest(Filters):
    """Partition the files that pass the filters into classes."""

    method: MethodName = "look"
    count: PositiveInt | None = None
    """How many classes; by default, as many as the pictures suggest."""


class Group(Record):
    paths: list[str]
    """The most typical picture comes first."""
    files: list[File]
    """The same files. In a library of over 100,000, only the first ones of each group."""


class Groups(Record):
    method: MethodName
    groups: list[Group]
    notes: list[str] = []
