"""What `words` and `object` share: a picture scores by its whole and by its best window."""

from abc import abstractmethod

from edgel.descriptors import windows
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS
from edgel.search.scoring.boxes import corners_of, locate, part_named
from edgel.search.scoring.scanner import IndexedScanner, Reason
from edgel.search.vectors.fusion import Floats, Space
from edgel.store.segments.columns import Rows


class WindowScanner(IndexedScanner):
    def boxes(self, rows: Rows, scores: Floats) -> Floats:
        return locate(self.scores_to_locate(rows), windows.saliency_of(self.stored(rows)[WINDOWS]))

    @abstractmethod
    def scores_to_locate(self, rows: Rows) -> Floats:
        """How well each window of each row matches, on the scale of a cosine between pictures."""

    def best_windows(self, rows: Rows) -> Floats:
        places = self.scores_to_locate(rows).argmax(axis=1)
        return windows.vectors_at(self.stored(rows)[WINDOWS], places)

    def reason(self, row: Rows, score: Floats) -> Reason:
        [example], _ = self.nearest_examples(self.terms(row))
        corners = corners_of(*self.boxes(row, score)[0])
        return Reason(f"The best match is {part_named(corners)}.", corners, int(example))


def whole_cosines(wanted: Floats, stored: Floats) -> Floats:
    """Cosines of `meaning` vectors, less their mean over pictures at large: `(wanted, stored)`."""
    space = Space({MEANING: 1}, {MEANING: windows.projection().whole_mean})
    return space.cosines(MEANING, space.centred({MEANING: wanted})[MEANING], stored)
