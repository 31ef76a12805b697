"""`words`: pictures that a text describes. The text may also steer a picture."""

import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from edgel.descriptors import windows
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS
from edgel.errors import BadInput
from edgel.models import siglip
from edgel.search.methods.base import Method
from edgel.search.query.encoder import Examples, QueryEncoder
from edgel.search.scoring.by_window import WindowScanner, whole_cosines
from edgel.search.scoring.rerank import rescaled
from edgel.search.scoring.scanner import ScoredRows, Terms
from edgel.search.scoring.strengths import Thresholds, plain_similarity
from edgel.search.scoring.window_products import products
from edgel.search.understanding.subjects import describes_a_photo
from edgel.search.vectors import fitted
from edgel.search.vectors.fusion import Floats, Space, unit
from edgel.search.vectors.indexes import BY_MEANING, BY_WINDOW
from edgel.store.segments.columns import Rows
from edgel.store.tables.row_set import RowSet
from edgel.vector_index.searching import Effort, searcher_for

# Text-to-picture cosines stay below 1/3. This scales them to the range of picture-to-picture
# cosines, with which steering and feedback mix them.
_TEXT_SCALE = 3
# Weight of the window scores against saliency in a box. Higher: "a dog on a beach" boxes the sand.
_BOX_SCALE = 3.3
# Window weight = 1 / number of tokens, up to this. A word or two name one thing, which may be
# small; a sentence describes the whole scene. Higher: small things rise, and main subjects fall.
_MOST_WINDOW_SHARE = 0.5
# A page or screen of text fits any word a little, so it loses this when the words describe a photo.
_WRITING_PENALTY = 0.12
# Along the axis of writing, photos lie below the first value, and pages above the second.
_WRITING_RANGE = (0.07, 0.12)
# Weight of the words in a query that also has a picture. Higher: further from the picture.
_STEERING = 0.7
# A specific text has a longer vector along the axes in which photos differ, and the best of many
# windows beats the whole by chance. Both raise right and wrong photos alike, so strengths subtract
# this * (that length + window weight). Higher: fewer sure matches for sentences, true or false.
_CHANCE_PENALTY = 0.1
# Below this window weight, neither the index of windows nor feedback finds anything new.
_LEAST_SHARE_FOR_WINDOWS = 0.2
# The best rows give the feedback. Each weighs exp(score / temperature), so a lone match leads.
_FEEDBACK_ROWS, _FEEDBACK_TEMPERATURE = 10, 0.06
# Weight of the likeness to those rows. Higher: the first results look more like each other.
_FEEDBACK_WEIGHT = 0.4
# The index of whole pictures is asked for 1 + this * window weight times the wanted rows.
_SURPLUS_FOR_WINDOWS = 6
_WINDOW_EFFORT = Effort(surplus=2, reach=2.25, breadth=120)
_UNCENTRED = Space({MEANING: 1}, {MEANING: np.zeros(MEANING.size, np.float32)})


