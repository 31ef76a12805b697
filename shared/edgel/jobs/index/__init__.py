"""The first pass of indexing as a job: scan folders, describe files, settle what is gone."""

from edgel.jobs.index.finishing import finish
from edgel.jobs.index.planning import plan
from edgel.jobs.kind import Outcome, Work
from edgel.store.segments.columns import Rows

__all__ = ["batch", "finish", "plan"]


def batch(work: Work, items: Rows) -> Outcome:
    from edgel.jobs.index import reading  # Its decoders would slow a rescan that finds nothing.

    return reading.batch(work, items)
