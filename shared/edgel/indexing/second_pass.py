"""The second pass: descriptors that are computed from the stored thumbnails.

It needs no original, so it also serves folders that are offline.
"""

from collections.abc import Collection, Sequence

import numpy as np

from edgel.descriptors.registry import SECOND_PASS
from edgel.images.load import load
from edgel.paths import is_within
from edgel.store.columns import Array, Mask
from edgel.store.snapshot import Snapshot
from edgel.store.state import State


def lacking(state: State, snapshot: Snapshot, paths: Collection[str]) -> Mask:
    """The rows of `pictures` that await the second pass, in these roots if they ask for it."""
    wanted = {
        root.path
        for root in state.roots.values()
        if root.path in paths and root.model and root.words and not root.paused
    }
    missing = snapshot.live & ~snapshot.pictures.having(*(each.key for each in SECOND_PASS))
    if not (wanted and missing.any()):
        return np.zeros_like(missing)
    innermost_first = sorted(state.roots, key=len, reverse=True)

    def is_wanted(folder: str) -> bool:
        return next((path for path in innermost_first if is_within(folder, [path])), None) in wanted

    files = snapshot.catalogue.in_folders(is_wanted) & snapshot.catalogue.indexed
    return missing & snapshot.shown_by(files, snapshot.pictures)


def describe_thumbnails(snapshot: Snapshot, ids: Sequence[str]) -> dict[str, dict[str, Array]]:
    """The vectors of each picture that is still in the library."""
    vectors = {}
    for picture_id, jpeg in zip(ids, snapshot.jpegs(ids), strict=True):
        if jpeg:
            picture = load(jpeg)
            vectors[picture_id] = {each.key: each.describe(picture) for each in SECOND_PASS}
    return vectors
