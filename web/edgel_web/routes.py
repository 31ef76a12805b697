"""API routes whose inputs and outputs are records."""

import json
from functools import cache
from typing import Any, TypeVar, cast, get_origin

from apiflask import APIBlueprint
from apiflask.schema_adapters import registry
from apiflask.schema_adapters.pydantic import PydanticAdapter
from flask import Request
from pydantic import BaseModel

from edgel.errors import BadInput
from edgel.schema.record import Record
from edgel.text import printable
from edgel_web.fields import fields_of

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
    return form.checked(_json_of(request) if as_json else _values_for(form, request))


def _json_of(request: Request) -> object:
    try:
        return json.loads(request.get_data() or b"{}")
    except (ValueError, RecursionError):
        raise BadInput("The request's body must be JSON.") from None


def _values_for(form: type[BaseModel], request: Request) -> dict[str, object]:
    values: dict[str, object] = {}
    for name, given in fields_of(request).items():
        if name in _repeatable(form):
            values[name] = given
        elif len(given) > 1:
            raise BadInput(f"{name}: give it only once.")
        else:
            values[printable(name)] = given[0]
    return values


@cache
def _repeatable(form: type[BaseModel]) -> frozenset[str]:
    fields = form.model_fields.items()
    return frozenset(f.alias or name for name, f in fields if get_origin(f.annotation) is tuple)
