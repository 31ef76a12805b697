"""The Python API, through which the command and the web app also work."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Unpack

from edgel.errors import BadInput, EdgelError, JobFailed, NotFound, Unavailable
from edgel.indexing import jobs
from edgel.indexing.forget import forget
from edgel.indexing.status import status_of
from edgel.library_search import Searching
from edgel.paths import PathLike, absolute, spelled_as_in
from edgel.picture_input import PictureInput, identify, is_id
from edgel.runners import read_tasks
from edgel.runners.local import LocalRunner
from edgel.runners.protocol import Runner
from edgel.runners.read_tasks import ReadTask, Reply, Request
from edgel.schema.answer import File
from edgel.schema.collection import Duplicates, Groups
from edgel.schema.job import Counts, Job
from edgel.schema.page import FilterArguments, Listing, Order, Page
from edgel.schema.root import Root
from edgel.schema.status import RunnerStatus, Status
from edgel.settings import settings
from edgel.store.browsing import FileList
from edgel.store.state import Commit
from edgel.store.store import Store
from edgel.store.unchanged import unchanged_files
from edgel.store.uploads import keep_upload, uploads_folder
from edgel.store.verify import VerifyReport, problems_of, set_damage_aside

Progress = Callable[[Job], None]
PROGRESS_SECONDS = 0.1


class Library(Searching):
    """Pictures that can be searched. Threads may share one, and processes its store."""

    def __init__(self, store: PathLike | None = None, runner: Runner | None = None) -> None:
        self.store = Store(store or settings().store)
        self.runner = runner or LocalRunner()

    def index(self, *folders: PathLike, progress: Progress | None = None, **options: Any) -> Counts:
        """Bring the library up to date with folders. The options are those of `start_index`."""
        return self.wait(self.start_index(*folders, **options).id, progress).counts

    def start_index(
        self,
        *folders: PathLike,
        model: bool = True,
        exclude: Sequence[str] | None = None,
        retry_failed: bool = False,
        links_within: Sequence[str] | None = None,
    ) -> Job:
        """Begin to index folders, and return at once.

        `exclude` gives patterns of names, or of paths inside the folder, and is remembered.
        With `links_within`, links are followed only inside the folder and those folders.
        """
        if not folders:
            raise BadInput("Name a folder to index.")
        state = self.store.state()
        patterns = [exclude] if isinstance(exclude, str) else exclude
        roots = [jobs.root_for(state, absolute(f), model, patterns, links_within) for f in folders]
        return self._start(roots, retry_failed)

    def start_rescan(
        self, *folders: PathLike, model: bool | None = None, retry_failed: bool = False
    ) -> Job:
        """Begin to index some of the library's folders, or all, each with its last options."""
        known = self.store.state().roots
        paths = [absolute(folder) for folder in folders] or list(known)
        if not paths:
            raise BadInput("The library has no folders yet. Name a folder to index.")
        if unknown := [path for path in paths if path not in known]:
            raise NotFound(f"{unknown[0]} is not one of the library's folders.")
        roots = [
            known[path] if model is None else known[path].replace(model=model) for path in paths
        ]
        return self._start(roots, retry_failed)

    def add(self, files: Iterable[tuple[str, bytes]], model: bool = True) -> Job:
        """Keep files, given by name and bytes, in the store, and begin to index them."""
        self.runner.require(self.store, "index")
        if not (given := list(files)):
            raise BadInput("Give at least one picture to add.")
        folder = uploads_folder(self.store, model)
        for name, data in given:
            keep_upload(self.store, folder, name, data)
        return self.start_index(folder, model=model)

    def add_samples(self, model: bool = True) -> Job:
        """Begin to index a few dozen drawn pictures, for a first search with none at hand."""
        from edgel.samples import write_samples

        return self.start_index(write_samples(self.store), model=model)

    def job(self, job: int) -> Job:
        if found := self.store.state().jobs.get(job):
            return found
        raise NotFound(f"There is no job {job}. Only the last few finished jobs are remembered.")

    def wait(self, job: int, progress: Progress | None = None) -> Job:
        """The job once it is done. Ctrl-C cancels it, and the work done so far is kept."""
        try:
            ended = False
            while not ended:
                ended = self.runner.wait(self.store, job, PROGRESS_SECONDS)
                now = self.job(job)
                if progress:
                    progress(now)
        except KeyboardInterrupt:
            jobs.cancel(self.store, job)
            raise
        if now.state != "done":
            raise JobFailed(now.error or "The job was cancelled. What it had indexed is kept.")
        return now

    def cancel(self, job: int) -> Job:
        jobs.cancel(self.store, self.job(job).id)
        return self.job(job)

    def watch(
        self,
        *folders: PathLike,
        stop: threading.Event | None = None,
        report: Callable[[Job | EdgelError], None] | None = None,
    ) -> None:
        """Keep some of the library's folders current, or all, until `stop` is set.

        Interrupted jobs are resumed. `report` is given each finished rescan, and each error.
        """
        from edgel.runners.watch import keep_current

        paths = [absolute(folder) for folder in folders]
        keep_current(self.store, self.runner, paths, stop or threading.Event(), report)

    def forget(self, folder: PathLike) -> int:
        """Take a folder out of the library, and return its picture count. No file is touched."""
        return forget(self.store, spelled_as_in(self.store.state().roots, folder))

    def duplicates(self, **filters: Any) -> Duplicates:
        """Groups of identical files, and of edited copies."""
        return self._ask(read_tasks.DUPLICATES, filters, {})

    def dismiss(self, pictures: Iterable[PictureInput]) -> None:
        """Remember that these pictures are not duplicates of each other, wherever they move."""
        ids = sorted({identify(picture, {}) for picture in pictures})
        if sum(len(self.files(picture_id)) for picture_id in ids) < 2:
            raise BadInput("Name at least two pictures that are not duplicates of each other.")
        marked = tuple(ids)
        self.store.commit(
            lambda now: None if marked in now.dismissed else Commit(dismissed=(marked,))
        )

    def groups(self, **options: Any) -> Groups:
        """The library in classes. The options are `method`, `count` and the filters."""
        return self._ask(read_tasks.GROUPS, options, {})

    def browse(
        self,
        folder: PathLike | None = None,
        offset: int = 0,
        limit: int = 200,
        *,
        order: Order = "path",
        reverse: bool = False,
        **filters: Unpack[FilterArguments],
    ) -> Page:
        """A page of the pictures in a folder and under it; with no folder, of all of them."""
        if offset < 0 or limit < 0:
            raise BadInput("The offset and the limit cannot be negative.")
        listing = self._listing(filters, folder, order, reverse)
        state, snapshot = self.store.state_and_snapshot()
        return FileList(snapshot, listing).page(state.roots, offset, limit)

    def list_files(
        self, *, order: Order = "path", reverse: bool = False, **filters: Unpack[FilterArguments]
    ) -> Iterator[File]:
        """Every file that passes the filters, as the library stands at this call."""
        listing = self._listing(filters, None, order, reverse)
        return iter(FileList(self.store.snapshot(), listing))

    def files(self, picture_id: str) -> list[File]:
        """The files that have this content."""
        if is_id(picture_id) and (files := self.store.snapshot().files([picture_id])[picture_id]):
            return files
        raise NotFound(f"The library has no picture with the id {picture_id}.")

    def unchanged_files(self, picture_id: str) -> Iterator[File]:
        """The files that have this content on disk now. Each is checked when it is reached."""
        return unchanged_files(self.store.snapshot().catalogue, self.files(picture_id))

    def thumbnail(self, picture_id: str) -> bytes:
        """A small JPEG, which is there even when the file's folder is offline."""
        self.files(picture_id)
        if jpeg := self.store.snapshot().jpegs([picture_id])[0]:
            return jpeg
        raise NotFound("That picture has no thumbnail. Run `edgel verify --repair`.")

    def status(self, most_failed: int | None = None) -> Status:
        try:
            return status_of(self.store, self.runner.status(self.store), most_failed)
        except Unavailable as error:
            nobody = RunnerStatus(runner="celery", workers=())
            return status_of(self.store, nobody, most_failed).replace(problem=str(error))

    def verify(self, repair: bool = False, progress: Progress | None = None) -> VerifyReport:
        """Check checksums and references. A repair recomputes what was damaged, from the files."""
        problems = problems_of(self.store)
        if not (problems and repair):
            return VerifyReport(ok=not problems, problems=problems)
        set_damage_aside(self.store)
        if self.store.state().roots:
            self.wait(self.start_rescan().id, progress)
        left = problems_of(self.store)
        return VerifyReport(
            ok=not left, problems=left, repaired=[p for p in problems if p not in left]
        )

    def _start(self, roots: Sequence[Root], retry_failed: bool) -> Job:
        self.runner.require(self.store, "index")
        job = jobs.begin(self.store, roots, retry_failed, watched=False)
        self.runner.start(self.store, job.id)
        return job

    def _ask(
        self, task: ReadTask[Request, Reply], fields: dict[str, Any], uploads: dict[str, bytes]
    ) -> Reply:
        folders = self._known_folders(fields.get("folders"))
        request = task.request.checked(fields | {"folders": folders})
        return self.runner.ask(self.store, task, request, uploads)

    def _listing(
        self, filters: FilterArguments, folder: PathLike | None, order: Order, reverse: bool
    ) -> Listing:
        known = {
            "folders": self._known_folders(filters.get("folders")),
            "folder": None if folder is None else self._known_folders(folder)[0],
        }
        return Listing.checked({**filters, **known, "order": order, "reverse": reverse})
