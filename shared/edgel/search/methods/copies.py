"""`copy`: geometric verification of the pictures that look most like the query."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import cast

import numpy as np

from edgel.descriptors.color import COLOR
from edgel.descriptors.embedding import EMBEDDING
from edgel.media.load import load
from edgel.media.picture import Picture
from edgel.search.methods.base import Method
from edgel.search.methods.classic import CLASSIC
from edgel.search.scoring.boxes import part_named
from edgel.search.scoring.fused import FusedScanner
from edgel.search.scoring.print_crops import (
    looks_like_print,
    pages_with_its_words,
    verify_on_original,
)
from edgel.search.scoring.scanner import Reason, ScoredRows
from edgel.search.scoring.strengths import dense_print
from edgel.search.scoring.verification import SURE_FROM, Verification, verify
from edgel.search.vectors.fusion import Floats, stored_vectors, unit
from edgel.search.vectors.indexes import BY_FIRST_PASS
from edgel.store.segments.columns import Array, Rows
from edgel.store.tables.row_set import RowSet
from edgel.vector_index.searching import Effort

VERIFIED_FROM = 0.5
"""Pictures that align with the query score from here up, and all others below."""
# More candidates find smaller crops. Each costs a few milliseconds of keypoints.
_CANDIDATES = 50
# After a sure copy, this many misses in a row end the verification.
_PATIENCE = 4
# A crop of print is looked for in this many originals. Each costs about a fifth of a second.
_ORIGINALS = 8
_READING_SIDE = 1000
# Different pages of text can agree up to here: in thumbnails by their lines, or by shared passages.
_DENSE_PRINT_FROM = 0.85


class CopyScanner(FusedScanner):
    @cached_property
    def on_originals(self) -> dict[int, Verification | None]:
        """By row, what came of the pictures that were verified on their files."""
        return {}

    @cached_property
    def legible(self) -> Picture:
        return self.encoder.larger_picture(_READING_SIDE)

    @cached_property
    def by_words(self) -> Rows:
        """The pages that hold the query's words, the likeliest first. Pages all look alike."""
        if not len(self.snapshot.text):
            return np.empty(0, np.intp)
        return pages_with_its_words(self.snapshot, self.legible.pixels)

    def best(self, among: RowSet, without: Rows, count: int, exact: bool) -> tuple[Rows, Floats]:
        rows, scores = super().best(among, without, count, exact)
        if 0 < len(rows) < len(among) - len(without) and self._is_unplaced_print(rows[0]):
            pages = self.by_words[among.mask[self.by_words]]
            missing = pages[~np.isin(pages, np.r_[rows, without])][: min(count, _ORIGINALS)]
            rows = np.r_[rows[: count - len(missing)], missing]
            scores = np.r_[scores, scores[-1:].repeat(len(missing))][: len(rows)]
        return rows, scores

    def _is_unplaced_print(self, likeliest: int) -> bool:
        if len(self.encoder.own_row()) or not self.encoder.picture().view(looks_like_print):
            return False
        found = self.verification(likeliest)
        return not found or found.score < _DENSE_PRINT_FROM

    def verification(self, row: int) -> Verification | None:
        [jpeg] = self.snapshot.jpegs(self.snapshot.pictures.ids(np.array([row])))
        on_original = self.on_originals.get(row)
        verified = on_original and on_original.score >= VERIFIED_FROM
        return on_original if verified else verify(self.encoder.picture(), jpeg)

    def boxes(self, rows: Rows, scores: Floats) -> Floats:
        boxes = super().boxes(rows, scores)
        for place in np.flatnonzero(scores >= VERIFIED_FROM):
            if found := self.verification(rows[place]):
                corners = found.outline.clip(0, 1)
                boxes[place] = *corners.min(axis=0), *np.ptp(corners, axis=0)
        return boxes

    def reason(self, row: Rows, score: Floats) -> Reason:
        found = self.verification(row[0])
        if not found or score[0] < VERIFIED_FROM:
            return Reason("No part of it lines up with the query, so it is no copy.")
        summary = (
            f"The query{', mirrored,' if found.mirrored else ''} lines up with "
            f"{part_named(found.outline)}, and {found.similarity:.0%} of the detail agrees there."
        )
        if found.panned:
            summary += " Each shows something that the other lacks, as two shots of one scene do."
        return Reason(summary, found.outline)


