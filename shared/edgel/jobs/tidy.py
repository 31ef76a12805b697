"""Maintenance after a job: free unused space, and build the vector indexes."""

from collections.abc import Sequence

from edgel.collection.verdicts import is_outdated
from edgel.jobs.redacting import redact_results
from edgel.jobs.storage import sweep_job_files
from edgel.schema.job import JobKind
from edgel.store.log.state import Commit, State
from edgel.store.maintenance.compaction import compact
from edgel.store.maintenance.purge import purge
from edgel.store.maintenance.sweep import GRACE_SECONDS, sweep_leftovers, sweep_retired
from edgel.store.store import Store
from edgel.store.tables.text_indexes import build_missing_text_indexes
from edgel.vector_index.building import bring_up_to_date, build_missing, is_large
from edgel.vector_index.spec import IndexSpec


def tidy(store: Store, after: JobKind = "index") -> None:
    if after == "forget" or store.state().purge_due:
        redact_results(store)
    store.commit(_retiring_outdated_verdicts)
    purge(store)
    sweep_retired(store, grace=0 if after == "forget" else GRACE_SECONDS)
    sweep_leftovers(store)
    sweep_job_files(store)
    has_indexes = after not in ("duplicates", "groups") and is_large(store.snapshot())
    if has_indexes:
        compact(store, eagerly=True)  # Every search scans the segments that are too small to index.
    _index_text(store)
    if has_indexes:
        bring_up_to_date(store, _indexes())


def index_new_segments(store: Store) -> None:
    """Between a job's steps, so that searches stay quick during an ingest."""
    _index_text(store)
    if is_large(store.snapshot()):
        build_missing(store, _indexes())


def _retiring_outdated_verdicts(state: State) -> Commit | None:
    names = tuple(entry.name for entry in state.segments if is_outdated(entry.topic))
    return Commit(retired=names) if names else None


def _index_text(store: Store) -> None:
    snapshot = store.snapshot()
    build_missing_text_indexes([*snapshot.catalogue.segments, *snapshot.text.segments])


def _indexes() -> Sequence[IndexSpec]:
    # Imported here so that a parent process stays free of OpenCV and ONNX Runtime.
    from edgel.search.methods import INDEXES

    return INDEXES
