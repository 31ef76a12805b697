"""Which descriptors some pictures lack, and which method can rank them all the same.

Pictures lack descriptors while the second pass runs, after indexing without a model, and after a
descriptor's version rises. A method's fallback is used only if no picture has what it needs.
"""

from typing import NamedTuple

from edgel.descriptors.base import Descriptor
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.registry import SECOND_PASS
from edgel.errors import EmptyLibrary
from edgel.search.methods import Method, method_named
from edgel.store.snapshot import Snapshot
from edgel.store.tables.row_set import RowSet


class Gap(NamedTuple):
    everywhere: bool
    note: str
    """How many pictures lack the descriptor, why, and what adds it."""


def gaps(snapshot: Snapshot, method: Method, rows: RowSet) -> dict[Descriptor, Gap]:
    """The method's descriptors that some of `rows` lack."""
    found = {}
    for descriptor in method.weights:
        if lacking := rows.split(descriptor.key)[1]:
            counts = f"{_file_count(lacking, snapshot):,} of {_file_count(rows, snapshot):,}"
            note = f"{counts} pictures {_why(snapshot, descriptor, lacking)}"
            found[descriptor] = Gap(len(lacking) == len(rows), note)
    return found


def choose(snapshot: Snapshot, name: str, rows: RowSet) -> tuple[Method, list[str]]:
    """The method that can rank `rows`, and notes on what they lack."""
    method, cause = method_named(name), ""
    while True:
        # With nothing to rank, the whole library decides, so that no model is fetched in vain.
        found = gaps(snapshot, method, rows or snapshot.live_set)
        absent = [found[d] for d in (*SECOND_PASS, EMBEDDING) if d in found and found[d].everywhere]
        if not absent:
            break
        cause = absent[0].note
        if not method.fallback:
            raise EmptyLibrary(f"There is nothing to search by {name} yet. {cause}")
        method = method.fallback
    if method.name != name:
        return method, [fallback_note(method, name, cause)]
    gap = found.get(EMBEDDING)
    return method, [f"{gap.note} Until then they are ranked less well."] if gap else []


def fallback_note(fallback: Method, name: str, cause: str) -> str:
    instead = "without SigLIP" if fallback.name == name else f"by {fallback.name}, not {name}"
    return f"Ranked {instead}. {cause}"


def _file_count(rows: RowSet, snapshot: Snapshot) -> int:
    """A video or a document counts once, whichever of its parts are among `rows`."""
    if not snapshot.parts.segments:
        return len(rows)

    def compute() -> int:
        files = snapshot.held_in(snapshot.pictures, rows.mask) & snapshot.catalogue.indexed
        return int(snapshot.shown_by(files, snapshot.pictures, parts=False).sum())

    return rows.memo("file count", compute)


def _why(snapshot: Snapshot, descriptor: Descriptor, lacking: RowSet) -> str:
    versions = [k for k in snapshot.pictures.descriptor_keys if k.startswith(f"{descriptor.name}@")]
    if any(lacking.split(key)[0] for key in versions):
        return "were described by another version of Edgel. Rescan their folders."
    if descriptor in SECOND_PASS:
        return (
            "are not covered by search for words and objects yet. "
            "The second pass of indexing adds them, in folders for which it is on."
        )
    return "were indexed without the model. Index their folders again, with the model."
