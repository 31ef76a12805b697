"""The forms that carry a query's pictures and options."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, InstanceOf, WithJsonSchema

from edgel.errors import BadInput
from edgel.search.query import Options, PictureId
from edgel_web.fields import Upload
from edgel_web.site import site

MOST_QUERIES = 100
MOST_MARKED = 50
DEEPEST_OFFSET = 10_000

_FILE = {"type": "string", "format": "binary"}
UploadedFile = Annotated[InstanceOf[Upload], WithJsonSchema(_FILE)]
Marked = Annotated[InstanceOf[Upload] | PictureId, WithJsonSchema(_FILE)]
Region = Annotated[
    Options.model_fields["region"].annotation,
    BeforeValidator(lambda text: text.split(",") if isinstance(text, str) else text),
    WithJsonSchema({"type": "string", "pattern": r"^\d+,\d+,\d+,\d+$"}),
]


class OptionsForm(Options):
    folders: tuple[str, ...] = Field((), alias="in")
    """Only files under this folder. Repeat it for several."""
    offset: int = Field(0, ge=0, le=DEEPEST_OFFSET)
    """How many results to pass over first."""
    region: Region = None  # type: ignore[valid-type]
    """Search by this part of the upright query: `X,Y,W,H` in its pixels."""
    like: tuple[Marked, ...] = Field((), max_length=MOST_MARKED)
    """More like this file, or this picture id. Repeat it for several."""
    unlike: tuple[Marked, ...] = Field((), max_length=MOST_MARKED)
    """Less like this file, or this picture id. Repeat it for several."""

    def options(self) -> dict[str, Any]:
        """The keywords for `Library.search`."""
        if self.top > (most := site().settings.max_top):
            raise BadInput(f"top: this server gives {most} results at most (EDGEL_MAX_TOP).")
        given = self.model_fields_set & _PLAIN_OPTIONS
        marks = {"like": [*map(source, self.like)], "unlike": [*map(source, self.unlike)]}
        return {name: getattr(self, name) for name in given} | marks


_PLAIN_OPTIONS = frozenset(Options.model_fields)


class BatchForm(OptionsForm):
    image: tuple[UploadedFile, ...] = Field((), max_length=MOST_QUERIES)
    """A query picture. Repeat it for several."""
    id: tuple[PictureId, ...] = Field((), max_length=MOST_QUERIES)
    """A picture of the library as a query. Repeat it for several."""

    def queries(self) -> list[Upload | str]:
        if not (self.image or self.id):
            raise BadInput("Give a picture as `image`, or a library picture's `id`.")
        return [*self.image, *self.id]


class SearchForm(BatchForm):
    image: Annotated[tuple[UploadedFile, ...], WithJsonSchema(_FILE)] = Field(default_factory=tuple)
    """The query picture."""
    id: Annotated[tuple[PictureId, ...], WithJsonSchema({"type": "string"})] = Field(
        default_factory=tuple
    )
    """A picture of the library as the query, in place of `image`."""

    def query(self) -> Upload | str:
        first, *others = self.queries()
        if others:
            raise BadInput("Give one `image` or one `id`. /api/v1/search/batch takes several.")
        return first


class ExplainForm(SearchForm):
    result: PictureId
    """The id of the result to explain."""


def source(picture: Upload | str) -> bytes | str:
    """Text is a checked id here. No other may reach the library, which reads it as a path."""
    return picture.data if isinstance(picture, Upload) else picture
