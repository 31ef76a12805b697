"""faiss's inverted file with RaBitQ codes. No other module imports faiss.

Vectors are grouped around centroids, and a search reads only the lists of the best centroids. A
code has one bit for each coordinate of a vector's offset from its centroid (Gao and Long, "RaBitQ",
2024). Only the centroids are trained, and the index is searched where it lies in a mapped file.
"""

import faiss
import numpy as np
from numpy.typing import NDArray

from edgel.store.columns import Array, Mask, Rows
from edgel.vector_index.spec import Floats

# More iterations of k-means make the lists a little tighter, and building slower.
_ITERATIONS = 4


class Builder:
    def __init__(self, sample: Floats, lists: int, clustered_size: int) -> None:
        """Lists are chosen by the first `clustered_size` coordinates, which is much cheaper."""
        self._clustered_size = clustered_size
        centroids = sample[np.random.default_rng(0).choice(len(sample), lists, replace=False)]
        for _ in range(_ITERATIONS):
            self._set_centroids(centroids)
            members = self._nearest_lists(sample) == np.arange(lists)[:, None]
            for number in np.flatnonzero(members.any(axis=1)):
                centroids[number] = sample[members[number]].mean(axis=0)
        self._set_centroids(centroids)
        self._whole_centroids = centroids
        self._quantizer = faiss.IndexFlatIP(sample.shape[1])
        self._quantizer.add(centroids)
        self._index = faiss.IndexIVFRaBitQ(
            self._quantizer, sample.shape[1], lists, faiss.METRIC_INNER_PRODUCT
        )
        self._index.is_trained = True

    def add(self, vectors: Floats, ids: Rows) -> Rows:
        """Returns each vector's list."""
        lists = self._nearest_lists(vectors)
        numbers = lists.astype("<u8")[:, None].view(np.uint8)[:, : self._index.coarse_code_size()]
        codes = np.hstack([numbers, encode(vectors, self._whole_centroids[lists])])
        self._index.add_sa_codes(codes, ids.astype(np.int64))
        return lists

    def serialised(self) -> NDArray[np.uint8]:
        return faiss.serialize_index(self._index)

    def _set_centroids(self, centroids: Floats) -> None:
        self._centroids = np.ascontiguousarray(centroids[:, : self._clustered_size].T)
        self._half_squares = np.square(self._centroids).sum(axis=0) / 2

    def _nearest_lists(self, vectors: Floats) -> Rows:
        # NumPy's BLAS is newer than the one in faiss's wheels, and several times quicker here.
        closeness = vectors[:, : self._clustered_size] @ self._centroids
        closeness -= self._half_squares
        return closeness.argmax(axis=1)


def encode(vectors: Floats, centroids: Floats) -> NDArray[np.uint8]:
    """RaBitQ codes as faiss stores them: sign bits, then two factors.

    faiss's own encoder gives the same codes, but is a scalar loop that takes ten times as long.
    """
    offsets = vectors - centroids
    signs = np.packbits(offsets > 0, axis=1, bitorder="little")
    squares = np.vecdot(offsets, offsets)
    size = offsets.shape[1]
    along_signs = np.abs(offsets, out=offsets) @ np.full(size, size**-0.5, np.float32)
    scale = np.divide(squares, along_signs, out=np.zeros_like(squares), where=along_signs > 0)
    factors = np.column_stack([squares - np.vecdot(vectors, vectors), scale])
    return np.hstack([signs, factors.view(np.uint8)])


class Selection:
    """Limits a search to the ids at which a mask is true."""

    def __init__(self, allowed: Mask) -> None:
        bits = np.packbits(allowed, bitorder="little")
        self.selector = None if allowed.all() else faiss.IDSelectorBitmap(bits)


class InvertedFile:
    def __init__(self, serialised: NDArray[np.uint8]) -> None:
        """The index reads these bytes in place, so processes that map them share their memory."""
        self._bytes = serialised
        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(serialised), serialised.size)
        self._index = faiss.read_index(reader, faiss.IO_FLAG_MMAP_IFC)
        self._centroids = faiss.downcast_index(self._index.quantizer).get_xb()
        self.lists: int = self._index.nlist

    def centroid_scores(self, query: Floats) -> Floats:
        scores = np.empty(self.lists, np.float32)
        faiss.fvec_inner_products_ny(
            faiss.swig_ptr(scores), faiss.swig_ptr(query), self._centroids, len(query), self.lists
        )
        return scores

    def above(
        self, query: Floats, floor: float, lists: Array, scores: Floats, selection: Selection
    ) -> tuple[Rows, Floats]:
        """The ids in some lists whose estimated scores exceed `floor`, with those estimates.

        `scores` are those of the lists' centroids.
        """
        found, parameters = faiss.RangeSearchResult(1), faiss.SearchParametersIVF()
        parameters.nprobe, parameters.sel = len(lists), selection.selector
        lists = lists.astype(np.int64)
        self._index.range_search_preassigned_c(
            1, faiss.swig_ptr(query), floor, faiss.swig_ptr(lists), faiss.swig_ptr(scores),
            found, False, parameters,
        )  # fmt: skip
        if not (count := int(faiss.rev_swig_ptr(found.lims, 2)[1])):
            return np.empty(0, np.intp), np.empty(0, np.float32)
        ids, estimates = (faiss.rev_swig_ptr(a, count) for a in (found.labels, found.distances))
        return ids.copy(), estimates.copy()
