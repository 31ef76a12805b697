"""A request's fields and files, with names kept byte for byte.

Werkzeug's own parsers replace bytes that are not UTF-8, or give up on the whole form.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl

from flask import Request
from werkzeug.http import parse_options_header

from edgel.errors import BadInput

MOST_FIELDS = 1000
LONGEST_TEXT_BYTES = 8192


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


def fields_of(request: Request) -> dict[str, list[str | Upload]]:
    """The values in the query string and in the form. Those left empty count as not given."""
    pairs = [*_url_encoded(request.query_string)]
    if request.mimetype == "multipart/form-data":
        boundary = request.mimetype_params.get("boundary", "")
        pairs += _multipart(request.get_data(cache=False), boundary.encode())
    elif request.mimetype == "application/x-www-form-urlencoded":
        pairs += _url_encoded(request.get_data(cache=False))
    fields: dict[str, list[str | Upload]] = {}
    for name, value in pairs:
        fields.setdefault(name, []).append(value)
    return fields


def _url_encoded(data: bytes) -> Iterator[tuple[str, str | Upload]]:
    if data.count(b"&") >= MOST_FIELDS or len(data) > MOST_FIELDS * LONGEST_TEXT_BYTES:
        raise BadInput(f"A request may have {MOST_FIELDS} fields at most.")
    for name, value in parse_qsl(os.fsdecode(data), errors="surrogateescape"):
        yield name, _text(os.fsencode(value))


def _multipart(body: bytes, boundary: bytes) -> Iterator[tuple[str, str | Upload]]:
    _, *parts = (b"\r\n" + body).split(b"\r\n--" + boundary, MOST_FIELDS + 1)
    if body and not (boundary and parts and parts.pop().startswith(b"--")):
        raise BadInput(f"The form is cut short, malformed, or has over {MOST_FIELDS} parts.")
    for part in parts:
        head, _, data = part.partition(b"\r\n\r\n")
        options = _disposition(_text(head))
        name, file_name = options.get("name", ""), options.get("filename")
        if file_name or data:
            yield name, _text(data) if file_name is None else Upload(file_name, data)


def _disposition(head: str) -> dict[str, str]:
    for line in head.split("\r\n"):
        name, _, value = line.partition(":")
        if name.lower() == "content-disposition":
            return parse_options_header(value)[1]
    return {}


def _text(data: bytes) -> str:
    if len(data) > LONGEST_TEXT_BYTES:
        raise BadInput(
            f"A text field may hold {LONGEST_TEXT_BYTES} bytes at most. "
            "Send a picture as a file, with a file name."
        )
    return os.fsdecode(data)
