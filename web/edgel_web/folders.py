"""The part of the server's disk that web users may see and index."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

from edgel import system
from edgel.errors import BadInput, NotFound
from edgel.indexing.walk import is_hidden
from edgel.library import Library
from edgel.operations.indexing import IndexOptions
from edgel.paths import absolute, is_within, resolved
from edgel.schema.job import Job
from edgel.schema.record import Record
from edgel_web.errors import Forbidden

MOST_LISTED = 2000


class DiskFolder(Record):
    path: str | None
    """Null for the list of allowed roots."""
    parent: str | None
    """Null where the parent is not allowed."""
    folders: list[str]
    more: bool = False
    """Whether the list was cut short."""


def trimmed(path: str) -> str:
    """Without the spaces that pasting leaves around a path, unless they belong to its name."""
    return path if os.path.exists(path) else path.strip() or path


class Passes(TypedDict):
    """Indexing options for the folders and uploads that web users add. None keeps a folder's."""

    model: bool
    words: bool | None
    ocr: bool | None


class AllowedFolders:
    def __init__(
        self, library: Library, roots: Iterable[str], passes: Passes, all_drives: bool
    ) -> None:
        self._library, self.passes = library, passes
        self._given, self._all_drives = [*map(absolute, roots)], all_drives

    @property
    def roots(self) -> tuple[str, ...]:
        """Drives come and go while the server runs."""
        drives = system.drives() if self._all_drives else ()
        return tuple(dict.fromkeys([*self._given, *map(absolute, drives)]))

    def listing(self, folder: str | None) -> DiskFolder:
        if folder is None:
            return DiskFolder(path=None, parent=None, folders=[*filter(os.path.isdir, self.roots)])
        path, roots = self._checked(folder), self.roots
        try:
            with system.scandir(os.fsencode(path)) as entries:
                shown = [os.fsdecode(entry.path) for entry in entries if _shows(entry, roots)]
        except (FileNotFoundError, NotADirectoryError):
            raise NotFound(f"There is no folder {path}.") from None
        except OSError as error:
            raise BadInput(f"Cannot read the folder {path}: {error.strerror}.") from None
        parent, inside = os.path.dirname(path), sorted(shown, key=str.casefold)
        return DiskFolder(
            path=path,
            parent=parent if parent != path and is_within(parent, roots) else None,
            folders=inside[:MOST_LISTED],
            more=len(inside) > MOST_LISTED,
        )

    def start_index(self, path: str, **asked: Unpack[IndexOptions]) -> Job:
        """Index a folder. Links that were followed before stay so."""
        path = self._checked(path)
        known = self._library.roots().get(path)
        before = known.links_within if known else ()
        within = None if before is None else [*{*before, *self.roots} - {path}]
        options: dict[str, Any] = {**self.passes, **asked, "links_within": within}
        # Asking for words turns the models on, even under --no-model.
        options["model"] = self.passes["model"] or bool(asked.get("words"))
        return self._library.start_index(path, **options)

    def may_serve(self, real_path: str) -> bool:
        fixed = *self._given, *self._library.roots()
        return is_within(real_path, fixed) or is_within(real_path, self.roots)

    def _checked(self, folder: str) -> str:
        path = absolute(trimmed(folder))
        if not is_within(path, self.roots):
            raise Forbidden(
                f"{folder} is outside the folders that this server may read. "
                "Its operator can allow more with EDGEL_ALLOW."
            )
        return path


def _shows(entry: system.Entry, roots: Sequence[str]) -> bool:
    if is_hidden(entry) or not os.path.isdir(entry.path):
        return False
    return not entry.is_symlink() or is_within(resolved(os.fsdecode(entry.path)), roots)
