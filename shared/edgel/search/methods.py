"""The search methods."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from edgel.descriptors.aeh import AEH
from edgel.descriptors.base import Descriptor
from edgel.descriptors.color import COLOR
from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.layout import LAYOUT
from edgel.descriptors.orientation import ORIENTATION
from edgel.schema.query import MethodName
from edgel.search import rerank
from edgel.store.columns import Mask
from edgel.store.snapshot import Snapshot


@dataclass(frozen=True)
class Method:
    name: MethodName
    weights: Mapping[Descriptor, float]
    reranker: rerank.Reranker | None = None
    drawn: bool = False
    """Whether the query is a drawing."""

    @property
    def keys(self) -> list[str]:
        return [descriptor.key for descriptor in self.weights]


METHODS: dict[MethodName, Method] = {
    method.name: method
    for method in (
        Method("look", {EMBEDDING: 1, COLOR: 0.08, EDGES: 0.15}, rerank.by_neighbours),
        Method("pose", {EMBEDDING: 1, LAYOUT: 0.5, EDGES: 0.4, ORIENTATION: 0.05}),
        Method("sketch", {EMBEDDING: 1.2, LAYOUT: 1, EDGES: 0.35}, rerank.by_details, drawn=True),
        Method("copy", {EMBEDDING: 1, COLOR: 0.4}, rerank.by_geometry),
        Method("classic", {EDGES: 1, COLOR: 1}, rerank.by_neighbours),
        Method("color", {COLOR: 1}),
        Method("orientation", {ORIENTATION: 1}),
        Method("aeh", {AEH: 1}, rerank.by_color),
    )
}


def choose(snapshot: Snapshot, name: MethodName, rows: Mask) -> tuple[Method, list[str]]:
    """The method, or its stand-in and why, if some of `rows` lack what the model computes."""
    method = METHODS[name]
    if EMBEDDING in method.weights and (lacking := count_lacking(snapshot, method, rows)):
        cause = (
            f"{lacking:,} of {rows.sum():,} pictures were indexed without the model. "
            "Index their folders again, with the model, to fill them in."
        )
        return stand_in(method, cause)
    return method, []


def count_lacking(snapshot: Snapshot, method: Method, rows: Mask) -> int:
    return sum(
        int(rows[span].sum())
        for segment, span in snapshot.pictures.spans()
        if not all(key in segment for key in method.keys)
    )


def stand_in(method: Method, cause: str) -> tuple[Method, list[str]]:
    classic = METHODS["classic"]
    if method.drawn:
        classic = replace(classic, weights={EDGES: 1}, reranker=method.reranker, drawn=True)
    return classic, [f"Ranked by classic, not {method.name}. {cause}"]
