"""Files that gave no picture, or only a part of one."""

from edgel.schema.record import Record


class Failure(Record):
    path: str
    reason: str


class FailureGroup(Record):
    reason: str
    """A number in which the files differ, such as their size, is shown as an ellipsis."""
    count: int


class Failures(Record):
    total: int
    files: list[Failure]
    """The asked-for part of them, in the order of their paths."""
