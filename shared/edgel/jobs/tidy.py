"""What follows a job: unused space is given back, and the store is made ready for searches."""

from edgel.jobs.storage import delete_results, sweep_job_files
from edgel.schema.job import JobKind
from edgel.store.purge import purge
from edgel.store.store import Store
from edgel.store.sweep import sweep_leftovers, sweep_retired


def tidy(store: Store, after: JobKind = "index") -> None:
    from edgel.search import codes

    if after == "forget":
        delete_results(store)  # They name the forgotten files.
    purge(store)
    if after == "forget":
        sweep_retired(store, grace=0)
    else:
        sweep_retired(store)
    sweep_leftovers(store)
    sweep_job_files(store)
    codes.build(store.snapshot())
