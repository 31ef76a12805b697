"""The first pass of indexing as a job: scan folders, describe files, settle what is gone."""

from edgel.jobs.index.finishing import finish
from edgel.jobs.index.planning import plan
from edgel.jobs.index.reading import batch

__all__ = ["batch", "finish", "plan"]
