"""The forms that carry a query's pictures and options."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PlainValidator,
    PositiveInt,
    WithJsonSchema,
)
from pydantic_core import PydanticCustomError

from edgel.errors import BadInput
from edgel.picture_input import is_id
from edgel.schema.query import Options, PictureId
from edgel.search.methods import METHODS
from edgel_web.fields import Upload
from edgel_web.site import site

MOST_QUERIES = 100
MOST_MARKED = 50
DEEPEST_OFFSET = 10_000


def _file(value: object) -> Upload:
    if isinstance(value, Upload):
        return value
    raise PydanticCustomError("file", "Send a file, not text (with curl: -F image=@photo.jpg)")


def _file_or_id(value: object) -> Upload | str:
    return value if isinstance(value, str) and is_id(value) else _file(value)


if TYPE_CHECKING:
    KnownMethod = str
else:
    KnownMethod = Literal[*METHODS]

_FILE = {"type": "string", "format": "binary"}
UploadedFile = Annotated[Upload, PlainValidator(_file), WithJsonSchema(_FILE)]
Marked = Annotated[Upload | str, PlainValidator(_file_or_id), WithJsonSchema(_FILE)]
Region = Annotated[
    tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt] | None,
    BeforeValidator(lambda text: text.split(",") if isinstance(text, str) else text),
    WithJsonSchema({"type": "string", "pattern": r"^\d+,\d+,\d+,\d+$"}),
]


class OptionsForm(Options):
    method: KnownMethod = "look"
    """How to rank. With `text`, the default is `words`."""
    folders: tuple[str, ...] = Field((), alias="in")
    """Only files under this folder. Repeat it for several."""
    offset: int = Field(0, ge=0, le=DEEPEST_OFFSET)
    """How many results to pass over first."""
    region: Region = None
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