def by_geometry(shortlist: ScoredRows) -> Floats:
    """Put first, above `VERIFIED_FROM`, the pictures whose keypoints line up with the query's."""
    snapshot, encoder, rows = shortlist.scanner.snapshot, shortlist.scanner.encoder, shortlist.rows
    # A turn changes the embedding and not the colors, so candidates come from both in turn.
    colors = stored_vectors(snapshot, [COLOR], rows)[COLOR]
    by_colors = np.argsort(-unit(colors) @ unit(encoder.colors()), kind="stable")
    interleaved = np.column_stack([np.arange(len(rows)), by_colors]).ravel()
    places = np.array([*dict.fromkeys(interleaved.tolist())][:_CANDIDATES])
    jpegs = snapshot.jpegs(snapshot.pictures.ids(rows[places]))
    scores: Floats = (np.minimum(shortlist.scores, 0.99) * VERIFIED_FROM).astype(np.float32)
    verified = _copy_scores(encoder.picture(), jpegs)
    doubtful = np.flatnonzero((verified > 0) & (verified < _DENSE_PRINT_FROM))
    verified[doubtful[dense_print(snapshot, rows[places[doubtful]])]] = 0
    scores[places] = np.where(verified >= VERIFIED_FROM, verified, scores[places])
    if scores.max() < SURE_FROM and encoder.picture().view(looks_like_print):
        _verify_print(cast(CopyScanner, shortlist.scanner), rows, scores)
    return scores


def _verify_print(scanner: CopyScanner, rows: Rows, scores: Floats) -> None:
    """Raise the score of the page that a crop of print comes from."""
    snapshot, query = scanner.snapshot, scanner.legible
    order = np.argsort(-scores, kind="stable")[:_CANDIDATES]
    jpegs = snapshot.jpegs(snapshot.pictures.ids(rows[order]))
    pages = (
        at for at, jpeg in zip(order, jpegs, strict=True) if jpeg and looks_like_print(load(jpeg))
    )
    places = dict(zip(rows.tolist(), range(len(rows)), strict=True))
    by_words = [places[row] for row in scanner.by_words.tolist() if row in places]
    # Half are left to pages whose text has not been read.
    for place in islice(chain(by_words[: _ORIGINALS // 2], pages), _ORIGINALS):
        if (row := rows[place]) not in scanner.on_originals:
            [picture_id] = snapshot.pictures.ids(rows[[place]])
            scanner.on_originals[row] = verify_on_original(snapshot, query, picture_id)
        if (found := scanner.on_originals[row]) and found.score >= VERIFIED_FROM:
            scores[place] = found.score
            if found.score >= _DENSE_PRINT_FROM:
                return


def _strengths(scored: ScoredRows) -> Array:
    tests = [scored.scores >= SURE_FROM, scored.scores >= VERIFIED_FROM]
    return np.select(tests, ["copy", "strong"], "weak")


def _copy_scores(query: Picture, jpegs: Sequence[bytes | None]) -> Floats:
    """For each thumbnail, up to 1 for how well it lies over the query, and 0 if it does not."""
    scores = np.zeros(len(jpegs), np.float32)
    for place, jpeg in enumerate(jpegs):
        recent = scores[max(place - _PATIENCE, 0) : place]
        if place > _PATIENCE and scores.max() >= SURE_FROM and not recent.any():
            break
        if found := verify(query, jpeg):
            scores[place] = found.score
    return scores


COPY = Method(
    name="copy",
    label="Copies",
    description="The source of a cropped, turned, captioned or recompressed picture.",
    suits=("picture", "region"),
    weights={EMBEDDING: 1, COLOR: 0.4},
    scanner=CopyScanner,
    index=BY_FIRST_PASS,
    # High, since a crop's source may be far down the list, and verifying takes far longer.
    effort=Effort(surplus=4, reach=12, breadth=700),
    reranker=by_geometry,
    shortlist=600,
    strength=_strengths,
    fallback=CLASSIC,
    no_match="There is no copy of this picture {among}. These only look most like it.",
    finds_classes=False,
)
