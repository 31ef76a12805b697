"""Listing the picture files under a root."""

import fnmatch
import glob
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field

import psutil

from edgel.images.formats import is_picture_name, starts_like_a_picture
from edgel.paths import is_within
from edgel.schema.root import Root
from edgel.store.marker import MARKER
from edgel.store.unchanged import StampValues, stamp_of

# Trash, and the thumbnails and snapshots of NAS systems. Hidden folders are passed over too.
CLUTTER_FOLDERS = frozenset(
    name.encode()
    for name in (
        *("#recycle", "$recycle.bin", "@recycle", "recycler", "network trash folder"),
        *("@eadir", "@__thumb", "#snapshot", "@recently-snapshot"),
        *("__macosx", "lost+found", "system volume information"),
    )
)
CLUTTER_FILES = (b"._", b".trashed-", b".pending-")
_STORE_MARKER = MARKER.encode()


@dataclass
class Listing:
    paths: list[bytes] = field(default_factory=list)
    stamps: list[StampValues] = field(default_factory=list)
    mounts: set[str] = field(default_factory=set)
    unreadable: set[str] = field(default_factory=set)
    barred: set[str] = field(default_factory=set)
    """Links that lead outside `Root.links_within`."""


def holds_anything(folder: str) -> bool:
    """False for a folder that is missing, unreadable or empty, as an absent drive's is."""
    try:
        with os.scandir(folder) as entries:
            return any(not entry.name.startswith(".") for entry in entries)
    except OSError:
        return False


def walk(root: Root, all_roots: Collection[str]) -> Listing:
    """The files that belong to `root`. Those under another root belong to that one."""
    return _Walk(root, {root.path, *all_roots}).run()


class _Walk:
    def __init__(self, root: Root, roots: set[str]) -> None:
        self._root, self._roots = root, roots
        self._mount_points = {mount.mountpoint for mount in psutil.disk_partitions(all=True)}
        self._excluded = _any_of([*root.exclude, *map(glob.escape, root.forgotten)])
        self._visited: set[tuple[int, int]] = set()
        self._links: list[bytes] = []
        self._listing = Listing()

    def run(self) -> Listing:
        self._descend(os.fsencode(self._root.path))
        # Links come last and in order, so that a folder is always found under the same name.
        while self._links:
            self._links.sort(reverse=True)
            self._follow(self._links.pop())
        return self._listing

    def _follow(self, link: bytes) -> None:
        target = os.fsdecode(os.path.realpath(link))
        loops_back = is_within(self._root.path, [target])
        if not loops_back and not is_within(target, self._roots) and self._may_lead_to(link):
            self._listing.mounts.add(os.fsdecode(link))
            self._descend(link)

    def _descend(self, top: bytes) -> None:
        folders = [top]
        while folders:
            folder = folders.pop()
            try:
                folders += self._list(folder)
            except FileNotFoundError:
                pass
            except OSError:
                self._listing.unreadable.add(os.fsdecode(folder))

    def _list(self, folder: bytes) -> list[bytes]:
        """Record a folder's pictures, and return its subfolders."""
        stat = os.stat(folder + b"/.")  # Fails if the folder may be listed but not entered.
        if (stat.st_dev, stat.st_ino) in self._visited:
            return []
        self._visited.add((stat.st_dev, stat.st_ino))
        with os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
        if _STORE_MARKER in entries:
            return []
        subfolders = []
        for name, entry in entries.items():
            if self._excluded and self._is_excluded(entry):
                continue
            if not _is_folder(entry):
                self._record(entry)
            elif name.startswith(b".") or name.lower() in CLUTTER_FOLDERS:
                continue
            elif entry.is_symlink():
                self._links.append(entry.path)
            elif (path := os.fsdecode(entry.path)) not in self._roots:
                subfolders.append(entry.path)
                if path in self._mount_points:
                    self._listing.mounts.add(path)
        return subfolders

    def _record(self, entry: os.DirEntry[bytes]) -> None:
        name = entry.name
        if name.startswith(CLUTTER_FILES) or (
            entry.is_symlink() and not self._may_lead_to(entry.path)
        ):
            return
        if is_picture_name(name) or (b"." not in name and _sniffs_as_picture(entry)):
            try:
                stamp = stamp_of(entry.stat())
            except OSError:
                stamp = (0, 0, 0, 0)  # A dead link, say: reading it will name the cause.
            self._listing.paths.append(entry.path)
            self._listing.stamps.append(stamp)

    def _is_excluded(self, entry: os.DirEntry[bytes]) -> bool:
        assert self._excluded
        return any(self._excluded.match(os.fsdecode(text)) for text in (entry.name, entry.path))

    def _may_lead_to(self, link: bytes) -> bool:
        within = self._root.links_within
        allowed = within is None or is_within(os.fsdecode(os.path.realpath(link)), within)
        if not allowed and (os.path.isdir(link) or is_picture_name(os.path.basename(link))):
            self._listing.barred.add(os.fsdecode(link))
        return allowed


def _any_of(patterns: Collection[str]) -> re.Pattern[str] | None:
    """Patterns with a slash match whole paths; the others match names."""
    expressions = [("" if "/" in p else "(?!/)") + fnmatch.translate(p) for p in patterns]
    return re.compile("|".join(expressions)) if patterns else None


def _is_folder(entry: os.DirEntry[bytes]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself.
        return False


def _sniffs_as_picture(entry: os.DirEntry[bytes]) -> bool:
    try:
        if not entry.is_file():
            return False
        with open(entry.path, "rb") as file:
            return starts_like_a_picture(file.read(32))
    except OSError:
        return False
