"""The part of the Python API that adds, rescans and watches folders."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, Unpack

from edgel.errors import BadInput, EdgelError, NotFound
from edgel.indexing.roots import root_for
from edgel.indexing.walk import is_empty
from edgel.jobs.requests import Roots, request_index
from edgel.operations.base import declared_in
from edgel.operations.jobs import Jobs
from edgel.paths import PathLike, absolute, spelled_as_in
from edgel.runners.waiting import Progress
from edgel.schema.job import Counts, Job
from edgel.schema.root import Root
from edgel.store.log.state import State


class RescanOptions(TypedDict, total=False):
    model: bool | None
    words: bool | None
    ocr: bool | None
    videos: bool | None
    documents: bool | None
    retry_failed: bool


class IndexOptions(RescanOptions, total=False):
    exclude: Sequence[str] | None
    links_within: Sequence[str] | None


class Indexing(Jobs):
    def index(
        self, *folders: PathLike, progress: Progress | None = None, **options: Unpack[IndexOptions]
    ) -> Counts:
        """Bring the library up to date with folders, and wait. See `start_index` and `wait`."""
        return self.wait(self.start_index(*folders, **options).id, progress).counts

    def start_index(self, *folders: PathLike, **options: Unpack[IndexOptions]) -> Job:
        """Begin to index folders, and return at once.

        `ocr=False` reads no text, `words=False` also leaves out the search by words, and
        `model=False` uses no model. `exclude` gives patterns of names, or of paths inside the
        folder. `videos=False` and `documents=False` leave out videos and PDFs. All but `model`
        are remembered. `retry_failed=True` reads broken files again.
        With `links_within`, links are followed only inside the folder and those folders.
        """
        if not folders:
            raise BadInput("Name a folder to index.")
        paths = [absolute(folder) for folder in folders]
        changes = _given(options, IndexOptions)
        retry_failed = changes.pop("retry_failed", False)
        if isinstance(changes.get("exclude"), str):
            changes["exclude"] = [changes["exclude"]]

        def roots(state: State) -> list[Root]:
            return [root_for(state, path, **changes) for path in paths]

        return self._start_index(roots, retry_failed, adds_roots=True)

    def start_rescan(self, *folders: PathLike, **options: Unpack[RescanOptions]) -> Job:
        """Begin to index some of the library's folders, or all, each with its last options."""
        paths = [absolute(folder) for folder in folders]
        changes = _given(options, RescanOptions)
        retry_failed = changes.pop("retry_failed", False)

        def roots(state: State) -> list[Root]:
            if not (paths or state.roots):
                raise BadInput("The library has no folders yet. Name a folder to index.")
            if unknown := [path for path in paths if path not in state.roots]:
                raise NotFound(f"{unknown[0]} is not one of the library's folders.")
            return [state.roots[path].replace(**changes) for path in paths or state.roots]

        return self._start_index(roots, retry_failed, adds_roots=False)

    def confirm_empty(self, folder: PathLike) -> Job:
        """Begin to remove the pictures of an empty folder, which is otherwise taken to be offline.

        It is one of the library's folders, or a mount or link in one, and stays in the library.
        """
        path = spelled_as_in(self.roots(), folder)

        def roots(state: State) -> list[Root]:
            owners = [root for root in state.roots.values() if path in (root.path, *root.mounts)]
            if not owners:
                raise NotFound(f"{path} is not one of the library's folders.")
            return owners

        roots(self.store.state())
        if not is_empty(path):
            raise BadInput(f"{path} is not an empty folder: it holds files, or cannot be read.")
        return self._start_index(roots, retry_failed=False, adds_roots=False, emptied=[path])

    def roots(self) -> dict[str, Root]:
        """The library's folders by path, with the options that their rescans repeat."""
        return dict(self.store.state().roots)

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

    def _start_index(
        self, roots: Roots, retry_failed: bool, adds_roots: bool, emptied: Sequence[str] = ()
    ) -> Job:
        roots(self.store.state())  # A bad request is refused before a store is made for it.

        def request() -> Job:
            return request_index(
                self.store,
                roots,
                retry_failed=retry_failed,
                adds_roots=adds_roots,
                emptied=emptied,
                unattended=self.runner.status(self.store).interrupted,
            )

        return self._start("index", request)


def _given(options: RescanOptions, declared: type) -> dict[str, Any]:
    return {k: value for k, value in declared_in(options, declared).items() if value is not None}
