"""The files that failed, grouped by reason, and those that were indexed although cut off."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice, zip_longest

import numpy as np

from edgel.schema.problems import Failure, FailureGroup
from edgel.store.columns import Mask, Rows
from edgel.store.snapshot import Snapshot

INCOMPLETE = "the file is cut off, so a part of the picture is missing"

# Reasons that differ only in their numbers, such as a file's size, are one reason.
_NUMBER = re.compile(r"(\b\d[\d.,]*(?:e\+\d+)?\b|…)")


def incomplete_files(snapshot: Snapshot) -> Mask:
    """The indexed files that have a reason."""

    def compute() -> Mask:
        catalogue = snapshot.catalogue
        return catalogue.indexed & catalogue.where(lambda s: np.diff(s["reason_offsets"]) > 0)

    return snapshot.memo("incomplete files", compute)


class Problems:
    """The lists are in the order of paths, so that pages follow each other."""

    def __init__(self, snapshot: Snapshot) -> None:
        catalogue = self._catalogue = snapshot.catalogue
        self.incomplete = self._listed(np.flatnonzero(incomplete_files(snapshot)))
        self.failed = self._listed(np.flatnonzero(catalogue.listed & ~catalogue.indexed))
        wordings = {reason: _wording(reason) for reason in {each.reason for each in self.failed}}
        self._by_wording: dict[tuple[str, ...], list[Failure]] = defaultdict(list)
        for failure in self.failed:
            self._by_wording[wordings[failure.reason]].append(failure)
        self.groups = [
            FailureGroup(reason=_common_reason(files), count=len(files))
            for files in sorted(self._by_wording.values(), key=len, reverse=True)
        ]

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Problems":
        return snapshot.memo("problems", lambda: cls(snapshot))

    def failed_for(self, reason: str) -> list[Failure]:
        """The files of the group with this reason."""
        return self._by_wording.get(_wording(reason), [])

    def some_failed(self, count: int | None) -> list[Failure]:
        """Taken from each group in turn, so that many of one kind hide none of another."""
        in_turn = filter(None, chain.from_iterable(zip_longest(*self._by_wording.values())))
        return sorted(islice(in_turn, count), key=lambda failure: failure.path)

    def _listed(self, rows: Rows) -> list[Failure]:
        reasons = map(os.fsdecode, self._catalogue.take_bytes("reason", rows))
        pairs = sorted(zip(self._catalogue.paths(rows), reasons, strict=True))
        return [Failure(path=path, reason=reason) for path, reason in pairs]


def _wording(reason: str) -> tuple[str, ...]:
    return tuple(_NUMBER.split(reason)[::2])


def _common_reason(files: Sequence[Failure]) -> str:
    """The reason, with an ellipsis for each number in which the files differ."""
    pieces = zip(*map(_NUMBER.split, {file.reason for file in files}), strict=True)
    return "".join(piece[0] if len(set(piece)) == 1 else "…" for piece in pieces)