class WordsScanner(WindowScanner):
    def __init__(self, encoder: QueryEncoder, method: Method) -> None:
        super().__init__(encoder, method)
        if not (self.query.text or "").strip():
            raise BadInput(f"The method {self.query.method} needs some words to search with.")
        tokens = tokens_of(self.query.text or "")
        if len(tokens) >= siglip.TEXT_TOKENS:
            self.notes.append(_too_long(tokens))
        self.text = siglip.embed_text(tokens)
        self._words_share = _STEERING if self.query.picture else 1
        self.window_share = 1 / max(len(tokens), 1 / _MOST_WINDOW_SHARE)
        # Some pictures score high with every word. Less the mean word, they no longer do.
        mean_word = fitted.centre("word", MEANING)
        self._for_wholes = _TEXT_SCALE * (self.text - self.window_share * mean_word)
        self.for_windows = _to_window_space() @ self._for_wholes
        """Its product with a stored window is that window's score, less the mean picture's."""
        self._mean_score = _TEXT_SCALE * self.text @ windows.projection().whole_mean
        self._writing_penalty = _WRITING_PENALTY * describes_a_photo(self.text)

    @cached_property
    def examples(self) -> Examples:
        """Without a picture, a row of zeros stands for the query."""
        if self.query.picture:
            return self.encoder.examples([MEANING])
        marked = [*self.query.like, *self.query.unlike]
        rows = [self.encoder.vectors(each, None, [MEANING])[MEANING] for each in marked]
        vectors = np.vstack([np.zeros(MEANING.size, np.int8), *rows])
        return Examples({MEANING: vectors}, turns=1, liked=len(self.query.like), drawn=False)

    def candidates(self, among: RowSet, count: int) -> Iterator[Rows]:
        own, share = slice(self.examples.turns), self._words_share
        queries = unit(unit(self.examples.vectors[MEANING]) - windows.projection().whole_mean)
        for_wholes = share * (1 - self.window_share) * self._for_wholes
        queries[own] = (1 - share) * queries[own] + for_wholes
        wanted = round(count * (1 + _SURPLUS_FOR_WINDOWS * self.window_share))
        by_meaning = searcher_for(self.snapshot, BY_MEANING, among)
        yield from by_meaning.candidates(self.lookups(queries), wanted, self.method.effort)
        if self.window_share >= _LEAST_SHARE_FOR_WINDOWS:
            by_window = searcher_for(self.snapshot, BY_WINDOW, among)
            yield from by_window.candidates(self.for_windows[None], count, _WINDOW_EFFORT)

    def terms(self, rows: Rows) -> Terms:
        """The words count in the query's own rows. Marked pictures are compared as wholes."""
        stored, marked = self.stored(rows), self.examples.vectors[MEANING]
        whole, by_window = np.zeros((2, len(marked), len(rows)), np.float32)
        if marked.any():
            whole = whole_cosines(marked, stored[MEANING])
        own, share = slice(self.examples.turns), self._words_share
        axes = np.vstack([self._for_wholes, fitted.writing_axis()])
        described, writing = _UNCENTRED.cosines(MEANING, axes, stored[MEANING])
        described += self._mean_score - self._for_wholes @ windows.projection().whole_mean
        described *= 1 - self.window_share
        described -= self._writing_penalty * np.interp(writing, _WRITING_RANGE, (0, 1))
        whole[own] = (1 - share) * whole[own] + share * described
        centred = products(stored[WINDOWS], self.for_windows).max(axis=1)
        by_window[own] = share * self.window_share * (centred + self._mean_score)
        return {MEANING: whole, WINDOWS: by_window}

    def scores_to_locate(self, rows: Rows) -> Floats:
        stored = self.stored(rows)[WINDOWS]
        return _BOX_SCALE * self.window_share * products(stored, self.for_windows)


def by_feedback(shortlist: ScoredRows) -> Floats:
    """Lift the rows that resemble the best ones, as a whole and in their matching window.

    This is pseudo-relevance feedback: the best rows show the thing as this library's photos do.
    """
    scanner, scores = shortlist.scanner, shortlist.scores
    assert isinstance(scanner, WordsScanner)
    if scanner.window_share < _LEAST_SHARE_FOR_WINDOWS or scanner.query.picture:
        return scores
    matching = scanner.best_windows(shortlist.rows)
    wholes = unit(scanner.stored(shortlist.rows)[MEANING]) - windows.projection().whole_mean
    trust = np.exp(scores[:_FEEDBACK_ROWS] / _FEEDBACK_TEMPERATURE)
    likeness = sum(v @ unit(trust @ v[:_FEEDBACK_ROWS]) for v in (unit(matching), unit(wholes)))
    lifted = scores + _FEEDBACK_WEIGHT * scanner.window_share * likeness
    # The best row stays first, or a burst of look-alikes would outvote a lone match.
    lifted[0] = lifted.max()
    return rescaled(scores, lifted)


def _similarity(scored: ScoredRows) -> Floats:
    """The score, corrected so that one pair of thresholds serves single words and sentences."""
    scanner = scored.scanner
    assert isinstance(scanner, WordsScanner)
    chance = float(np.linalg.norm(scanner.for_windows)) + scanner.window_share
    return plain_similarity(scored) - _CHANCE_PENALTY * chance


@cache
def _to_window_space() -> Floats:
    """The least-squares inverse of the windows' projection, of shape `(DEPTH, WIDTH)`."""
    axes = windows.projection().axes
    return np.linalg.solve(axes.T @ axes, axes.T).astype(np.float32)


def tokens_of(text: str) -> list[int]:
    """The model knows composed letters (NFC), and ranks better with no line breaks or full stop."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return siglip.tokenize(spaced.rstrip(". 。") or spaced)


def _too_long(tokens: list[int]) -> str:
    read = siglip.detokenize(tokens[: siglip.TEXT_TOKENS - 1])
    return f"The text is longer than the model can read. It was read as far as “…{read[-30:]}”."


WORDS = Method(
    name="words",
    label="Words",
    description="What some words describe, in any of many languages.",
    suits=("text",),
    weights={MEANING: 1, WINDOWS: 1},
    scanner=WordsScanner,
    index=BY_MEANING,
    effort=Effort(surplus=2.25, reach=2.7, breadth=450),
    reranker=by_feedback,
    shortlist=90,
    strength=Thresholds(fair=0.088, strong=0.25, similarity=_similarity),
    no_match="Nothing {among} fits these words well. These are only the nearest pictures.",
    finds_classes=False,
)
