"""API routes whose inputs and outputs are records."""

from typing import Any, TypeVar, cast, get_origin

from apiflask import APIBlueprint
from apiflask.schema_adapters import registry
from apiflask.schema_adapters.pydantic import PydanticAdapter
from flask import Request
from pydantic import BaseModel

from edgel.errors import BadInput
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


def api_routes(tag: str) -> APIBlueprint:
    return APIBlueprint(tag.lower(), __name__, tag=tag, url_prefix="/api/v1")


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
