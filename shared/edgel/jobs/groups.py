"""Finding groups as a job."""

from edgel.collection.groups import groups
from edgel.jobs.kind import Columns, Ending, Outcome, Plan, Work
from edgel.schema.collection import GroupsRequest
from edgel.store.columns import Rows


def plan(work: Work) -> Plan:
    return Plan()


def batch(work: Work, columns: Columns, items: Rows) -> Outcome:
    return Outcome()


def finish(work: Work, columns: Columns) -> Ending:
    found = groups(work.store.snapshot(), GroupsRequest.checked(work.job.request))
    return Ending(result=found, notes=found.notes)
