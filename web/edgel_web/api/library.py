"""The library's state and its folders."""

from pydantic import Field

from edgel.errors import NotFound
from edgel.paths import is_within, spelled_as_in
from edgel.schema.job import Job
from edgel.schema.problems import Failures
from edgel.schema.record import Record
from edgel.schema.status import Status
from edgel.schema.upload import Forgetting
from edgel_web.api.forms import Paging
from edgel_web.folders import DiskFolder, trimmed
from edgel_web.routes import Routes
from edgel_web.site import site

routes = Routes("Library")


class StatusDetail(Record):
    most_failed: int = Field(100, ge=0, le=100_000)
    """How many of the failed files to list, and of the incomplete ones."""


class FailedFiles(Paging):
    reason: str | None = None
    """That of one of the status's `failed_groups`. By default, every file."""


class DiskPlace(Record):
    folder: str | None = None
    """By default, the allowed roots are listed."""


class FolderPath(Record):
    path: str
    """An absolute path on the server."""


class FolderToForget(FolderPath):
    most_uploads: int | None = Field(None, ge=0)
    """Refuse if more uploaded files than this would be deleted."""


class WhatToIndex(Record):
    words: bool | None = None
    """Make the pictures searchable by words from now on, or not. By default the folder stays as it
    is."""
    ocr: bool | None = None
    """The same for reading the text in them."""
    videos: bool | None = None
    """The same for indexing videos."""
    documents: bool | None = None
    """The same for PDFs."""


class NewFolder(WhatToIndex, FolderPath):
    exclude: tuple[str, ...] | None = Field(None, max_length=100)
    """Patterns of names, or of paths inside the folder, to pass over."""


class Rescan(WhatToIndex):
    paths: tuple[str, ...] = ()
    """Folders of the library; by default, all."""
    retry_failed: bool = False
    """Also read again the files that failed and have not changed."""
    model: bool | None = None
    """Use the models from now on, or not. By default each folder stays as it is."""


@routes.get("/status")
def status(asked: StatusDetail) -> Status:
    """Get the library's counts, folders, jobs, failed files and workers."""
    return site().library.status(asked.most_failed)


@routes.get("/files/failed")
def failed_files(asked: FailedFiles) -> Failures:
    """List the files that gave no picture, each with the reason."""
    return site().library.failed_files(asked.reason, asked.offset, asked.limit)


@routes.get("/files/incomplete")
def incomplete_files(asked: Paging) -> Failures:
    """List the files that are cut off, and were indexed by the part that is there."""
    return site().library.incomplete_files(asked.offset, asked.limit)


@routes.get("/disk")
def disk(asked: DiskPlace) -> DiskFolder:
    """List the server's folders that may be added."""
    return site().folders.listing(asked.folder)


@routes.post("/folders", starts_job=True)
def add_folder(folder: NewFolder) -> Job:
    """Index a folder under one of the allowed roots."""
    return site().folders.start_index(**folder.model_dump(exclude_none=True))


@routes.post("/folders/rescan", starts_job=True)
def rescan(asked: Rescan) -> Job:
    """Bring the library up to date with its folders."""
    paths = [_as_meant(path) for path in asked.paths]
    return site().library.start_rescan(*paths, **asked.model_dump(exclude={"paths"}))


@routes.post("/folders/confirm-empty", starts_job=True)
def confirm_empty(folder: FolderPath) -> Job:
    """Remove the pictures of an empty folder, which is otherwise taken to be offline."""
    return site().library.confirm_empty(trimmed(folder.path))


@routes.get("/folders/forget")
def forgetting(folder: FolderPath) -> Forgetting:
    """Say what forgetting a folder would remove. This changes nothing."""
    return site().library.forgetting(_as_meant(folder.path))


@routes.post("/folders/forget", starts_job=True)
def forget(folder: FolderToForget) -> Job:
    """Take a folder out of the library.

    Forgetting the uploads, or a folder of them, deletes their files. No other file is touched.
    """
    path = _as_meant(folder.path)
    return site().library.start_forget(path, most_uploads=folder.most_uploads)


def _as_meant(folder: str) -> str:
    """Refuses a folder that merely holds some of the library's, such as `/`."""
    roots = site().library.roots()
    path = folder if folder in roots else spelled_as_in(roots, trimmed(folder))
    if not is_within(path, roots):
        raise NotFound(f"{folder} is not one of the library's folders.")
    return path
