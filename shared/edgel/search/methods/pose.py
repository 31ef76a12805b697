"""`pose`: the embedding, and descriptors of where things lie in the picture."""

from edgel.descriptors.edges import EDGES
from edgel.descriptors.embedding import EMBEDDING
from edgel.descriptors.layout import LAYOUT
from edgel.descriptors.papers.orientation import ORIENTATION
from edgel.search.methods.base import Method
from edgel.search.methods.classic import CLASSIC
from edgel.search.scoring.strengths import Thresholds
from edgel.search.vectors.indexes import BY_FIRST_PASS
from edgel.vector_index.searching import Effort

POSE = Method(
    name="pose",
    label="Same pose",
    description="The same subject, lying and facing the same way.",
    suits=("picture",),
    weights={EMBEDDING: 1, LAYOUT: 0.5, EDGES: 0.4, ORIENTATION: 0.05},
    index=BY_FIRST_PASS,
    # Lower than usual, since with no re-ranker a miss far down the list changes nothing above it.
    effort=Effort(surplus=3, reach=10, breadth=600),
    strength=Thresholds(fair=0.359, strong=0.544, copy=0.908),
    fallback=CLASSIC,
)
