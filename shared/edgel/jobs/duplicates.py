"""Finding duplicates as a job."""

from edgel.collection.duplicates import duplicates
from edgel.jobs.kind import Columns, Ending, Outcome, Plan, Work
from edgel.schema.collection import DuplicatesRequest
from edgel.store.columns import Rows


def plan(work: Work) -> Plan:
    return Plan()


def batch(work: Work, columns: Columns, items: Rows) -> Outcome:
    return Outcome()


def finish(work: Work, columns: Columns) -> Ending:
    found = duplicates(work.store.snapshot(), DuplicatesRequest.checked(work.job.request))
    return Ending(result=found, notes=found.notes)
