"""A method's vectors, for the jobs that compare the library's pictures with each other."""

from edgel.search import methods
from edgel.search.query import MethodName
from edgel.search.space import Floats, Space, stored_vectors
from edgel.store.columns import Rows
from edgel.store.snapshot import Snapshot


def usable_method(snapshot: Snapshot, name: MethodName) -> MethodName:
    """`name`, or `classic` if some pictures were indexed without the model that it needs."""
    return methods.choose(snapshot, name, snapshot.live)[0].name


def fused_vectors(snapshot: Snapshot, name: MethodName, rows: Rows) -> Floats:
    """Centred unit rows. Their dot products are the method's scores before any re-ranking."""
    weights = methods.METHODS[name].weights
    return Space.of_library(snapshot, weights).fused(stored_vectors(snapshot, weights, rows))
