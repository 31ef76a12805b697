"""Ranking large libraries, beside faiss.

    python -m benchmarks.speed_ranking FOLDER --real STORE... [--sizes N...] [--hnsw [N...]]

FOLDER keeps the synthetic libraries, their indexes and the exact answers for the next run.
"""

import os

# As in a job's processes. NumPy and faiss read these on import.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import hashlib
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measuring import (
    ROUNDS,
    each_ms,
    heading,
    median_of_best,
    one_core,
    pictures_in,
    row,
    run,
    seconds,
)
from benchmarks.recall import recall
from benchmarks.speed_faiss import Baselines, Hnsw
from benchmarks.synthetic import HELD_OUT, write_pictures
from edgel.jobs.tidy import tidy
from edgel.schema.filters import Filters
from edgel.schema.query import Query
from edgel.search.answer import answer_of
from edgel.search.methods import METHODS
from edgel.search.ranking import rank
from edgel.search.run import prepare
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store

SIZES = (100_000, 1_000_000)
QUERIES = 20
FEWER_QUERIES = dict.fromkeys(("copy", "color", "classic", "orientation", "aeh"), 5)
# No setting of the index was chosen with these in view.
TEXTS = (
    "a cow grazes behind a wooden fence",
    "lighthouse",
    "two women talking on a park bench",
    "blue bicycle",
    "a surfer rides a large wave",
    "penguin",
    "a castle on a hill above the sea",
    "candle",
    "a bowl of soup and some bread",
    "leather sandals",
    "a train waits at a platform",
    "helicopter",
    "sand dunes in the evening light",
    "Ferrari badge",
    "ein Mädchen spielt im Schnee",
    "zebra",
    "a baby sleeping in a pram",
    "wrist watch",
    "un oiseau posé sur une branche",
    "mushroom",
)


class Figures(NamedTuple):
    ms: float
    unwarmed_ms: float
    recall: float
    recall_before_reranking: float


def synthetic_library(folder: Path, real: Sequence[Path], count: int) -> Path:
    """Made only if it is not there, and indexed only as far as it is not."""
    store, draft = folder / str(count), folder / f"{count}.draft"
    if not store.exists():
        shutil.rmtree(draft, ignore_errors=True)
        write_pictures(real, draft, count)
        draft.rename(store)
    had_indexes, started = _index_megabytes(store) > 0, time.process_time()
    tidy(Store(store))
    if not had_indexes:
        _kept(store).mkdir(exist_ok=True)
        (_kept(store) / "index.seconds").write_text(str(time.process_time() - started))
        os.sync()
    return store


def held_out_ids(snapshot: Snapshot) -> list[str]:
    return snapshot.pictures.ids(snapshot.allowed_set(Filters(folders=[HELD_OUT])).rows)


