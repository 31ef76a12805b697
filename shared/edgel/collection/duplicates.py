"""Groups of identical files, and of edited copies, each with the file that is best kept."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Literal

import numpy as np

from edgel.collection.links import Links
from edgel.collection.presence import intact_paths, once_each
from edgel.descriptors.embedding import EMBEDDING
from edgel.schema.answer import File
from edgel.schema.collection import DuplicateGroup, Duplicates, DuplicatesRequest
from edgel.store.snapshot import Snapshot
from edgel.text import counted

_WITHOUT_MODEL = "Some pictures were indexed without the model, so a few crops may be missed."


def duplicates(snapshot: Snapshot, request: DuplicatesRequest) -> Duplicates:
    """A picture with identical files and edited copies is in a group of each kind."""
    allowed = snapshot.allowed(request)
    with closing(Links(snapshot, allowed)) as links:
        repeated = np.flatnonzero(allowed & (snapshot.file_counts > 1))
        rows = np.union1d(repeated, np.fromiter(links.copies, np.intp))
        ids = dict(zip(rows.tolist(), snapshot.pictures.ids(rows), strict=True))
        by_id = snapshot.files(ids.values(), request)
        listed = [file for same in by_id.values() for file in same]
        intact = intact_paths(snapshot.catalogue, listed)
        there = {row: [file for file in by_id[ids[row]] if file.path in intact] for row in ids}
        files = {
            row: found for row in ids if (found := once_each(sorted(there[row], key=_originality)))
        }
        best = {row: same[0] for row, same in files.items()}
        stars = list(_stars(links, best, snapshot.dismissed))

    wanted_twice = {dismissed[0] for dismissed in snapshot.dismissed if len(dismissed) == 1}
    files = {row: same[:1] if ids[row] in wanted_twice else same for row, same in files.items()}
    groups = [_group("identical", same) for same in files.values() if len(same) > 1]
    groups += [_group("copy", [file for row in star for file in files[row]]) for star in stars]
    groups.sort(key=lambda group: (group.kind == "copy", -_spare_bytes(group), group.keep))
    embedded = snapshot.pictures.having(EMBEDDING.key)[allowed].all()
    notes = [] if embedded else [_WITHOUT_MODEL]
    if absent := len(listed) - len(intact):
        notes.append(f"Left out as offline or changed since indexing: {counted(absent, 'file')}.")
    return Duplicates(groups=groups, notes=notes)


def _stars(
    links: Links, files: dict[int, File], dismissed: Iterable[tuple[str, ...]]
) -> Iterator[list[int]]:
    """Groups, best picture first, in which every picture is a copy of one and the same picture.

    A copy of a copy is not taken on trust, or small differences would add up along a chain.
    """
    dismissals: defaultdict[str, set[int]] = defaultdict(set)
    for number, ids in enumerate(dismissed):
        for picture_id in ids:
            dismissals[picture_id].add(number)

    def merit(row: int) -> tuple[int, int, int, str]:
        file = files[row]
        return links.loss[row], -file.width * file.height, -file.size, file.id

    free = links.copies.keys() & files.keys()
    for centre in sorted(free, key=lambda r: (links.loss[r], -len(links.copies[r]), merit(r))):
        if centre not in free:
            continue
        free.remove(centre)
        star, barred = [centre], set(dismissals[files[centre].id])
        for member in star:  # It grows as its members' copies are taken in.
            for row in sorted(links.copies[member] & free, key=merit):
                if barred.isdisjoint(dismissals[files[row].id]) and links.are_copies(centre, row):
                    free.remove(row)
                    star.append(row)
                    barred |= dismissals[files[row].id]
        if len(star) > 1:
            yield sorted(star, key=merit)


def _originality(file: File) -> tuple[bool, str, int, str]:
    """Among identical files: never a link, which needs its target; the oldest; the plainest."""
    return os.path.islink(file.path), file.date, len(file.path), file.path


def _group(kind: Literal["identical", "copy"], files: list[File]) -> DuplicateGroup:
    paths = [file.path for file in files]
    return DuplicateGroup(kind=kind, paths=paths, keep=paths[0], files=files)


def _spare_bytes(group: DuplicateGroup) -> int:
    return sum(file.size for file in group.files[1:])
