"""API routes whose inputs and outputs are records, as each view's annotations declare them."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar, cast, get_origin, get_type_hints

from apiflask import APIBlueprint, FileSchema
from apiflask.schema_adapters import registry
from apiflask.schema_adapters.pydantic import PydanticAdapter
from flask import Request, Response, url_for
from pydantic import BaseModel

from edgel.errors import BadInput
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel.text import printable
from edgel_web.fields import fields_of, json_of

Form = TypeVar("Form", bound=Record)


class RecordAdapter(PydanticAdapter):
    """APIFlask's own adapter drops repeated fields, and names that are not UTF-8 break it."""

    def validate_input(self, request: Request, location: str, **kwargs: Any) -> BaseModel:
        return read(cast(type[Record], self.model_class), request, as_json=location == "json")

    def serialize_output(self, data: BaseModel, many: bool = False) -> dict[str, Any]:
        return data.model_dump()


registry.register("pydantic", RecordAdapter)


class Routes(APIBlueprint):
    def __init__(self, tag: str, prefix: str | None = "/api/v1") -> None:
        super().__init__(tag.lower(), __name__, tag=tag, url_prefix=prefix)

    def route(
        self,
        rule: str,
        body: str = "json",
        gives: type[Record] | str | None = None,
        starts_job: bool = False,
        **options: Any,
    ) -> Callable[[Any], Any]:
        """A view's record is read from a POST's `body`, and otherwise from the query string.

        A view that makes its own response says what that `gives`: a record, or a media type.
        One that `starts_job` answers 202, with the job's address.
        """
        location = body if "POST" in options["methods"] else "query"
        register = super().route(rule, **options)

        def declared(view: Any) -> Any:
            hints = get_type_hints(view)
            returned = hints.pop("return")
            if isinstance(gives, str):
                view = self.output(FileSchema(), content_type=gives)(view)
            elif starts_job:
                view = self.output(returned, status_code=202)(_with_location(view))
            else:
                view = self.output(gives or returned)(view)
            for name, kind in hints.items():
                if issubclass(kind, Record):
                    view = self.input(kind, location, name)(view)
            return register(view)

        return declared


def _with_location(view: Callable[..., Job]) -> Callable[..., tuple[Job, dict[str, str]]]:
    @wraps(view)
    def started(**arguments: object) -> tuple[Job, dict[str, str]]:
        job = view(**arguments)
        return job, {"Location": url_for("jobs.job", id=job.id)}

    return started


def download(name: str, mimetype: str, content: bytes | Iterator[bytes]) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, mimetype=mimetype, headers=headers)


def read(form: type[Form], request: Request, as_json: bool = False) -> Form:
    """A record of the query string and the body. Whatever takes a form also takes JSON."""
    if as_json:
        return form.checked(_json_values(form, request))
    values = _form_values(form, request)
    return form.checked(values | _json_values(form, request) if request.is_json else values)


def _json_values(form: type[BaseModel], request: Request) -> dict[str, object]:
    values: dict[str, object] = {}
    for name, given in json_of(request).items():
        if given is not None:
            is_one_of_many = _is_repeatable(form, name) and not isinstance(given, list)
            values[printable(name)] = [given] if is_one_of_many else given
    return values


def _form_values(form: type[BaseModel], request: Request) -> dict[str, object]:
    values: dict[str, object] = {}
    for name, given in fields_of(request).items():
        if _is_repeatable(form, name):
            values[name] = given
        elif len(given) > 1:
            raise BadInput(f"{name}: give it only once.")
        else:
            values[printable(name)] = given[0]
    return values


def _is_repeatable(form: type[BaseModel], name: str) -> bool:
    return any(
        name in (own_name, field.alias) and get_origin(field.annotation) is tuple
        for own_name, field in form.model_fields.items()
    )
