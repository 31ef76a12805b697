"""The part of the Python API about a collection as a whole."""

from collections.abc import Iterable
from typing import Unpack

from edgel.errors import BadInput
from edgel.operations.browsing import Browsing
from edgel.operations.jobs import Jobs
from edgel.picture_input import PictureInput, identify
from edgel.runners.waiting import Progress
from edgel.schema.collection import Duplicates, DuplicatesRequest, Groups, GroupsRequest
from edgel.schema.job import Job
from edgel.schema.page import FilterArguments
from edgel.store.state import Commit


class Collection(Jobs, Browsing):
    def duplicates(
        self, progress: Progress | None = None, **filters: Unpack[FilterArguments]
    ) -> Duplicates:
        """Groups of identical files, and of edited copies."""
        return self.found_duplicates(self.wait(self.start_duplicates(**filters).id, progress).id)

    def start_duplicates(self, **filters: Unpack[FilterArguments]) -> Job:
        """Begin to look for duplicates, and return at once."""
        folders = self._known_folders(filters.get("folders"))
        request = DuplicatesRequest.checked({**filters, "folders": folders})
        return self._start_with_result("duplicates", request)

    def found_duplicates(self, job: int) -> Duplicates:
        """What a finished job found."""
        return self._result(job, "duplicates", Duplicates)

    def dismiss(self, pictures: Iterable[PictureInput]) -> None:
        """Remember that these pictures are not duplicates of each other, wherever they move."""
        ids = sorted({identify(picture, {}) for picture in pictures})
        if sum(len(self.files(picture_id)) for picture_id in ids) < 2:
            raise BadInput("Name at least two pictures that are not duplicates of each other.")
        marked = tuple(ids)
        self.store.commit(
            lambda now: None if marked in now.dismissed else Commit(dismissed=(marked,))
        )

    def groups(
        self,
        method: str = "look",
        count: int | None = None,
        progress: Progress | None = None,
        **filters: Unpack[FilterArguments],
    ) -> Groups:
        """The library in `count` classes; by default, as many as the pictures suggest."""
        job = self.start_groups(method, count, **filters)
        return self.found_groups(self.wait(job.id, progress).id)

    def start_groups(
        self, method: str = "look", count: int | None = None, **filters: Unpack[FilterArguments]
    ) -> Job:
        """Begin to sort the library into classes, and return at once."""
        from edgel.search.methods import method_named

        folders = self._known_folders(filters.get("folders"))
        fields = {"method": method_named(method).name, "count": count, "folders": folders}
        return self._start_with_result("groups", GroupsRequest.checked({**filters, **fields}))

    def found_groups(self, job: int) -> Groups:
        """What a finished job found."""
        return self._result(job, "groups", Groups)
