"""Contact sheets: one HTML file with its thumbnails inside, and no script."""

import base64
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from edgel.errors import EdgelError
from edgel.picture_input import is_id
from edgel.reports.page import render
from edgel.schema.answer import Answer
from edgel.schema.collection import Duplicates, Groups

Thumbnail = Callable[[str], bytes]
"""From a picture's id to its JPEG, as `Library.thumbnail`."""

MOST_THUMBNAILS = 5000
"""About 120 MB. Pictures past this are listed by name alone."""
SHOWN_IN_A_GROUP = 60


def answers_html(answers: Sequence[Answer], thumbnail: Thumbnail) -> bytes:
    return render("answers.html", answers=answers, source=_inliner(thumbnail))


def duplicates_html(duplicates: Duplicates, thumbnail: Thumbnail) -> bytes:
    source = _inliner(thumbnail)
    return render("duplicates.html", found=duplicates, spare=duplicates.spare(), source=source)


def groups_html(groups: Groups, thumbnail: Thumbnail) -> bytes:
    return render(
        "groups.html",
        found=groups,
        total=sum(len(group.paths) for group in groups.groups),
        shown=max(1, min(SHOWN_IN_A_GROUP, MOST_THUMBNAILS // max(len(groups.groups), 1))),
        source=_inliner(thumbnail),
    )


def _inliner(thumbnail: Thumbnail) -> Callable[[str], str | None]:
    """Gives a picture's id, or a query's path, as a data URL; None if it cannot be had."""
    asked = count()

    def inlined(name: str) -> str | None:
        if next(asked) < MOST_THUMBNAILS:
            with suppress(EdgelError, OSError):
                jpeg = thumbnail(name) if is_id(name) else _thumbnail_of_file(name)
                return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        return None

    return inlined


def _thumbnail_of_file(name: str) -> bytes:
    from edgel.media.load import load
    from edgel.media.thumbnail import thumbnail

    path = Path(name)
    if not (path.is_absolute() and path.is_file()):  # An upload's name, or a pipe that was read.
        raise FileNotFoundError(name)
    return thumbnail(load(path))
