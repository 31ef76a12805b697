"""Fit the two regressions that tell from a photo's SigLIP vectors whether it holds text.

    python -m benchmarks.fit_text_gate DATA STORES

Every photo is read once, which takes some minutes; STORES/lines.jsonl keeps what was found. Each
reported set is scored by weights that were fitted without it.
"""

import json
import re
from typing import NamedTuple

import numpy as np

from benchmarks.labelled import folders, indexed
from benchmarks.measuring import heading, row
from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import DEPTH, MASKS, WINDOWS, vectors_of
from edgel.indexing.read_text import read_text
from edgel.models.siglip import GRID
from edgel.ocr import gate

FITTED = ("corel", "caltech", "captions/photos", "logos/photos", "receipts/photos")
REPORTED = ("things/photos", "holidays", "captions/photos", "corel", "logos/photos")
RIDGE, WINDOW_RIDGE, NEWTON_STEPS = 1.0, 2.0, 10
# A page counts no more than a sign does, or the fit would spend itself on telling them apart.
MOST_WORDS = 6


class Photos(NamedTuple):
    meanings: np.ndarray
    windows: np.ndarray
    words: np.ndarray
    """How many words of three or more characters each photo shows."""
    shares: np.ndarray
    """For each window, the most that it holds of a line."""


def labelled(data, stores, name):
    library, cache = indexed(data, stores, name), stores / "lines.jsonl"
    snapshot, ids = library.store.snapshot(), [file.id for file in library.list_files()]
    with cache.open("a+") as file:
        file.seek(0)
        lines = dict(map(json.loads, file))
        for each in set(ids) - set(lines):
            lines[each] = read_text(snapshot, each, gate.CAREFUL)
            print(json.dumps([each, lines[each]]), file=file, flush=True)
    texts, rows = (" ".join(t for t, _ in lines[i]) for i in ids), snapshot.pictures.rows_of(ids)
    return Photos(
        *(snapshot.pictures.take(descriptor.key, rows) for descriptor in (MEANING, WINDOWS)),
        np.array([len(re.findall(r"[^\W_]{3,}", text)) for text in texts]),
        np.array([shares_in_windows([box for _, box in lines[each]]) for each in ids]),
    )


def shares_in_windows(boxes):
    """A window that a long line crosses from side to side holds all of it."""
    masks = MASKS.reshape(-1, GRID, GRID)
    along = np.stack([masks.any(axis=1), masks.any(axis=2)], axis=1)
    starts, sides = along.argmax(axis=2) / GRID, along.mean(axis=2)
    corners, sizes = np.reshape(boxes, (-1, 2, 1, 2)).swapaxes(0, 1)
    overlaps = np.minimum(corners + sizes, starts + sides) - np.maximum(corners, starts)
    return (overlaps.clip(0) / np.minimum(sizes, sides)).prod(axis=2).max(axis=0, initial=0)


def fit(sets):
    photos = Photos(*map(np.concatenate, zip(*sets, strict=True)))
    return gate.Weights(fit_whole(photos), fit_windows(photos))


def fit_whole(photos):
    """Ridge regression."""
    vectors = photos.meanings / np.linalg.norm(photos.meanings, axis=1, keepdims=True)
    target, centred = np.log1p(photos.words.clip(max=MOST_WORDS)), vectors - vectors.mean(axis=0)
    gram = centred.T @ centred + RIDGE * np.eye(MEANING.size)
    slopes = np.linalg.solve(gram, centred.T @ target)
    return np.append(slopes, target.mean() - vectors.mean(axis=0) @ slopes).astype(np.float32)


def fit_windows(photos):
    """Logistic regression, by Newton's method."""
    vectors = np.insert(vectors_of(photos.windows).reshape(-1, DEPTH), DEPTH, 1, axis=1)
    weights = np.zeros(DEPTH + 1, np.float32)
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-vectors @ weights))
        slope = vectors.T @ (chances - photos.shares.ravel()) + WINDOW_RIDGE * weights
        curvature = vectors.T * (chances * (1 - chances)) @ vectors
        weights -= np.linalg.solve(curvature + WINDOW_RIDGE * np.eye(DEPTH + 1), slope)
    return weights


def main():
    data, stores = folders(__doc__)
    sets = {name: labelled(data, stores, name) for name in dict.fromkeys(FITTED + REPORTED)}
    weights = fit(sets[name] for name in FITTED)
    np.savez(gate.WEIGHTS_FILE, **{MEANING.key: weights.meaning, WINDOWS.key: weights.windows})
    found = {}
    for name in REPORTED:
        photos, weights = sets[name], fit(sets[other] for other in FITTED if other != name)
        found[name] = gate.efforts(photos.meanings, photos.windows, weights) > 0, photos.words
    found["all"] = tuple(map(np.concatenate, zip(*found.values(), strict=True)))
    heading("Set", "Photos", "Share opened", "Words", "Share of the words kept")
    for name, (opened, words) in found.items():
        row(name, len(words), opened.mean(), words.sum(), words[opened].sum() / words.sum())


if __name__ == "__main__":
    main()
