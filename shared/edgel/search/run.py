"""The steps of a search: parse -> filter -> candidates -> re-rank -> answer."""

from edgel.errors import EmptyLibrary
from edgel.schema.answer import Answer
from edgel.schema.query import Query
from edgel.search.answer import answer_of
from edgel.search.plan import Plan
from edgel.search.query.encoder import QueryEncoder, Uploads
from edgel.search.ranking import rank
from edgel.search.understanding.interpretation import Interpretation
from edgel.store.segments.columns import Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.row_set import RowSet

VERSION = 5
"""Part of the cache key: raise it whenever a query's answer changes."""


def search(snapshot: Snapshot, query: Query, uploads: Uploads) -> Answer:
    """Answer a query. A picture id that is not among `uploads` names a picture of the library."""
    if not snapshot.live_set:
        raise EmptyLibrary("The library has no pictures yet. Index a folder first.")
    plan = prepare(snapshot, query, uploads)
    answer = answer_of(plan, rank(plan)).replace(query=query.picture or query.text or "")
    return plan.interpretation.annotated(answer)


def prepare(snapshot: Snapshot, query: Query, uploads: Uploads, within: Rows | None = None) -> Plan:
    """Parse the query and apply its filters, to all pictures or to those `within`."""
    allowed = snapshot.allowed_set(query)
    if within is not None:
        allowed = RowSet(snapshot.pictures, allowed.mask & snapshot.pictures.mask_at(within))
    interpretation = Interpretation(snapshot, query, allowed)
    encoder = QueryEncoder(snapshot, query.replace(text=interpretation.subject), uploads)
    return Plan(encoder, allowed, interpretation)