def queries_for(
    snapshot: Snapshot, method: str, count: int, pictures: Path | None
) -> list[tuple[Query, dict[str, bytes]]]:
    """Each with its uploads. Without `pictures`, the held-out photos are the queries."""
    if method == "words":
        return [(Query(text=text, method=method, literal=True), {}) for text in TEXTS[:count]]
    if pictures:
        paths = pictures_in(pictures)
        files = [path.read_bytes() for path in paths[:: max(1, len(paths) // count)][:count]]
        uploads = {hashlib.sha256(data).hexdigest(): data for data in files}
        return [(Query(picture=picture, method=method), uploads) for picture in uploads]
    ids = held_out_ids(snapshot)[:count]
    return [(Query(picture=picture, method=method, exclude_self=True), {}) for picture in ids]


def ranking(
    stores: Sequence[Path],
    hnsw_sizes: Sequence[int] = SIZES,
    methods: Sequence[str] = (*METHODS,),
    sketches: Path | None = None,
    photos: Path | None = None,
) -> None:
    snapshots = {store: Store(store).snapshot() for store in stores}
    sizes = [f"{len(snapshot.live_set):,}" for snapshot in snapshots.values()]
    figures = {
        m: [_figures(s, snapshots[s], m, sketches if m == "sketch" else photos) for s in stores]
        for m in methods
    }
    memory = psutil.Process().memory_info()
    flat, hnsw = zip(*(_baselines(*each, hnsw_sizes) for each in snapshots.items()), strict=True)

    titles = chain(*((f"{size}: ms", "Ratio", "Of the top 30") for size in sizes))
    heading("", *titles, "Before re-ranking", "Unwarmed, ms", "Growth from each size to the next")
    row("faiss `IndexFlatIP`", *chain(*((ms, "", "100%") for ms in flat)), "", "", "")
    for method, each in figures.items():
        growth = ", ".join(f"{after.ms / before.ms:.2f}×" for before, after in pairwise(each))
        largest = f"{each[-1].recall_before_reranking:.1%}", each[-1].unwarmed_ms
        row(f"`{method}`", *chain(*map(_cells, each, flat)), *largest, growth)
    row("faiss HNSW", *chain(*map(_cells, hnsw, flat)), "", "", "")

    heading("Indexes", *chain(*((f"{size}: core seconds", "MB") for size in sizes)))
    row("Edgel's, for all methods", *chain(*map(_index_costs, stores)))
    costs = ((each.core_seconds, each.megabytes) if each else ("", "") for each in hnsw)
    row("faiss HNSW, for one vector", *chain(*costs))
    own = (memory.rss - memory.shared) / 1e6
    print(f"\nAfter these searches the process held {own:.0f} MB of its own, models included.")
    _cold_searches(snapshots)


def _figures(store: Path, snapshot: Snapshot, method: str, pictures: Path | None) -> Figures:
    """Times run from a query's vectors, which is where faiss starts too, to the finished answer.

    Unwarmed, the process reads most of its rows for the first time, and checks them for damage.
    """
    queries = queries_for(snapshot, method, FEWER_QUERIES.get(method, QUERIES), pictures)
    with one_core():
        unwarmed, *rounds = (_answer_ms(snapshot, queries) for _ in range(1 + ROUNDS))
    times = median_of_best(rounds), statistics.median(unwarmed)
    recalls = [recall(prepare(snapshot, *query), _kept(store)) for query in queries]
    return Figures(*times, *map(statistics.fmean, zip(*recalls, strict=True)))


def _answer_ms(snapshot: Snapshot, queries: list[tuple[Query, dict[str, bytes]]]) -> list[float]:
    """Each plan is freed after its answer, as in a server, so the next reuses its memory."""
    plans = [prepare(snapshot, *query) for query in queries]
    return each_ms(lambda _: answer_of(plan := plans.pop(), rank(plan)), queries)


def _baselines(store: Path, snapshot: Snapshot, hnsw: Sequence[int]) -> tuple[float, Hnsw | None]:
    baselines = Baselines(snapshot, held_out_ids(snapshot))
    with_hnsw = len(snapshot.live_set) in hnsw
    return baselines.flat_ms(), baselines.hnsw(_kept(store)) if with_hnsw else None


def _cells(figures: Figures | Hnsw | None, flat_ms: float) -> list[object]:
    if not figures:
        return ["", "", ""]
    return [figures.ms, f"{flat_ms / figures.ms:.1f}×", f"{figures.recall:.1%}"]


def _index_costs(store: Path) -> tuple[float | str, float]:
    noted = _kept(store) / "index.seconds"
    return float(noted.read_text()) if noted.exists() else "", _index_megabytes(store)


def _index_megabytes(store: Path) -> float:
    return sum(path.stat().st_size for path in store.glob("derived/*.ivf*")) / 1e6


def _cold_searches(snapshots: dict[Path, Snapshot]) -> None:
    heading("A cold `edgel search`, best of three", "By picture, s", "By words, s", "Ratio")
    for store, snapshot in snapshots.items():
        search = partial(run, Path(sys.executable).with_name("edgel"), "search", "--store", store)
        with tempfile.NamedTemporaryFile(suffix=".jpg") as picture:
            Path(picture.name).write_bytes(snapshot.jpegs(held_out_ids(snapshot)[:1])[0])
            by_picture, by_words = (
                min(seconds(partial(search, query)) for _ in range(3))
                for query in (picture.name, TEXTS[0])
            )
        row(f"{len(snapshot.live_set):,}", by_picture, by_words, f"{by_words / by_picture:.2f}×")


def _kept(store: Path) -> Path:
    return store.with_suffix(".kept")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--real", type=Path, nargs="+", default=[], help="stores with both passes")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--hnsw", type=int, nargs="*", default=SIZES, help="its sizes, or none")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=[*METHODS])
    parser.add_argument("--sketches", type=Path, help="drawings to search with")
    parser.add_argument("--photos", type=Path, help="others to search with, from no real store")
    given = parser.parse_args()
    if not (given.real or all((given.folder / str(size)).exists() for size in given.sizes)):
        parser.error("Name the stores to make the libraries from, with --real.")
    stores = [synthetic_library(given.folder, given.real, size) for size in given.sizes]
    ranking(stores, given.hnsw, given.methods, given.sketches, given.photos)


if __name__ == "__main__":
    main()
