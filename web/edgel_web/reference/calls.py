"""The OpenAPI document as rows for the reference page."""

from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

from edgel_web.openapi import Schema

_FIRST = ("image", "id", "text", "result", "method", "top")
_BOUNDS = {
    "minimum": "from {:,}",
    "exclusiveMinimum": "over {:,}",
    "maximum": "up to {:,}",
    "maxItems": "at most {:,}",
    "maxLength": "up to {:,} characters",
}


class Row(NamedTuple):
    name: str
    depth: int
    kind: str
    required: bool
    default: object
    meaning: str


class Call(NamedTuple):
    tag: str
    method: str
    path: str
    summary: str
    description: str
    takes: list[tuple[str, list[Row]]]
    gives: tuple[str, list[Row]]


def calls_in(spec: Schema) -> Iterator[Call]:
    schemas = spec["components"]["schemas"]
    for path, operations in sorted(spec["paths"].items()):
        for method, operation in operations.items():
            parameters = [
                _row(each["name"], each["schema"], each["required"], 0, schemas)
                for each in operation.get("parameters", [])
            ]
            takes = [("URL", parameters)] if parameters else []
            if bodies := operation.get("requestBody", {}).get("content"):
                schema = next(iter(bodies.values()))["schema"]
                takes.append((" or ".join(bodies), [*_rows(schema, 0, schemas)]))
            status, response = next(iter(operation["responses"].items()))
            media, body = next(iter(response["content"].items()))
            yield Call(
                tag=operation["tags"][0],
                method=method.upper(),
                path=path,
                summary=operation["summary"],
                description=operation.get("description", ""),
                takes=takes,
                gives=(f"{status}, {media}", [*_rows(body["schema"], 0, schemas)]),
            )


def _rows(schema: Schema, depth: int, schemas: Schema) -> Iterator[Row]:
    schema = _resolved(schema, schemas)
    if "items" in schema:
        yield from _rows(schema["items"], depth, schemas)
    choices = [
        _resolved(each, schemas) for each in schema.get("anyOf", []) + schema.get("oneOf", [])
    ]
    fields = ChainMap(*(each.get("properties", {}) for each in (schema, *choices[::-1]))).items()
    for name, field in sorted(fields, key=lambda pair: pair[0] not in _FIRST):
        yield _row(name, field, name in schema.get("required", ()), depth, schemas)
        yield from _rows(field.get("anyOf", [field])[0], depth + 1, schemas)


def _row(name: str, field: Schema, required: bool, depth: int, schemas: Schema) -> Row:
    kind, meaning = _kind(field, schemas), field.get("description", "")
    if "prefixItems" not in (first := field.get("anyOf", [field])[0]):
        kind += "".join(
            f", {words.format(first[key])}" for key, words in _BOUNDS.items() if key in first
        )
    return Row(name, depth, kind, required, field.get("default"), meaning)


def _kind(schema: Schema, schemas: Schema) -> str:
    schema = _resolved(schema, schemas)
    if "const" in schema:
        return str(schema["const"])
    if "anyOf" in schema:
        return " or ".join(_kind(choice, schemas) for choice in schema["anyOf"])
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    if "prefixItems" in schema:
        return f"list of {len(schema['prefixItems'])}"
    if "items" in schema:
        return f"list of {_kind(schema['items'], schemas)}"
    return str(schema.get("format", schema.get("type", ""))).replace("binary", "file")


def _resolved(schema: Schema, schemas: Schema) -> Schema:
    return schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
