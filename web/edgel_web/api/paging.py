"""Long lists, a page at a time."""

from typing import TypeVar

from pydantic import Field

from edgel.schema.record import Record

Item = TypeVar("Item")

LARGEST_PAGE = 1000


class Paging(Record):
    offset: int = Field(0, ge=0, le=10**12)
    """How many to pass over first."""
    limit: int = Field(200, ge=0, le=LARGEST_PAGE)
    """How many to return."""

    def of(self, items: list[Item]) -> list[Item]:
        return items[self.offset : self.offset + self.limit]
