"""Long lists, a page at a time."""

from typing import TypeVar

from pydantic import Field

from edgel.schema.record import Record

Item = TypeVar("Item")


class Paging(Record):
    offset: int = Field(0, ge=0, le=10**12)
    """How many to pass over first."""
    limit: int = Field(200, ge=0, le=1000)
    """How many to return."""

    def of(self, items: list[Item]) -> list[Item]:
        return items[self.offset : self.offset + self.limit]
