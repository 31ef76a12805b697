"""Pictures that are kept in the store itself: adding and deleting them."""

import time
from contextlib import suppress
from datetime import datetime
from itertools import zip_longest

from pydantic import Field

from edgel.errors import BadInput, NotFound
from edgel.picture_input import is_id
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel.schema.upload import UploadJob
from edgel_web.api.forms import UploadedFile
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Uploads")

# Longer lets a deletion in a larger store end within its request, and holds a thread for longer.
DELETION_SECONDS = 10


class Additions(Record):
    image: tuple[UploadedFile, ...] = Field(min_length=1)
    """A picture, a video or a PDF. Repeat it for several."""
    modified: tuple[datetime, ...] = ()
    """When each file last changed, in ISO 8601 or in seconds since 1970. Give one for each image,
    or none. It dates a picture that has no other date."""
    folder: str | None = None
    """A folder inside the uploads, such as `shoes` or `shoes/boots`. Searches take it as `in`."""
    replaces: bool = Field(False, alias="replace")
    """Replace an upload that has the same name. By default the new picture gets another name."""
    skip_unreadable: bool = False
    """If some files are no pictures, keep the rest and list those in `refused`."""


class OneFile(Record):
    path: str | None = None
    """Only the upload at this path. By default, every upload with this content."""


class Deletion(Record):
    deleted: list[str]
    """The paths of the files."""
    job: Job
    """The job that removes their features and thumbnails."""


@routes.post("/pictures", body="files", starts_job=True)
def add(form: Additions) -> UploadJob:
    """Add pictures by upload.

    They are kept in the store. If a file is no picture, the answer is 422 and none is kept.
    """
    if len(form.modified) not in (0, len(form.image)):
        raise BadInput("modified: give one for each image, or none.")
    here, files = site(), zip_longest(form.image, form.modified)
    with here.queries.turn(max(file.size for file in form.image)):
        return here.library.add(
            ((file.name, file.read(), modified) for file, modified in files),
            folder=form.folder,
            replace=form.replaces,
            skip_unreadable=form.skip_unreadable,
            **here.folders.passes,
        )


@routes.post("/pictures/samples", starts_job=True)
def add_samples() -> Job:
    """Add a few dozen drawn pictures to try Edgel on."""
    return site().library.add_samples(**site().folders.passes)


@routes.delete("/pictures/<id>")
def delete(id: str, asked: OneFile) -> Deletion:
    """Delete an upload: its file, features and thumbnail.

    A file in one of your own folders is never deleted: the answer is 403. The call waits for its
    job for up to ten seconds.
    """
    library = site().library
    if not is_id(id):  # The library would take it for a path.
        raise NotFound("That picture is not in the library.")
    if asked.path and asked.path not in [file.path for file in library.files(id)]:
        raise NotFound(f"{asked.path} is not a file of that picture.")
    job = library.start_delete(asked.path or id)
    deadline = time.monotonic() + DELETION_SECONDS

    def give_up_in_time(_: Job) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    with suppress(TimeoutError):
        library.wait(job.id, give_up_in_time)
    return Deletion(deleted=job.request["files"], job=library.job(job.id))
