"""The user's word that pictures are not duplicates, or that identical files are all wanted.

The store keeps each dismissal as a tuple with an item for each picture or file:

- `ID` is a picture. Different pictures in one tuple are not duplicates of each other.
- `ID@INODE@N` is the Nth wanted file of a picture. The inode identifies it after a rename.

Release 0.2.0 repeated the bare id for each wanted file, and format 1 gave it once for all.
"""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from edgel.collection.on_disk import Entry
from edgel.schema.answer import File
from edgel.schema.collection import Dismissal
from edgel.store.snapshot import Snapshot

Items = tuple[str, ...]
FILES_SHOWN = 20


class Dismissals:
    def __init__(self, dismissed: Iterable[Items]) -> None:
        self._numbers: defaultdict[str, set[int]] = defaultdict(set)
        self._counts: dict[str, int | None] = {}
        self._inodes: set[str] = set()
        for number, items in enumerate(dismissed):
            counts = Counter(map(_id_of, items))
            self._inodes.update(item.rpartition("@")[0] for item in items)
            for picture, count in counts.items():
                if len(counts) > 1:
                    self._numbers[picture].add(number)
                if count > 1 or len(counts) == 1:  # The newest count holds.
                    self._counts[picture] = count if count > 1 else None

    def naming(self, picture: str) -> set[int]:
        """Two pictures that share one of these numbers are never listed together."""
        return self._numbers.get(picture, set())

    def wanted(self, picture: str, entries: list[Entry]) -> list[Entry]:
        """Those of a picture's files that were there when the user kept them all."""

        def age(entry: Entry) -> tuple[bool, int, bool]:
            # A later copy can have an old modification time, but not an old change time.
            is_known = f"{picture}@{entry.status.st_ino}" in self._inodes
            return not is_known, entry.status.st_ctime_ns, entry.is_link

        return sorted(entries, key=age)[: self._counts[picture]] if picture in self._counts else []


def items_for(files: Sequence[File]) -> Items:
    """The items which say that all these identical files are wanted."""
    inodes = sorted(os.stat(file.path).st_ino if os.path.exists(file.path) else 0 for file in files)
    return tuple(f"{files[0].id}@{inode}@{number}" for number, inode in enumerate(inodes))


def key_of(items: Items) -> str:
    return hashlib.sha256("".join(sorted(set(items))).encode()).hexdigest()[:16]


def described(snapshot: Snapshot, dismissed: Sequence[Items]) -> list[Dismissal]:
    files = snapshot.files({_id_of(item) for items in dismissed for item in items})
    found = []
    for items in dismissed:
        ids = sorted(set(map(_id_of, items)))
        shown = islice(chain.from_iterable(files[picture] for picture in ids), FILES_SHOWN)
        found.append(Dismissal(key=key_of(items), ids=ids, files=[*shown]))
    return found


def _id_of(item: str) -> str:
    return item.partition("@")[0]
