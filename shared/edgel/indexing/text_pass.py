"""Which pictures the text pass has yet to read, and how hard it looks at each."""

import zlib

import numpy as np

from edgel.descriptors.meaning import MEANING
from edgel.descriptors.windows import WINDOWS
from edgel.indexing.asking import NOTHING_DUE, Due, asking, due_in
from edgel.media.chunks import LONG_RATIO
from edgel.ocr import gate
from edgel.schema.facts import KINDS
from edgel.schema.job import Job
from edgel.settings import settings
from edgel.store.log.state import State
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.snapshot import Snapshot
from edgel.store.tables.text import Origin

_ALWAYS_READ = [KINDS.index("screenshot"), KINDS.index("document")]
# A row's windows take 26 kB as floats.
_ROWS_AT_ONCE = 512


def recognizer_key() -> int:
    """Stands for the model that EDGEL_OCR_MODEL names, wherever a machine keeps it."""
    path = settings().ocr_model
    return zlib.crc32(path.name.encode(errors="replace")) if path else 0


def due(state: State, snapshot: Snapshot, job: Job) -> Due:
    """The rows of `pictures` to read now. Those of offline folders wait."""
    if not (wanted := asking("text", state, job.paths)):
        return NOTHING_DUE
    settled = snapshot.text.current & ~_to_read_again(snapshot, job.retry_failed)
    missing = snapshot.live & snapshot.pictures.having(MEANING.key, WINDOWS.key)
    missing &= ~snapshot.pictures.among(snapshot.text, settled)
    return due_in(state, snapshot, wanted, missing, online=True)


def efforts(snapshot: Snapshot, rows: Rows) -> Array:
    """For rows of `pictures`. Screenshots and documents are read whatever they look like."""
    pictures = snapshot.pictures
    pieces = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
    stored = ((pictures.take(MEANING.key, p), pictures.take(WINDOWS.key, p)) for p in pieces)
    found = np.concatenate([gate.efforts(*each, gate.fitted_weights()) for each in stored])
    sides = np.array([pictures.take(name, rows) for name in ("width", "height")])
    # SigLIP sees a long picture squeezed into a square.
    found[sides.max(axis=0) >= LONG_RATIO * sides.min(axis=0)] = gate.CAREFUL
    found[snapshot.shown_by(_always_read(snapshot), pictures)[rows]] = gate.THOROUGH
    return found


def _to_read_again(snapshot: Snapshot, retry_failed: bool) -> Mask:
    """Of the rows of `text`."""
    origins = snapshot.text.column("origin")
    # A skipped photo may have come again under a name that shows it to be a screenshot.
    again = (origins == Origin.SKIPPED) & snapshot.shown_by(_always_read(snapshot), snapshot.text)
    again |= origins == Origin.PARTLY_READ
    if retry_failed:
        again |= origins == Origin.FAILED
    # A process without the setting undoes nothing that one with it has read.
    if key := recognizer_key():
        again |= (origins == Origin.READ) & (snapshot.text.column("recognizer") != key)
    return again


def _always_read(snapshot: Snapshot) -> Mask:
    catalogue = snapshot.catalogue
    return catalogue.indexed & catalogue.where(lambda files: np.isin(files["kind"], _ALWAYS_READ))
