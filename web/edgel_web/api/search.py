"""Searching."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from heapq import nlargest
from typing import Any, TypeVar

from flask import Response
from pydantic_core import PydanticSerializationError

from edgel.errors import BadInput, EdgelError
from edgel.picture_input import PictureInput
from edgel.reports.tables import answers_csv
from edgel.schema.answer import Answer, File
from edgel.schema.explanation import Explanation
from edgel.schema.record import Record
from edgel.settings import settings
from edgel_web.api.forms import BatchForm, ExplainForm, SearchForm, UploadedFile
from edgel_web.routes import Routes, download
from edgel_web.site import site
from edgel_web.spool import Upload

routes = Routes("Search")
Given = TypeVar("Given")

# A batch gives this many times `EDGEL_MAX_TOP` results at most.
BATCH_TOPS = 10
# A result as a record, as a dictionary and as JSON.
_RESULT_BYTES = 3000


class Answers(Record):
    answers: list[Answer]
    """One for each `image`, in order, and then one for each `id`."""


class QueryForm(Record):
    image: UploadedFile
    """A picture file."""


class HeldQuery(Record):
    id: str
    """The SHA-256 of the file's bytes."""
    width: int
    """The upright picture's width in pixels."""
    height: int
    """The upright picture's height in pixels."""


@routes.post("/queries", body="files")
def hold_query(form: QueryForm) -> HeldQuery:
    """Send a query picture once, to search with it several times.

    Its id then works as `id`, `like` and `unlike`, and for a preview. It does not join the library.
    The web process holds only the last ones used: after a 404, send it again.
    """
    from edgel.media.load import load

    with site().queries.turn(form.image.size):
        picture = load(data := form.image.read())
        picture_id = hashlib.sha256(data).hexdigest()
    site().recent_queries.keep(picture_id, form.image)
    return HeldQuery(id=picture_id, width=picture.width, height=picture.height)


@routes.post("/search", body="files", gives=Answer)
def search(form: SearchForm) -> Answer | Response:
    """Find pictures by one picture, by words, or by both.

    The answer is the object that `edgel search --json` prints.
    """
    [answer] = answers_to(form)
    # Four times as quick as Flask's JSON, but it refuses a name that is not UTF-8.
    with suppress(PydanticSerializationError):
        return Response(answer.model_dump_json(ensure_ascii=True), mimetype="application/json")
    return answer


@routes.post("/search/batch", body="files")
def search_batch(form: BatchForm) -> Answers:
    """Search with several pictures in one call."""
    return Answers(answers=answers_to(form))


@routes.post("/search/csv", body="files", gives="text/csv")
def search_csv(form: BatchForm) -> Response:
    """Search, and get the results as a table that is safe in a spreadsheet."""
    return download("edgel-results.csv", "text/csv", answers_csv(answers_to(form), form.offset))


@routes.post("/explain", body="files")
def explain(form: ExplainForm) -> Explanation:
    """Show what the descriptors see in a query and in one of its results."""
    result = _held(form.result)
    with _turn_for(form, result.size if isinstance(result, Upload) else 0) as (queries, options):
        return site().library.explain(next(iter(queries), None), *_read([result]), **options)


def answers_to(form: BatchForm) -> list[Answer]:
    library, most = site().library, BATCH_TOPS * site().settings.max_top
    names = [query.name if isinstance(query, Upload) else query for query in form.queries()]
    if len(names) * form.top > most:
        raise BadInput(f"One call gives {most} results at most. Lower `top`, or split it.")
    with _turn_for(form) as (queries, options):
        if not queries:
            return [library.search(**options)]
        if isinstance(form, SearchForm):
            answers = [library.search(queries[0], **options)]
        else:

            def name_the_query(query: Any, error: EdgelError) -> None:
                raise type(error)(f"{names[queries.index(query)]}: {error}") from None

            answers = [*library.search_many(queries, name_the_query, **options)]
    return [
        each.replace(query=name or each.query) for name, each in zip(names, answers, strict=True)
    ]


@contextmanager
def _turn_for(
    form: BatchForm, more_bytes: int = 0
) -> Iterator[tuple[list[PictureInput], dict[str, Any]]]:
    """Waits until the form's pictures fit in memory. Gives its queries and its options."""
    options = form.options()
    queries = [*map(_query, form.queries())]
    like, unlike = [*map(_held, form.like)], [*map(_held, form.unlike)]
    sent = sum(each.size for each in (*queries, *like, *unlike) if isinstance(each, Upload))
    # A search may read a library picture's file, one at a time on each of its threads.
    stored = [each.size for each in queries if isinstance(each, File)]
    answers = max(1, len(queries)) * form.top * _RESULT_BYTES
    sent += more_bytes
    with site().queries.turn(sent + sum(nlargest(settings().process_count, stored)) + answers):
        yield _read(queries), options | {"like": _read(like), "unlike": _read(unlike)}


def _held(picture: Given) -> Given | Upload:
    if isinstance(picture, str):
        return site().recent_queries.get(picture) or picture
    return picture


def _query(given: Upload | str) -> Upload | File:
    """No text may reach the library as a query: it could be taken for a path, or for words."""
    if isinstance(picture := _held(given), Upload):
        return picture
    return _stored(picture, site().library.revision())


@lru_cache(256)  # The lookup would be a third of a cached search.
def _stored(picture_id: str, revision: str) -> File:
    """A part keeps its own id, and has its file's size. `revision` only keys the cache."""
    return site().library.files(picture_id, most=1)[0].replace(id=picture_id)


def _read(pictures: Sequence[Given | Upload]) -> list[Given | bytes]:
    return [each.read() if isinstance(each, Upload) else each for each in pictures]
