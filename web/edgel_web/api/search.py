"""Searching."""

from apiflask import FileSchema
from flask import Response

from edgel.errors import BadInput
from edgel.reports.tables import answers_csv
from edgel.schema.answer import Answer
from edgel.schema.explanation import Explanation
from edgel.schema.record import Record
from edgel_web.api.forms import BatchForm, ExplainForm, SearchForm, source
from edgel_web.fields import Upload
from edgel_web.routes import api_routes
from edgel_web.site import site

routes = api_routes("Search")


class Answers(Record):
    answers: list[Answer]
    """One for each `image`, in order, and then one for each `id`."""


@routes.post("/search")
@routes.input(SearchForm, location="files", arg_name="form")
@routes.output(Answer)
def search(form: SearchForm) -> Answer:
    """Find the pictures most like one picture.

    The answer is the object that `edgel search --json` prints.
    """
    return answer_to(form)


@routes.post("/search/batch")
@routes.input(BatchForm, location="files", arg_name="form")
@routes.output(Answers)
def search_batch(form: BatchForm) -> Answers:
    """Search with several pictures in one call."""
    return Answers(answers=_answers_to(form))


@routes.post("/search/csv")
@routes.input(BatchForm, location="files", arg_name="form")
@routes.output(FileSchema(), content_type="text/csv")
def search_csv(form: BatchForm) -> Response:
    """Search, and get the results as a table that is safe in a spreadsheet."""
    headers = {"Content-Disposition": "attachment; filename=edgel-results.csv"}
    table = answers_csv(_answers_to(form), form.offset)
    return Response(table, mimetype="text/csv", headers=headers)


@routes.post("/explain")
@routes.input(ExplainForm, location="files", arg_name="form")
@routes.output(Explanation)
def explain(form: ExplainForm) -> Explanation:
    """Show what the descriptors see in a query and in one of its results."""
    with site().queries.turn():
        return site().library.explain(source(form.query()), form.result, **form.options())


def answer_to(form: SearchForm) -> Answer:
    query, here = form.query(), site()
    with here.queries.turn():
        answer = here.library.search(source(query), **form.options())
    return answer.replace(query=_label(query, answer))


def _answers_to(form: BatchForm) -> list[Answer]:
    queries, options, most = form.queries(), form.options(), site().settings.max_top
    if len(queries) * form.top > 10 * most:
        raise BadInput(f"One call gives {10 * most} results at most. Lower `top`, or split it.")
    answers: list[Answer] = []
    with site().queries.turn():
        try:
            for answer in site().library.search_many(map(source, queries), **options):
                answers.append(answer.replace(query=_label(queries[len(answers)], answer)))
        except BadInput as error:
            query = queries[len(answers)]
            name = query.name if isinstance(query, Upload) else query
            raise type(error)(f"{name}: {error}") from None
    return answers


def _label(query: Upload | str, answer: Answer) -> str:
    return query.name if isinstance(query, Upload) and query.name else answer.query
