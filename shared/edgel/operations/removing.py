"""The part of the Python API that forgets folders and deletes uploads."""

import os
from collections.abc import Sequence
from pathlib import Path

from edgel.errors import BadInput, NotAnUpload, NotFound
from edgel.indexing import uploads
from edgel.jobs.forget import removal_of
from edgel.jobs.requests import request_forget
from edgel.operations.browsing import Browsing
from edgel.operations.indexing import Indexing
from edgel.paths import PathLike, spelled_as_in
from edgel.picture_input import is_id
from edgel.runners.waiting import PROGRESS_SECONDS
from edgel.schema.answer import File
from edgel.schema.job import Job
from edgel.schema.upload import Forgetting
from edgel.store.locks import locked
from edgel.store.unchanged import has_content
from edgel.text import counted


class Removing(Indexing, Browsing):
    def forgetting(self, folder: PathLike) -> Forgetting:
        """What `forget` would remove. This changes nothing."""
        state, snapshot = self.store.state_and_snapshot()
        path = spelled_as_in(state.roots, folder)
        in_uploads = uploads.is_upload(self.store, path)
        if in_uploads and not (state.covers(path) and os.path.lexists(path)):
            self._known_folders(path)
        files = removal_of(self.store, state, snapshot.catalogue, path).files
        return Forgetting(
            path=path,
            images=int((files & snapshot.catalogue.indexed).sum()),
            uploads=uploads.file_count(path) if in_uploads else 0,
        )

    def forget(self, folder: PathLike, *, most_uploads: int | None = None) -> int:
        """Take a folder out of the library, and return its picture count.

        Forgetting the uploads, or a folder of them, deletes their files. No other file is touched.
        It is refused if they are more than `most_uploads`, the count that a user has agreed to.
        """
        return self.wait(self.start_forget(folder, most_uploads=most_uploads).id).counts.removed

    def start_forget(self, folder: PathLike, *, most_uploads: int | None = None) -> Job:
        """Begin to `forget` a folder, and return at once."""
        path = self.forgetting(folder).path
        if not uploads.is_upload(self.store, path):
            return self._start("forget", lambda: request_forget(self.store, path))
        files = [] if os.path.isdir(path) else self._uploads_of(path)
        return self._start_deleting(path, files, most_uploads)

    def delete(self, *pictures: PathLike | File) -> list[str]:
        """Delete uploads, with their features and thumbnails, and return their paths.

        A path or a result is one file, and an id is every upload with that content. A file in
        one of your own folders is never deleted: naming one raises `NotAnUpload`.
        """
        return list(self.wait(self.start_delete(*pictures).id).request["files"])

    def start_delete(self, *pictures: PathLike | File) -> Job:
        """Begin to `delete`, and return at once."""
        if not pictures:
            raise BadInput("Name an uploaded picture to delete.")
        paths = sorted({path for picture in pictures for path in self._uploads_of(picture)})
        return self._start_deleting(os.path.commonpath(map(os.path.dirname, paths)), paths)

    def _start_deleting(self, folder: str, files: Sequence[str], most: int | None = None) -> Job:
        def request() -> Job:
            with locked(self.path, "uploads"):
                if most is not None and (count := uploads.file_count(folder)) > most:
                    raise BadInput(
                        f"Nothing was deleted: the folder now has {counted(count, 'uploaded file')}"
                        f", and not {most:,}."
                    )
                return request_forget(self.store, folder, files)

        return self._start("forget", request)

    def _uploads_of(self, picture: PathLike | File) -> list[str]:
        if isinstance(picture, str) and is_id(picture):
            return self._uploads_with_id(picture)
        path = spelled_as_in(self.roots(), picture.path if isinstance(picture, File) else picture)
        if not uploads.is_upload(self.store, path):
            raise NotAnUpload(f"{path} is not an upload. Edgel deletes no other file.")
        if os.path.isdir(path):
            raise BadInput(f"{path} is a folder. Forget it to delete all its uploads.")
        if not os.path.isfile(path):
            raise NotFound(f"There is no uploaded file {path}.")
        return [path]

    def _uploads_with_id(self, picture_id: str) -> list[str]:
        def found() -> list[str]:
            files = self.store.snapshot().files([picture_id])[picture_id]
            return [file.path for file in files if uploads.is_upload(self.store, file.path)]

        # A picture that was added a moment ago has no row until its job has read it.
        root = str(uploads.uploads_root(self.store))
        for job in self.store.state().active_jobs:
            while job.kind == "index" and root in job.paths and not found():
                if self.runner.wait(self.store, job.id, PROGRESS_SECONDS):
                    break
        if not (paths := found()):
            own = self.files(picture_id)[0].path
            raise NotAnUpload(f"{own} is not an upload. Edgel deletes no other file.")
        # One that was replaced a moment ago still has its row, but the file is another picture.
        if paths := [p for p in paths if has_content(Path(p), picture_id) or not os.path.isfile(p)]:
            return paths
        raise NotFound("That upload has been replaced by another picture.")
