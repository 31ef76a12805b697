"""What a search gives back."""

from edgel.schema.query import MethodName, Strength
from edgel.schema.record import Record


class File(Record):
    """A picture file of the library."""

    id: str
    """The SHA-256 of the file's bytes."""
    path: str
    """The absolute path."""
    size: int
    """The file's size in bytes."""
    width: int
    """The upright picture's width in pixels."""
    height: int
    """The upright picture's height in pixels."""
    date: str
    """When the photo was taken, or else when the file last changed, in ISO 8601."""


class Result(File):
    score: float
    """Higher is better; the picture itself scores 1."""
    strength: Strength
    shares: dict[str, float]
    """Each descriptor's share of the match; they add up to 1."""
    box: tuple[int, int, int, int] | None = None
    """Where the match lies: x, y, width and height in the upright picture's pixels."""


class Answer(Record):
    query: str
    """The query picture's path, name or id; or the words, if there is no picture."""
    method: MethodName
    """The method that really ranked the results."""
    cached: bool = False
    good_match: bool
    """False when nothing in the library is like the query."""
    more: bool
    """Whether another page follows."""
    revision: str = ""
    """Changes with the library's content. Pages join up only while it stays the same."""
    degraded: bool = False
    """Whether a model could not be loaded, so that the same query may do better later."""
    notes: list[str] = []
    """What the user should know about this answer, in plain words."""
    results: list[Result]
