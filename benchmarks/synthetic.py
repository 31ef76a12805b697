"""Write a large synthetic library from the vectors of a real one.

    python -m benchmarks.synthetic REAL_STORE NEW_STORE COUNT

A scene is a real picture, drawn part of the way towards another. Its shots differ by a small share
of the difference between two more, so the vectors cluster, and vary in the directions that real
ones do. Thumbnails are shrunk real ones, chosen at random. The files do not exist.
"""

import argparse
import io
from pathlib import Path

import numpy as np
from PIL import Image

from edgel.descriptors.registry import ALL
from edgel.jobs.tidy import tidy
from edgel.schema.root import Root
from edgel.store import rows as tables
from edgel.store.compaction import compact
from edgel.store.keys import hex_ids
from edgel.store.state import Commit
from edgel.store.store import Store
from edgel.store.sweep import sweep_retired

ROOT = "/synthetic"
BATCH = 4096
FILES_PER_FOLDER = 500
SHOTS_PER_SCENE = 4
THUMBNAIL_SIDE = 96


class Source:
    def __init__(self, store: Path, seed: int = 0) -> None:
        snapshot = Store(store).snapshot()
        rows = np.flatnonzero(snapshot.live & snapshot.pictures.having(*(d.key for d in ALL)))
        self._vectors = {d: snapshot.pictures.take(d.key, rows) for d in ALL}
        self._jpegs = [_shrunk(jpeg) for jpeg in snapshot.jpegs(snapshot.pictures.ids(rows[:500]))]
        self._count = len(rows)
        self._rng = np.random.default_rng(seed)

    def vectors(self, count: int) -> dict[str, np.ndarray]:
        rng, scenes = self._rng, max(1, count // SHOTS_PER_SCENE)
        scene = rng.integers(scenes, size=count)
        base, other = rng.integers(self._count, size=(2, scenes))[:, scene]
        pull = rng.uniform(0.1, 0.5, (scenes, 1)).astype(np.float32)[scene]
        plus, minus = rng.integers(self._count, size=(2, count))
        spread = rng.uniform(0.2, 0.45, (count, 1)).astype(np.float32)
        mixed = {}
        for descriptor, real in self._vectors.items():
            values = (1 - pull) * real[base] + pull * real[other]
            values += spread * real[plus] - spread * real[minus]
            if np.issubdtype(real.dtype, np.integer):
                values = values.round().clip(np.iinfo(real.dtype).min, np.iinfo(real.dtype).max)
            else:
                values = values.clip(0)
            mixed[descriptor.key] = values.astype(real.dtype)
        return mixed

    def commit(self, store: Store, first: int, count: int) -> None:
        """Add `count` pictures in one commit, as a batch of a job does."""
        vectors = self.vectors(count)
        ids = hex_ids(self._rng.integers(256, size=(count, 32), dtype=np.uint8))
        pictures = {
            picture: tables.PictureRow(
                4000, 3000, tables.NOT_TAKEN, {k: v[n] for k, v in vectors.items()}
            )
            for n, picture in enumerate(ids)
        }
        jpegs = self._rng.integers(len(self._jpegs), size=count)
        added = (
            *tables.write_pictures(store.path, pictures),
            *tables.write_thumbnails(
                store.path, {i: self._jpegs[n] for i, n in zip(ids, jpegs, strict=True)}
            ),
            *tables.write_files(store.path, [_file(*pair) for pair in enumerate(ids, first)], 1),
        )
        store.commit(lambda _: Commit(added=added))


def _file(number: int, picture: str) -> tables.FileRow:
    folder = number // FILES_PER_FOLDER
    path = f"{ROOT}/{2000 + folder // 100}/album-{folder:04}/IMG_{number:07}.jpg".encode()
    stamp = tables.Stamp(1_000_000 + number * 7919 % 4_000_000, inode=number)
    return tables.FileRow(
        path, tables.FileStatus.INDEXED, stamp, picture, 4000, 3000, 10**9 + 600 * number
    )


def _shrunk(jpeg: bytes) -> bytes:
    image, out = Image.open(io.BytesIO(jpeg)), io.BytesIO()
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    image.save(out, "JPEG", quality=60)
    return out.getvalue()


def write_synthetic(real: Path, target: Path, count: int) -> None:
    source, store = Source(real), Store(target)
    store.commit(lambda _: Commit(roots=(Root(path=ROOT),)))
    for first in range(0, count, BATCH):
        source.commit(store, first, min(BATCH, count - first))
        compact(store)
        sweep_retired(store, grace=0)
    tidy(store)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("count", type=int)
    write_synthetic(**vars(parser.parse_args()))
