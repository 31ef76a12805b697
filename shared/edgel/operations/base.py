"""What every part of `Library` shares."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from edgel import system
from edgel.indexing.uploads import is_upload, uploads_root
from edgel.operations.query_input import listed
from edgel.paths import PathLike, spelled_as_in, spellings_among
from edgel.runners.local import LocalRunner
from edgel.runners.protocol import Runner
from edgel.schema.filters import FilterArguments
from edgel.settings import settings
from edgel.store.log.state import State
from edgel.store.store import Store
from edgel.store.tables.browsing import FolderIndex
from edgel.store.tables.filtering import require_in_library


def declared_in(keywords: Mapping[str, Any], declared: type) -> dict[str, Any]:
    """A call's keywords, which must be among those of a `TypedDict`."""
    if unknown := keywords.keys() - declared.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return dict(keywords)


class LibraryBase:
    def __init__(self, store: PathLike | None = None, runner: Runner | None = None) -> None:
        system.prepare_process()
        self.store = Store(store or settings().store)
        self.runner = runner or LocalRunner()
        self._local_runner = self.runner if isinstance(self.runner, LocalRunner) else LocalRunner()

    @property
    def path(self) -> Path:
        """The store's folder."""
        return self.store.path

    def _with_known_folders(
        self, keywords: Mapping[str, Any], declared: type = FilterArguments
    ) -> dict[str, Any]:
        checked = declared_in(keywords, declared)
        return checked | {"folders": self._known_folders(checked.get("folders"))}

    def _known_folders(self, folders: PathLike | Sequence[PathLike] | None) -> list[str]:
        """A filter's folders as the library spells them. One that it lacks is an error."""
        if not (typed := listed(folders)):
            return []
        state, snapshot = self.store.state_and_snapshot()
        paths = [self._filter_folder(state, folder) for folder in typed]
        if not all(path.isascii() for path in paths):
            known = FolderIndex.of(snapshot).counts
            paths = [each for path in paths for each in spellings_among(known, path)]
        for path in paths:
            require_in_library(path, state, snapshot.catalogue)
        return paths

    def _filter_folder(self, state: State, folder: PathLike) -> str:
        """A folder of the uploads is also known by the name that it was given in `add`."""
        path = spelled_as_in(state.roots, folder)
        if state.covers(path) and os.path.isdir(path):
            return path
        category = os.path.normpath(uploads_root(self.store) / folder)
        return category if is_upload(self.store, category) and os.path.isdir(category) else path
