"""Searching a library in which some pictures lack a descriptor.

That is normal while the second pass runs, after indexing without a model, and after a descriptor's
version rises. Each picture is then scored by the descriptors that it has.
"""

from dataclasses import replace

import numpy as np

from edgel.descriptors.base import Descriptor
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.search.methods import CLASSIC, Method, method_named
from edgel.store.columns import Mask
from edgel.store.snapshot import Snapshot


def choose(snapshot: Snapshot, name: str, rows: Mask) -> tuple[Method, list[str]]:
    """The method as it can rank `rows`, and notes on what they lack."""
    method = method_named(name)
    lacking = {d: rows & ~snapshot.pictures.having(d.key) for d in method.weights}
    total = int(np.count_nonzero(rows))
    absent = [d for d in lacking if total and np.count_nonzero(lacking[d]) == total]
    if EMBEDDING in absent:
        return fallback(method, _why_lacking(snapshot, EMBEDDING, rows, total))
    notes = []
    if EMBEDDING in lacking and lacking[EMBEDDING].any():
        cause = _why_lacking(snapshot, EMBEDDING, lacking[EMBEDDING], total)
        notes.append(f"{cause} Until then they are ranked by edges and color alone.")
    return (method.without(*absent) if len(absent) < len(lacking) else method), notes


def fallback(method: Method, cause: str) -> tuple[Method, list[str]]:
    """What ranks in a method's place when the model cannot, and a note that says so."""
    classic = CLASSIC
    if "drawing" in method.suits:
        classic = replace(
            CLASSIC, weights={EDGES: 1}, scanner=method.scanner, reranker=method.reranker
        )
    return classic, [f"Ranked by classic, not {method.name}. {cause}"]


def _why_lacking(snapshot: Snapshot, descriptor: Descriptor, lacking: Mask, total: int) -> str:
    counted = f"{np.count_nonzero(lacking):,} of {total:,} pictures"
    keys = snapshot.pictures.descriptor_keys
    versions = [key for key in keys if key.partition("@")[0] == descriptor.name]
    if any((lacking & snapshot.pictures.having(key)).any() for key in versions):
        return f"{counted} were described by another version of Edgel. Rescan their folders."
    return f"{counted} were indexed without the model. Index their folders again, with the model."
