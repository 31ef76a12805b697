"""Ranking a large library, beside faiss."""

from functools import partial
from pathlib import Path

import faiss
import numpy as np
import psutil

from benchmarks.measuring import heading, median_ms, one_core, row, seconds
from edgel import Library
from edgel.descriptors.embedding import EMBEDDING
from edgel.schema.query import Query
from edgel.search.methods import METHODS
from edgel.search.ranking import Ranking
from edgel.search.results import answer_of
from edgel.store.snapshot import Snapshot

QUERIES, EXACT_QUERIES, TOP = 30, 10, 30


def some_ids(snapshot: Snapshot, count: int, seed: int = 0) -> list[str]:
    rows = np.random.default_rng(seed).choice(np.flatnonzero(snapshot.live), count, replace=False)
    return snapshot.pictures.ids(rows)


def private_megabytes() -> float:
    """What the process holds besides the files that it maps, whose pages are shared."""
    memory = psutil.Process().memory_info()
    return (memory.rss - memory.shared) / 1e6


def ranking(store: Path) -> None:
    snapshot = Library(store).store.snapshot()
    ids = some_ids(snapshot, 2 * QUERIES)
    with one_core():
        times = {}
        for method in METHODS:
            _ranking_ms(snapshot, ids[QUERIES:], method)
            times[method] = _ranking_ms(snapshot, ids[:QUERIES], method)
        memory = private_megabytes()
        faiss.omp_set_num_threads(1)
        vectors = snapshot.pictures.take(EMBEDDING.key, np.flatnonzero(snapshot.live)).astype("f4")
        faiss.normalize_L2(vectors)
        queries = vectors[:: len(vectors) // QUERIES, None]
        flat = faiss.IndexFlatIP(EMBEDDING.size)
        flat.add(vectors)
        flat_ms = median_ms(partial(flat.search, k=TOP), queries)
    heading(
        f"Ranking {len(vectors):,} pictures", "ms", "Against `IndexFlatIP`", "Of the exact top 30"
    )
    row("faiss `IndexFlatIP`", flat_ms, "", "100%")
    for method, taken in times.items():
        row(
            f"`{method}`", taken, f"{flat_ms / taken:.2f}×", f"{_recall(snapshot, ids, method):.1%}"
        )
    _hnsw(vectors, queries, flat, flat_ms)
    print(f"\nAfter all eight methods the process held {memory:.0f} MB of its own.")


def _ranking_ms(snapshot: Snapshot, ids: list[str], method: str) -> float:
    """From a query's vectors, which is where faiss starts too, to the finished answer."""
    rankings = (Ranking(snapshot, Query(picture=picture, method=method), {}) for picture in ids)
    return median_ms(answer_of, rankings)


def _recall(snapshot: Snapshot, ids: list[str], method: str) -> float:
    shares = []
    for picture in ids[: QUERIES if method == "look" else EXACT_QUERIES]:
        ranked = Ranking(snapshot, Query(picture=picture, method=method), {})
        quick, exact = (ranked.first(TOP, exact)[0][:TOP] for exact in (False, True))
        shares.append(np.isin(exact, quick).mean())
    return float(np.mean(shares))


def _hnsw(vectors: np.ndarray, queries: np.ndarray, flat: faiss.Index, flat_ms: float) -> None:
    index = faiss.IndexHNSWFlat(EMBEDDING.size, 16, faiss.METRIC_INNER_PRODUCT)
    index.hnsw.efSearch = 128
    faiss.omp_set_num_threads(psutil.cpu_count())
    build = seconds(partial(index.add, vectors))
    faiss.omp_set_num_threads(1)
    taken = median_ms(partial(index.search, k=TOP), queries)
    recall = np.mean(
        [np.isin(flat.search(q, TOP)[1], index.search(q, TOP)[1]).mean() for q in queries]
    )
    row(
        f"faiss HNSW, built in {build:.0f} s on all cores",
        taken,
        f"{flat_ms / taken:.0f}×",
        f"{recall:.1%}",
    )
