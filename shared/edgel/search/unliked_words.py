"""Lowering the pictures that show what some words describe."""

import numpy as np

from edgel.descriptors.meaning import MEANING
from edgel.errors import BadInput
from edgel.schema.query import Query
from edgel.search import coverage
from edgel.search.methods import METHODS
from edgel.search.methods.words import WORDS, WordsScanner
from edgel.search.query.encoder import QueryEncoder
from edgel.search.vectors.fusion import Floats
from edgel.store.segments.columns import Rows
from edgel.store.tables.row_set import RowSet

# A picture loses its score for the words above this. Lower: more of those that show the thing
# sink, but so do more that only resemble it.
_CHANCE_SCORE = 0.15


class UnlikedWords:
    """Gives what each of some rows loses."""

    def __init__(self, encoder: QueryEncoder, allowed: RowSet) -> None:
        snapshot, query = encoder.snapshot, encoder.query
        able = [name for name, method in METHODS.items() if MEANING in method.weights]
        if query.method not in able:
            raise BadInput(
                f"The method {query.method} cannot steer away from words such as "
                f"{query.unlike_words[0]}. Give a picture's file, or choose {', '.join(able)}."
            )
        coverage.choose(snapshot, WORDS.name, allowed)  # Refuses if nothing is described.
        self._described = allowed.split(*WORDS.keys)[0].mask
        self._scanners = [
            WordsScanner(QueryEncoder(snapshot, Query(text=words), {}), WORDS)
            for words in query.unlike_words
        ]

    def __call__(self, rows: Rows) -> Floats:
        penalties, known = np.zeros(len(rows), np.float32), self._described[rows]
        if known.any():
            scores = [each.scores(rows[known]) for each in self._scanners]
            penalties[known] = np.maximum(np.max(scores, axis=0) - _CHANCE_SCORE, 0)
        return penalties
