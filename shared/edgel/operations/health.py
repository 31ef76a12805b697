"""The part of the Python API that reports on the library, and repairs it."""

from edgel.errors import Unavailable
from edgel.indexing.status import status_of
from edgel.operations.indexing import Indexing
from edgel.runners.waiting import Progress
from edgel.schema.status import RunnerStatus, Status
from edgel.store.verify import VerifyReport, problems_of, set_damage_aside


class Health(Indexing):
    def status(self, most_failed: int | None = None) -> Status:
        try:
            return status_of(self.store, self.runner.status(self.store), most_failed)
        except Unavailable as error:
            nobody = RunnerStatus(runner="celery", workers=())
            return status_of(self.store, nobody, most_failed).replace(problem=str(error))

    def verify(self, repair: bool = False, progress: Progress | None = None) -> VerifyReport:
        """Check checksums and references. A repair recomputes what was damaged, from the files."""
        problems = problems_of(self.store)
        if not (problems and repair):
            return VerifyReport(ok=not problems, problems=problems)
        set_damage_aside(self.store)
        if self.store.state().roots:
            self.wait(self.start_rescan().id, progress)
        left = problems_of(self.store)
        return VerifyReport(
            ok=not left, problems=left, repaired=[p for p in problems if p not in left]
        )
