"""The library's places, keywords, cameras and months."""

from pydantic import Field

from edgel.schema.facts import LabelCount
from edgel.schema.filters import Filters
from edgel.schema.record import Record
from edgel_web.api.forms import InFolders
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Labels")


class Typed(Record):
    typed: str = Field(max_length=200)
    """The beginning of a word."""
    limit: int = Field(10, ge=1, le=100)
    """How many to return."""


class Counted(InFolders, Filters):
    pass


class Labels(Record):
    labels: list[LabelCount]


@routes.get("/suggestions")
def suggestions(asked: Typed) -> Labels:
    """Suggest the library's places, keywords, people and cameras for what is being typed."""
    return Labels(labels=site().library.suggest(asked.typed, asked.limit))


@routes.get("/places")
def places(asked: Counted) -> Labels:
    """Count the files of each town, region and country."""
    return Labels(labels=site().library.places(**dict(asked)))


@routes.get("/months")
def months(asked: Counted) -> Labels:
    """Count the files of each month, the latest first."""
    return Labels(labels=site().library.months(**dict(asked)))
