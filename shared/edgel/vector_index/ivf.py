"""faiss's inverted file with fast-scan codes.

A search reads only the lists of the best centroids. A code holds a vector's offset from its
centroid, as four-bit symbols of a product quantizer, which faiss scores for 32 vectors at a time
(André et al., "Quicker ADC", 2021). A symbol stands for one fine coordinate, or for two others.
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
# The best spacing of sixteen even levels, from the same paper.
_FINE_STEP = 0.335
_BLOCK = 32
# Keeps the best results in a reservoir, and does not copy the query's tables for each list.
_ONE_QUERY_IMPLEMENTATION = 11


class Builder:
    def __init__(self, centroids: Centroids, sample: Floats, fine: int) -> None:
        self._centroids, self._fine = centroids, fine
        self._whole_centroids = centroids.coordinates @ centroids.axes
        offsets = self._offsets(sample, *centroids.lists_for(sample))
        self.deviations: Floats = np.sqrt(np.square(offsets).mean(axis=0)) + 1e-9
        """Of each coordinate of the offsets."""
        self._index = _empty(faiss.IndexIVFPQ, len(centroids.scales), self.deviations, fine)

    def add(self, vectors: Floats, ids: Rows, lists: Rows) -> None:
        numbers = lists.astype("<u8")[:, None].view(np.uint8)[:, : self._index.coarse_code_size()]
        codes = _encode(self._offsets(vectors, lists) / self.deviations, self._fine)
        self._index.add_sa_codes(np.hstack([numbers, *codes]), ids.astype(np.int64))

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


def _encode(offsets: Floats, fine: int) -> tuple[Bytes, Bytes]:
    """The codes of the fine coordinates and of the rest. Fixed levels need no codebook search."""
    steps = (offsets[:, :fine] / _FINE_STEP + 8).clip(0, 15).astype(np.uint8)
    levels = np.add.reduce([offsets[:, fine:] > cut for cut in _CUTS], dtype=np.uint8)
    # The product gathers a word's four levels in its highest byte.
    packed = (levels.view("<u4") * np.uint32(0x01041040) >> 24).astype(np.uint8)
    return steps[:, ::2] | steps[:, 1::2] << np.uint8(4), packed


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
        fine = 4 * lists.code_size - len(deviations)  # A code has (depth + fine) / 4 bytes.
        self._pairs = _pairs(len(deviations), fine)
        self._index = _empty(faiss.IndexIVFPQFastScan, lists.nlist, deviations, fine)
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
        query = query.take(self._pairs)
        pointers = map(faiss.swig_ptr, (lists, scores, estimates, ids))
        self._index.search_preassigned_c(
            1, faiss.swig_ptr(query), count, *pointers, False, parameters
        )
        found = np.count_nonzero(ids >= 0)
        return ids[:found], estimates[:found]


def _pairs(depth: int, fine: int) -> Rows:
    """Each symbol's coordinates. faiss wants two for every symbol, so a fine one comes twice."""
    return np.r_[np.arange(fine).repeat(2), fine:depth].reshape(-1, 2)


def _empty(kind: type, lists: int, deviations: Floats, fine: int) -> faiss.Index:
    """An index of offsets. It knows no centroids, since every call names its lists."""
    pairs, symbols = _pairs(len(deviations), fine), np.arange(16)[:, None]
    size = pairs.size
    index = kind(faiss.IndexFlatIP(size), size, lists, len(pairs), 4, faiss.METRIC_INNER_PRODUCT)
    codebook = np.tile(_LEVELS[symbols >> np.array([0, 2]) & 3], (len(pairs), 1, 1))
    codebook[:fine] = (symbols - 7.5) * _FINE_STEP / 2
    codebook *= deviations[pairs][:, None]
    faiss.copy_array_to_vector(codebook.ravel(), index.pq.centroids)
    index.is_trained = index.by_residual = True
    return index
