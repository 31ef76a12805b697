"""A page of the library's files."""

from edgel.schema.answer import File
from edgel.schema.record import Record


class Subfolder(Record):
    path: str
    images: int


class Page(Record):
    folder: str | None
    total: int
    """How many pictures lie in the folder and under it."""
    folders: list[Subfolder]
    files: list[File]
    """The asked-for part of those pictures, by folder and then by name."""
