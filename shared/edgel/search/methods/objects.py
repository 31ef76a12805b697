"""`object`: pictures that contain the query, even as a small part."""

from collections.abc import Iterable

import numpy as np

from edgel.descriptors import windows
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS
from edgel.search.methods.base import Method
from edgel.search.methods.look import LOOK
from edgel.search.query.encoder import QueryEncoder
from edgel.search.scoring.by_window import WindowScanner, whole_cosines
from edgel.search.scoring.scanner import ScoredRows, Terms, total
from edgel.search.scoring.strengths import Thresholds
from edgel.search.scoring.window_products import centred_cosines
from edgel.search.vectors.fusion import Floats, Vectors, shares, unit, window_mean
from edgel.search.vectors.indexes import BY_WINDOW
from edgel.store.segments.columns import Rows
from edgel.store.tables.row_set import RowSet
from edgel.vector_index.searching import Effort, searcher_for

# Query expansion adds the best rows, each with the weight factor * score ** power. A higher factor
# finds more views of a common thing; a lower power lets look-alikes overtake a lone match.
_EXPANDED_ROWS = 10
_EXPANSION_POWER = 3
_EXPANSION_FACTOR = 1.2


class ObjectScanner(WindowScanner):
    def __init__(self, encoder: QueryEncoder, method: Method) -> None:
        super().__init__(encoder, method)
        self._window_share = shares(self.weights)[WINDOWS]
        self.mean = window_mean(self.snapshot)
        """The library's mean window, which stands for what all its pictures share."""
        self._fixed_probes = _as_window(self.examples.vectors)
        self.probes = unit(self._fixed_probes - self.mean)
        """Each example as a centred unit window, of shape `(examples, windows.DEPTH)`."""

    def candidates(self, among: RowSet, count: int) -> Iterable[Rows]:
        """By windows alone, since the whole picture counts for little."""
        searcher = searcher_for(self.snapshot, BY_WINDOW, among)
        return searcher.candidates(self.lookups(self.probes), count, self.method.effort)

    def terms(self, rows: Rows) -> Terms:
        return self.compared(rows, self.probes, self.mean)[0]

    def fixed_terms(self, rows: Rows) -> Terms:
        return self.compared(rows, self._fixed_probes, np.zeros_like(self.mean))[0]

    def scores_to_locate(self, rows: Rows) -> Floats:
        terms, cosines = self.compared(rows, self.probes, self.mean)
        return cosines[self.nearest_examples(terms)[0], np.arange(len(rows))]

    def compared(self, rows: Rows, probes: Floats, mean: Floats) -> tuple[Terms, Floats]:
        """The terms, and each window's cosine: `(examples, rows, windows.COUNT)`."""
        stored, share = self.stored(rows), self._window_share
        cosines = centred_cosines(stored[WINDOWS], probes, mean)
        whole = whole_cosines(self.examples.vectors[MEANING], stored[MEANING])
        return {MEANING: (1 - share) * whole, WINDOWS: share * cosines.max(axis=2)}, cosines


def by_expansion(shortlist: ScoredRows) -> Floats:
    """Search again with the query and its best matches: they show the thing as photos do.

    This is alpha-weighted query expansion (Radenović et al., "Fine-tuning CNN Image Retrieval with
    No Human Annotation", 2018).
    """
    scanner = shortlist.scanner
    assert isinstance(scanner, ObjectScanner)
    best, scores = shortlist.rows[:_EXPANDED_ROWS], shortlist.scores[:_EXPANDED_ROWS]
    found = unit(scanner.best_windows(best) - scanner.mean)
    trust = _EXPANSION_FACTOR * np.maximum(scores, 0) ** _EXPANSION_POWER
    probes = scanner.probes.copy()
    probes[scanner.examples.wanted] += trust @ found
    terms, _ = scanner.compared(shortlist.rows, unit(probes), scanner.mean)
    return np.minimum(scanner.combined(total(terms)), 1)


def _as_window(pictures: Vectors) -> Floats:
    """What a window that held each picture would be: between its whole and its inner windows."""
    fitted = windows.projection()
    whole = unit((unit(pictures[MEANING]) - fitted.whole_mean) @ fitted.axes)
    inner = unit(windows.vectors_of(pictures[WINDOWS])[:, windows.INNER].sum(axis=1))
    return unit(whole + inner)


OBJECT = Method(
    name="object",
    label="Contains",
    description="Pictures that contain the query, even as a small part.",
    suits=("picture", "region"),
    weights={WINDOWS: 0.9, MEANING: 0.1},
    scanner=ObjectScanner,
    index=BY_WINDOW,
    effort=Effort(surplus=1.15, reach=4.5, breadth=600),
    reranker=by_expansion,
    shortlist=600,
    strength=Thresholds(fair=0.195, strong=0.554),
    fallback=LOOK,
    no_match="Nothing {among} seems to contain this. These are only the nearest pictures.",
    finds_classes=False,
)
