"""`orientation`: the ranking of Di Sciascio and Celentano, by the angles of straight lines."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from edgel.descriptors.papers.orientation import DEGREES_PER_BIN, ORIENTATION
from edgel.search.methods.base import Method
from edgel.search.methods.papers.scanner import PaperScanner, squared_lengths
from edgel.search.scoring.scanner import ScoredRows
from edgel.search.scoring.strengths import Thresholds
from edgel.search.vectors.fusion import Floats
from edgel.store.segments.columns import Array


def main_orientations(vectors: Floats) -> NDArray[np.uint8]:
    """Each orientation vector's heaviest bin."""
    return vectors.argmax(axis=1).astype(np.uint8)


def orientation_scores(
    query: Floats,
    vectors: Floats,
    coefficient: Literal["cosine", "dice", "jaccard"] = "cosine",
    main_angle: float = 20,
    *,
    squares: Floats | None = None,
    mains: NDArray[np.uint8] | None = None,
) -> Floats:
    """Similarities after Di Sciascio and Celentano. A picture with no lines scores 0.

    A score is halved when the main orientations are more than `main_angle` degrees apart, on a
    circle that closes at 180°; 90 therefore switches the rule off.
    """
    squares = squared_lengths(vectors) if squares is None else squares
    mains = main_orientations(vectors) if mains is None else mains
    # Not a matrix product, which rounds a row by its place in the array.
    shared, own = np.einsum("ij,j->i", vectors, query), query @ query
    if coefficient == "cosine":
        whole = np.sqrt(squares * own)
    elif coefficient == "dice":
        whole = (squares + own) / 2
    else:
        whole = squares + own - shared
    factors = np.where(main_angle_gaps(query) > main_angle, 0.5, 1).astype(np.float32)
    return shared / np.maximum(whole, 1e-12) * factors.take(mains)


def main_angle_gaps(query: Floats) -> NDArray[np.intp]:
    """The degrees between each bin and the query's heaviest, on a circle that closes at 180°."""
    gaps = np.abs(np.arange(len(query)) - query.argmax()) * DEGREES_PER_BIN
    return np.minimum(gaps, 180 - gaps)


class OrientationScanner(PaperScanner):
    descriptor = ORIENTATION

    def _statistics(self, stored: Array) -> dict[str, Array]:
        return super()._statistics(stored) | {"mains": main_orientations(stored)}

    def _scores(self, stored: Array, **statistics: Array) -> Floats:
        coefficient, limit = self.query.coefficient, self.query.main_angle
        examples = self.examples.vectors[ORIENTATION]
        each = [orientation_scores(e, stored, coefficient, limit, **statistics) for e in examples]
        return np.array(each)

    def _summary(self, wanted: Array, stored: Array) -> str:
        coefficient, limit = self.query.coefficient, self.query.main_angle
        [plain] = orientation_scores(wanted, stored, coefficient, main_angle=90)
        gap = main_angle_gaps(wanted)[stored.argmax()]
        halved = f", more than {limit:g}°, which halves the score" if gap > limit else ""
        return (
            f"The {coefficient} coefficient of the 18 bins is {plain:.3f}. "
            f"The main directions are {gap}° apart{halved}."
        )


def _strengths(scored: ScoredRows) -> Array:
    """The paper's two cuts, which a query may move."""
    query = scored.scanner.query
    return Thresholds(fair=query.unlike_below, strong=query.similar_from)(scored)


ORIENTATIONS = Method(
    name="orientation",
    label="Line directions",
    description="Straight lines at the same angles (Di Sciascio and Celentano).",
    suits=(),
    weights={ORIENTATION: 1},
    scanner=OrientationScanner,
    strength=_strengths,
)
