"""faiss's inverted file with fast-scan codes.

A search reads only the lists of the best centroids. A code has two bits for each coordinate of a
vector's offset from its centroid. Every two coordinates are one symbol of a product quantizer,
which faiss scores for 32 vectors at a time (André et al., "Quicker ADC", 2021).
"""

import io

import faiss
import numpy as np
from numpy.typing import NDArray

from edgel.store.segments.columns import Array, Mask, Rows
from edgel.vector_index.centroids import Centroids
from edgel.vector_index.spec import Floats

Bytes = NDArray[np.uint8]

# The best four levels for a normal distribution, and the cuts between them (Max, 1960). The levels
# are stretched so that an inner product is estimated without bias.
_LEVELS = np.array([-1.711, -0.513, 0.513, 1.711], np.float32)
_CUTS = (-0.982, 0, 0.982)
_BLOCK = 32
# Keeps the best results in a reservoir, and does not copy the query's tables for each list.
_ONE_QUERY_IMPLEMENTATION = 11


class Builder:
    def __init__(self, centroids: Centroids, sample: Floats) -> None:
        self._centroids = centroids
        self._whole_centroids = centroids.coordinates @ centroids.axes
        offsets = self._offsets(sample, centroids.nearest(sample))
        self.deviations: Floats = np.sqrt(np.square(offsets).mean(axis=0)) + 1e-9
        """Of each coordinate of the offsets."""
        self._index = _empty(faiss.IndexIVFPQ, len(centroids.scales), self.deviations)

    def add(self, vectors: Floats, ids: Rows) -> Rows:
        """Returns each vector's list."""
        lists = self._centroids.nearest(vectors)
        numbers = lists.astype("<u8")[:, None].view(np.uint8)[:, : self._index.coarse_code_size()]
        codes = _encode(self._offsets(vectors, lists), self.deviations)
        self._index.add_sa_codes(np.hstack([numbers, codes]), ids.astype(np.int64))
        return lists

    def serialised(self) -> Bytes:
        """The lists alone. This uses the builder up, since each step frees the last one's codes.

        faiss maps only plain lists. So the packed blocks go into those, padded with the id -1.
        """
        self._index = faiss.IndexIVFPQFastScan(self._index, _BLOCK)
        packed = self._index.invlists
        plain = faiss.ArrayInvertedLists(packed.nlist, self._index.code_size)
        for number in range(packed.nlist):
            if size := packed.list_size(number):
                ids = faiss.rev_swig_ptr(packed.get_ids(number), size)
                ids = np.pad(ids, (0, -size % _BLOCK), constant_values=-1)
                plain.add_entries(number, len(ids), faiss.swig_ptr(ids), packed.get_codes(number))
        del packed, self._index
        serialised = io.BytesIO()
        faiss.write_InvertedLists(plain, faiss.PyCallbackIOWriter(serialised.write))
        return np.frombuffer(serialised.getbuffer(), np.uint8)

    def _offsets(self, vectors: Floats, lists: Rows) -> Floats:
        offsets = self._whole_centroids[lists]
        np.subtract(vectors, offsets, offsets)
        offsets /= self._centroids.scales[lists, None]
        return offsets


def _encode(offsets: Floats, deviations: Floats) -> Bytes:
    """The product quantizer's codes. With fixed levels, they need no search of the codebook."""
    levels = np.add.reduce([offsets > cut * deviations for cut in _CUTS], dtype=np.uint8)
    # The product gathers a word's four levels in its highest byte.
    return (levels.view("<u4") * np.uint32(0x01041040) >> 24).astype(np.uint8)


def id_filter(allowed: Mask) -> faiss.IDSelector:
    """Limits a search to the ids at which a mask is true, and so leaves out the padding too."""
    return faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))


class InvertedFile:
    def __init__(self, serialised: Bytes, deviations: Floats) -> None:
        """The index reads these bytes in place, so processes that map them share their memory.

        They must end at an address that is a multiple of 32.
        """
        self._bytes = serialised
        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(serialised), serialised.size)
        lists = faiss.read_InvertedLists(reader, faiss.IO_FLAG_MMAP_IFC)
        self._index = _empty(faiss.IndexIVFPQFastScan, lists.nlist, deviations)
        self._index.implem = _ONE_QUERY_IMPLEMENTATION
        lists.this.disown()
        self._index.replace_invlists(lists, True)

    def best(
        self, query: Floats, count: int, lists: Array, scores: Floats, allowed: faiss.IDSelector
    ) -> tuple[Rows, Floats]:
        """The `count` best ids in some lists, or all that there are, with their estimated scores.

        `scores` are those of the lists' centroids.
        """
        ids, estimates = np.empty(count, np.int64), np.empty(count, np.float32)
        parameters = faiss.SearchParametersIVF()
        parameters.nprobe, parameters.sel = len(lists), allowed
        pointers = map(faiss.swig_ptr, (lists, scores, estimates, ids))
        self._index.search_preassigned_c(
            1, faiss.swig_ptr(query), count, *pointers, False, parameters
        )
        found = np.count_nonzero(ids >= 0)
        return ids[:found], estimates[:found]


def _empty(kind: type, lists: int, deviations: Floats) -> faiss.Index:
    """An index of offsets. It knows no centroids, since every call names its lists."""
    size = len(deviations)
    index = kind(faiss.IndexFlatIP(size), size, lists, size // 2, 4, faiss.METRIC_INNER_PRODUCT)
    symbols = np.arange(16)[:, None]
    codebook = deviations.reshape(-1, 1, 2) * _LEVELS[symbols >> np.array([0, 2]) & 3]
    faiss.copy_array_to_vector(codebook.ravel(), index.pq.centroids)
    index.is_trained = index.by_residual = True
    return index
