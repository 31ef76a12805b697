"""The part of the Python API that reports on the library, and repairs it."""

from edgel.errors import Unavailable
from edgel.indexing.status import status_of
from edgel.operations.indexing import Indexing
from edgel.runners.waiting import Progress
from edgel.schema.status import RunnerStatus, Status
from edgel.store.repair import repair_store
from edgel.store.verify import VerifyReport, verify_store


class Health(Indexing):
    def status(self, most_failed: int | None = None) -> Status:
        try:
            return status_of(self.store, self.runner.status(self.store), most_failed)
        except Unavailable as error:
            nobody = RunnerStatus(runner="celery", workers=())
            return status_of(self.store, nobody, most_failed).replace(problem=str(error))

    def verify(self, repair: bool = False, progress: Progress | None = None) -> VerifyReport:
        """Check checksums and references. A repair recomputes what was damaged, from the files."""
        if not repair:
            return verify_store(self.store.path)
        return repair_store(self.store, lambda: self.wait(self.start_rescan().id, progress))
