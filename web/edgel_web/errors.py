"""The one shape in which every failure is answered."""

import logging

from werkzeug.exceptions import HTTPException

from edgel import errors
from edgel.schema.record import Record


class Unauthorized(errors.EdgelError):
    """The access token is missing or wrong."""


class Forbidden(errors.EdgelError):
    """A foreign site asks, or a folder lies outside the allowed roots."""


class Problem(Record):
    status: int
    """The HTTP status."""
    error: str
    """A name for the kind of failure, which programs can rely on."""
    message: str
    """The cause and, where there is one, the remedy."""


_KINDS: dict[type, tuple[int, str]] = {
    Unauthorized: (401, "unauthorized"),
    Forbidden: (403, "forbidden"),
    errors.NotAnUpload: (403, "forbidden"),
    errors.NotFound: (404, "not_found"),
    errors.EmptyLibrary: (409, "empty_library"),
    errors.TooLarge: (413, "too_large"),
    errors.BadInput: (422, "bad_input"),
    errors.UnreadablePicture: (422, "unreadable_picture"),
    errors.Busy: (429, "busy"),
    errors.StoreError: (503, "store_error"),
    errors.EdgelError: (503, "unavailable"),
}


def problem_of(error: Exception) -> Problem:
    if isinstance(error, errors.EdgelError):
        status, name = next(_KINDS[kind] for kind in type(error).__mro__ if kind in _KINDS)
        return Problem(status=status, error=name, message=str(error))
    if isinstance(error, HTTPException) and error.code:
        return refusal(error.code, error.name, error.description or error.name)
    logging.getLogger(__package__).error("A request failed", exc_info=error)
    return Problem(status=500, error="internal", message="Edgel failed. The server's log says why.")


def refusal(status: int, reason: str, message: str) -> Problem:
    """A request that the HTTP layer turned down before Edgel saw it."""
    if status == 413:
        message = "The upload is larger than this server takes (EDGEL_MAX_UPLOAD_MEGABYTES)."
        return Problem(status=status, error="too_large", message=message)
    return Problem(status=status, error=reason.lower().replace(" ", "_"), message=message)
