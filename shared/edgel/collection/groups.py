"""A catalogue partitioned into classes by average linkage, after Di Sciascio and Celentano."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from edgel.collection.cells import Reader, blocks, centres_of
from edgel.collection.linkage import MicroClusters, partition
from edgel.descriptors.orientation import ORIENTATION
from edgel.errors import BadInput
from edgel.schema.answer import File
from edgel.schema.collection import Group, Groups, GroupsRequest
from edgel.search import coverage, methods
from edgel.search.fusion import Floats, Space, in_id_order, stored_vectors, unit
from edgel.store.columns import Rows
from edgel.store.snapshot import Snapshot

LINKED_EXACTLY = 4096
"""More pictures than this are first gathered into clumps by k-means."""
FEWEST_CLUMPS = 1024
SAMPLE_PER_CLUMP = 16
DIMENSIONS = 128
MOST_DESCRIBED_FILES = 100_000


def groups(snapshot: Snapshot, request: GroupsRequest) -> Groups:
    allowed = snapshot.allowed(request)
    method, notes = coverage.choose(snapshot, request.method, allowed)
    rows = in_id_order(snapshot, np.flatnonzero(allowed & snapshot.pictures.having(*method.keys)))
    if outdated := allowed.sum() - len(rows):
        notes.append(f"{outdated:,} pictures are left out until their folders are indexed again.")
    if not len(rows):
        return Groups(method=method.name, groups=[], notes=notes)
    found = classes(rows, partial(_vectors, snapshot, method), request.count)
    if request.count and len(found) < request.count:
        notes.append(f"These pictures make only {len(found):,} of the groups asked for.")
    described = MOST_DESCRIBED_FILES // len(found) if len(rows) > MOST_DESCRIBED_FILES else None
    made = [_group(_files(snapshot, members, request), described) for members in found]
    made.sort(key=lambda group: (-len(group.paths), group.paths[0]))
    return Groups(method=method.name, groups=made, notes=notes)


def classes(rows: Rows, read: Reader, count: int | None) -> list[Rows]:
    """The rows of each class, the most typical first."""
    if len(rows) <= LINKED_EXACTLY:
        clumps = MicroClusters(read(rows), np.ones(len(rows), np.intp))
        homes, fits = np.arange(len(rows)), np.ones(len(rows), np.float32)
    elif count and count > LINKED_EXACTLY:
        raise BadInput(f"Ask for at most {LINKED_EXACTLY:,} groups.")
    else:
        wanted = min(max(FEWEST_CLUMPS, 4 * (count or 0)), LINKED_EXACTLY)
        clumps, homes, fits = _clumped(rows, read, wanted)
    labels = partition(clumps, count)
    typical = np.vecdot(clumps.means, clumps.pooled(labels).means[labels])[homes] * fits
    order = np.lexsort((-typical, labels[homes]))
    return np.split(rows[order], np.cumsum(np.bincount(labels[homes]))[:-1])


def _clumped(rows: Rows, read: Reader, count: int) -> tuple[MicroClusters, Rows, Floats]:
    """MicroClusters in the main dimensions; and each row's clump, and its cosine with that."""
    first = read(rows[:LINKED_EXACTLY])
    axes = np.linalg.eigh(first.T @ first)[1][:, -DIMENSIONS:].copy()
    sample = rows[: count * SAMPLE_PER_CLUMP]
    centres = centres_of(np.vstack([read(sample[b]) @ axes for b in blocks(len(sample))]), count)
    sums = np.zeros_like(centres)
    homes, fits = np.empty(len(rows), np.intp), np.empty(len(rows), np.float32)
    for block in blocks(len(rows)):
        vectors = unit(read(rows[block]) @ axes)
        likeness = vectors @ centres.T
        homes[block], fits[block] = likeness.argmax(axis=1), likeness.max(axis=1)
        np.add.at(sums, homes[block], vectors)
    used, homes, sizes = np.unique(homes, return_inverse=True, return_counts=True)
    return MicroClusters.of_sums(sums[used], sizes), homes, fits


def _vectors(snapshot: Snapshot, method: methods.Method, rows: Rows) -> Floats:
    vectors = stored_vectors(snapshot, method.weights, rows)
    if method.name == "orientation":  # The paper's own cosine, with no mean taken off.
        return unit(vectors[ORIENTATION])
    return Space.of_library(snapshot, method.weights).fused(vectors)


def _files(snapshot: Snapshot, rows: Rows, request: GroupsRequest) -> Iterator[File]:
    for block in blocks(len(rows)):
        for same in snapshot.files(snapshot.pictures.ids(rows[block]), request).values():
            yield from same


def _group(files: Iterator[File], most_described: int | None) -> Group:
    described = list(islice(files, most_described))
    return Group(paths=[file.path for file in chain(described, files)], files=described)
