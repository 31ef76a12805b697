"""The files of some pictures as they are on disk now, each once, however many paths it has.

No file may be spare for the sake of one that is gone, or that is the very same file.
"""

import datetime
import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from edgel.collection.folders import NOTHING, Companions, Folders, Labels, labels_of
from edgel.collection.same_file import same_files
from edgel.indexing.name_dates import date_in_name
from edgel.paths import composed, resolved
from edgel.store.segments.columns import Mask, Rows
from edgel.store.segments.keys import hex_ids, id_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables.catalogue import Catalogue, taken_at
from edgel.store.unchanged import is_unchanged, recorded_stamps
from edgel.system import remote_mounts


class FileSummary(NamedTuple):
    """A few columns of the catalogue. Making a `File` takes longer than checking it on disk."""

    row: int
    id: str
    path: str
    size: int
    width: int
    height: int


@dataclass(eq=False, slots=True)
class Entry:
    """One name in one folder: what a user removes."""

    file: FileSummary
    listed: bool
    """Whether the search asked about it."""
    name: str
    real: str
    """The path with every link to a folder resolved."""
    target: str
    """`real`, or for a link the path that it leads to."""
    own_status: os.stat_result
    status: os.stat_result
    """`own_status`, or for a link that of its target."""
    in_library: bool
    taken: datetime.datetime | None
    """The time of the shot, if the file itself records one."""
    labels: Labels
    content: int = 0
    """Equal for entries of one picture that lead to the same bytes on disk."""
    paths: tuple[str, ...] = ()
    """Every way to it: through links to folders, and through mounts."""
    companions: Companions = NOTHING
    companion_paths: frozenset[str] = NOTHING
    name_date: datetime.datetime | None = field(init=False)
    """The date in its name, unless the file records that day or an earlier one."""

    def __post_init__(self) -> None:
        date = date_in_name(composed(self.name))
        self.name_date = None if date is None or self._was_taken_by(date) else date

    def has_date_of(self, other: "Entry") -> bool:
        """Whether the date in the other's name is still known if only this file is kept."""
        if (date := other.name_date) is None or self._was_taken_by(date):
            return True
        own = self.name_date
        return own is not None and date in (own, own.replace(hour=0, minute=0, second=0))

    def _was_taken_by(self, date: datetime.datetime) -> bool:
        # A later date in a name only says when the picture was sent or exported.
        return self.taken is not None and self.taken.date() <= date.date()

    @property
    def is_link(self) -> bool:
        return self.target != self.real

    @property
    def frees(self) -> int:
        return 0 if self.is_link or self.status.st_nlink > 1 else self.file.size


def on_disk(
    snapshot: Snapshot, ids: Collection[str], listed: Mask
) -> tuple[dict[str, list[Entry]], int]:
    """The entries by picture id, and how many listed files are offline or have changed.

    `listed` marks rows of the catalogue. The others count too, as links and as other paths.
    """
    rows = snapshot.catalogue.rows_showing(id_keys(ids))
    asked = set(rows[listed[rows]].tolist())
    seconds = snapshot.pictures.take("taken", snapshot.pictures.rows_of(ids)).tolist()
    taken = dict(zip(ids, map(taken_at, seconds), strict=True))
    folders, remote, found = Folders(), remote_mounts(), defaultdict(list)
    for file in _unchanged(snapshot.catalogue, rows):
        with suppress(OSError):
            entry = _entry(file, file.row in asked, taken[file.id], folders)
            found[file.id].append(entry)
    absent = len(asked) - sum(entry.listed for same in found.values() for entry in same)
    return {picture: _merged(same, folders, remote) for picture, same in found.items()}, absent


def _unchanged(catalogue: Catalogue, rows: Rows) -> Iterator[FileSummary]:
    ids, paths = hex_ids(catalogue.take("id", rows)), catalogue.paths(rows)
    numbers = (catalogue.take(name, rows).tolist() for name in ("size", "width", "height"))
    files = map(FileSummary._make, zip(rows.tolist(), ids, paths, *numbers, strict=True))
    for file, stamp in zip(files, recorded_stamps(catalogue, rows), strict=True):
        if is_unchanged(file.path, file.id, file.size, stamp):
            yield file


def _entry(
    file: FileSummary, listed: bool, taken: datetime.datetime | None, folders: Folders
) -> Entry:
    folder, name = os.path.split(file.path)
    real_folder = folders.real(folder)
    real = target = file.path if real_folder == folder else os.path.join(real_folder, name)
    own = status = os.lstat(file.path)
    if stat.S_ISLNK(own.st_mode):
        status, target = os.stat(real), resolved(real)
    in_library = folders.is_in_library(folder) or folders.is_in_library(real_folder)
    labels = labels_of(file.path)
    return Entry(file, listed, name, real, target, own, status, in_library, taken, labels)


def _merged(found: list[Entry], folders: Folders, remote: Collection[str]) -> list[Entry]:
    """A picture's entries, with all the paths that lead to one name merged into one entry."""
    found.sort(key=lambda each: (not each.listed, each.real != each.file.path, each.file.path))
    names = contents = same_files([(each.real, each.own_status) for each in found], remote)
    if any(each.is_link for each in found):
        contents = same_files([(each.target, each.status) for each in found], remote)
    entries: dict[int, Entry] = {}
    for each, name, content in zip(found, names, contents, strict=True):
        each.content = content
        entry = entries.setdefault(name, each)
        entry.paths += tuple({each.file.path, each.real})
        entry.in_library |= each.in_library
        if entry.listed and (companions := folders.companions(each.file.path)):
            entry.companions |= {*companions.values()}
            entry.companion_paths |= {*companions}
    return [*entries.values()]
