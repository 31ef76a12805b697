"""The user's word that pictures are not duplicates, or that identical files are all wanted.

The store keeps each as a tuple of ids: distinct ones, or one id once for each wanted file.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from edgel.schema.collection import Dismissal
from edgel.store.snapshot import Snapshot

Ids = tuple[str, ...]
FILES_SHOWN = 20


class Dismissals:
    def __init__(self, dismissed: Iterable[Ids]) -> None:
        self._numbers: defaultdict[str, set[int]] = defaultdict(set)
        self._wanted: dict[str, int | None] = {}
        for number, ids in enumerate(dismissed):
            if len(set(ids)) > 1:
                for picture in ids:
                    self._numbers[picture].add(number)
            else:  # Format 1 did not count the files.
                self._wanted[ids[0]] = len(ids) if len(ids) > 1 else None

    def naming(self, picture: str) -> set[int]:
        """Two pictures that share one of these numbers are never listed together."""
        return self._numbers.get(picture, set())

    def wanted_files(self, picture: str) -> int | None:
        """How many of a picture's files were there when the user kept them all; None for any."""
        return self._wanted.get(picture, 0)


def key_of(ids: Ids) -> str:
    return hashlib.sha256("".join(sorted(set(ids))).encode()).hexdigest()[:16]


def described(snapshot: Snapshot, dismissed: Sequence[Ids]) -> list[Dismissal]:
    files = snapshot.files({picture for ids in dismissed for picture in ids})
    found = []
    for ids in dismissed:
        distinct = sorted(set(ids))
        shown = islice(chain.from_iterable(files[picture] for picture in distinct), FILES_SHOWN)
        found.append(Dismissal(key=key_of(ids), ids=distinct, files=[*shown]))
    return found
