"""What several routes take: a page of a long list, and a query's pictures and options."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PlainValidator,
    PositiveInt,
    WithJsonSchema,
)
from pydantic_core import PydanticCustomError

from edgel.errors import BadInput
from edgel.operations.query_input import FILE_NAME, Words
from edgel.picture_input import is_id
from edgel.schema.query import Options, PictureId
from edgel.schema.record import Record
from edgel.search.methods import METHODS
from edgel_web.site import site
from edgel_web.spool import Upload

Item = TypeVar("Item")

LARGEST_PAGE = 1000
MOST_QUERIES = 100
MOST_MARKED = 50
DEEPEST_OFFSET = 10_000


def _file(value: object) -> Upload:
    if isinstance(value, Upload):
        return value
    raise PydanticCustomError("file", "send it as a file in a form (curl -F image=@photo.jpg)")


def _file_or_id(value: object) -> Upload | str:
    if isinstance(value, Upload) or (isinstance(value, str) and is_id(value)):
        return value
    raise PydanticCustomError("file", "send a file in a multipart form, or a picture's id")


def _file_id_or_words(value: object) -> Upload | str | Words:
    is_words = isinstance(value, str) and not FILE_NAME.search(value)
    return Words(str(value)) if is_words else _file_or_id(value)


def _all_as_most(top: object) -> object:
    return site().settings.max_top if top == "all" else top


if TYPE_CHECKING:
    KnownMethod = str
else:
    KnownMethod = Literal[*METHODS]

_FILE = {"type": "string", "format": "binary"}
UploadedFile = Annotated[Upload, PlainValidator(_file), WithJsonSchema(_FILE)]
Marked = Annotated[Upload | str, PlainValidator(_file_or_id), WithJsonSchema(_FILE)]
Unliked = Annotated[Upload | str | Words, PlainValidator(_file_id_or_words), WithJsonSchema(_FILE)]
Region = Annotated[
    tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt] | None,
    BeforeValidator(lambda text: text.split(",") if isinstance(text, str) else text),
    WithJsonSchema({"type": "string", "pattern": r"^\d+,\d+,\d+,\d+$"}),
]


class Paging(Record):
    offset: int = Field(0, ge=0, le=10**12)
    """How many to pass over first."""
    limit: int = Field(200, ge=0, le=LARGEST_PAGE)
    """How many to return."""

    def of(self, items: list[Item]) -> list[Item]:
        return items[self.offset : self.offset + self.limit]


class InFolders(Record):
    """The filter `folders`, which is `in` as on the command line. Either name is taken."""

    model_config = ConfigDict(validate_by_name=True)

    folders: tuple[str, ...] = Field((), alias="in")
    """Only files under this folder, or this folder of the uploads. Repeat it for several."""


class OptionsForm(InFolders, Options):
    method: KnownMethod = "look"
    """How to rank. With `text`, the default is `words`."""
    top: Annotated[PositiveInt, BeforeValidator(_all_as_most)] = 30
    """How many results to return. `all` is as many as this server gives; see `more`."""
    offset: int = Field(0, ge=0, le=DEEPEST_OFFSET)
    """How many results to pass over first."""
    region: Region = None
    """Search by this part of the upright query: `X,Y,W,H` in its pixels."""
    like: tuple[Marked, ...] = Field((), max_length=MOST_MARKED)
    """More like this file, or this picture id. Repeat it for several."""
    unlike: tuple[Unliked, ...] = Field((), max_length=MOST_MARKED)
    """Less like this file, this picture id, or these words. Repeat it for several."""

    def options(self) -> dict[str, Any]:
        """The keywords for `Library.search`, but for its pictures."""
        if self.top > (most := site().settings.max_top):
            raise BadInput(f"top: this server gives {most} results at most (EDGEL_MAX_TOP).")
        given = self.model_fields_set & Options.model_fields.keys()
        return {name: getattr(self, name) for name in given}


class BatchForm(OptionsForm):
    image: tuple[UploadedFile, ...] = Field((), max_length=MOST_QUERIES)
    """A query picture. Repeat it for several."""
    id: tuple[PictureId, ...] = Field((), max_length=MOST_QUERIES)
    """A picture of the library, or one sent to /api/v1/queries. Repeat it for several."""

    def queries(self) -> list[Upload | str]:
        """Empty in a search by words alone."""
        if not (self.image or self.id or self.text):
            raise BadInput("Give a picture as `image` or by its `id`, or words as `text`.")
        return [*self.image, *self.id]


class SearchForm(BatchForm):
    image: Annotated[tuple[UploadedFile, ...], WithJsonSchema(_FILE)] = Field(default_factory=tuple)
    """The query picture."""
    id: Annotated[tuple[PictureId, ...], WithJsonSchema({"type": "string"})] = Field(
        default_factory=tuple
    )
    """In place of `image`: a picture of the library, or one sent to /api/v1/queries."""

    def queries(self) -> list[Upload | str]:
        if len(queries := super().queries()) > 1:
            raise BadInput("Give one `image` or one `id`. /api/v1/search/batch takes several.")
        return queries


class ExplainForm(SearchForm):
    result: Marked
    """The id of the result to explain, or any picture as a file."""
