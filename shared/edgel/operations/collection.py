"""The part of the Python API about a collection as a whole."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Unpack

from edgel.collection.verdicts import MATCHERS
from edgel.errors import BadInput, NotFound
from edgel.operations.base import declared_in
from edgel.operations.browsing import Browsing
from edgel.operations.jobs import Jobs
from edgel.operations.query_input import listed
from edgel.paths import PathLike, is_within
from edgel.picture_input import PictureInput, identify
from edgel.runners.waiting import Progress
from edgel.schema.collection import (
    Dismissal,
    Duplicates,
    DuplicatesRequest,
    Groups,
    GroupsRequest,
    Review,
)
from edgel.schema.filters import FilterArguments
from edgel.schema.job import Job
from edgel.store.log.state import Commit, State

Paths = PathLike | Sequence[PathLike]


class Collection(Jobs, Browsing):
    def duplicates(
        self,
        *,
        versions: bool = False,
        protect: Paths = (),
        progress: Progress | None = None,
        **filters: Unpack[FilterArguments],
    ) -> Duplicates:
        """Groups of a file to keep and spare files, which have nothing that it lacks.

        `versions` adds groups of edits, in which nothing is spare. Nothing under the folders of
        `protect` is spare; they are compared whatever the filters say, and kept first.
        """
        return self._awaited_result(
            lambda: self.start_duplicates(versions=versions, protect=protect, **filters),
            self.found_duplicates,
            progress,
        )

    def start_duplicates(
        self, *, versions: bool = False, protect: Paths = (), **filters: Unpack[FilterArguments]
    ) -> Job:
        """Begin to look for duplicates, and return at once."""
        folders, protected = map(self._indexed_folders, (filters.get("folders"), protect))
        fields = {"folders": folders, "versions": versions, "protect": protected}
        request = DuplicatesRequest.checked(declared_in(filters, FilterArguments) | fields)
        return self._start_with_result("duplicates", request.model_dump() | {"matchers": MATCHERS})

    def found_duplicates(
        self, job: int, *, keep: Paths = (), leave_out: Paths = (), most_files: int | None = None
    ) -> Duplicates:
        """What a finished job found, among the files that are on disk now and unchanged.

        The files of `keep` are kept in place of the usual choice; a file that has more stays too.
        Those of `leave_out` are neither spare nor relied on. With `most_files`, the `files` of a
        group of copies end there, which is quicker for a huge group; its `paths` stay whole.
        """
        from edgel.collection.duplicates import Search, duplicates

        search = self._result(job, "duplicates", Search)
        chosen, left_out = (
            tuple(map(os.path.abspath, listed(paths))) for paths in (keep, leave_out)
        )
        state, snapshot = self._store_of(job).state_and_snapshot()
        return duplicates(
            state, snapshot, search, Review(keep=chosen, leave_out=left_out), most_files
        )

    def differences(self, picture_id: str, other_id: str) -> bytes:
        """A PNG to lay over the first picture: transparent, but for where the other differs."""
        from edgel.matching.geometry.difference_mask import difference_mask
        from edgel.store.unchanged import read_unchanged

        one, other = (read_unchanged(self.files(each)) for each in (picture_id, other_id))
        return difference_mask(one, other)

    def changes(self, picture_id: str, other_id: str) -> list[str]:
        """How the other picture differs as a whole, such as "mirrored" and "brighter"."""
        from edgel.matching.geometry.changes import changes
        from edgel.matching.geometry.features import Features

        return changes(*(Features.of_thumbnail(self.thumbnail(p)) for p in (picture_id, other_id)))

    def dismiss(self, pictures: Iterable[PictureInput]) -> Dismissal:
        """Remember that these pictures are not duplicates of each other, wherever they move.

        Naming two identical files, or their id, means that all of them are wanted. Later copies
        are still listed.
        """
        from edgel.collection.dismissals import described, items_for

        named = [(identify(picture, {}), picture) for picture in pictures]
        by_id = {picture for _, picture in named if isinstance(picture, str)}
        counts = Counter(picture_id for picture_id, _ in named)
        files = {picture_id: self.files(picture_id) for picture_id in sorted(counts)}
        if sum(map(len, files.values())) < 2:
            raise BadInput("Name at least two pictures that are not duplicates of each other.")
        marked: tuple[str, ...] = ()
        for picture_id, same in files.items():
            means_all = len(files) == 1 or counts[picture_id] > 1 or picture_id in by_id
            marked += items_for(same) if means_all and len(same) > 1 else (picture_id,)

        def decide(state: State) -> Commit | None:
            return None if marked in state.dismissed else Commit(dismissed=(marked,))

        self.store.commit(decide)
        return described(self.store.snapshot(), [marked])[0]

    def dismissals(self) -> list[Dismissal]:
        """What `dismiss` has remembered, newest first."""
        from edgel.collection.dismissals import described

        snapshot = self.store.snapshot()
        return described(snapshot, snapshot.dismissed[::-1])

    def undo_dismissal(self, key: str) -> Dismissal:
        """Withdraw the dismissal that has this `key`, so that its pictures are listed again."""
        from edgel.collection.dismissals import described, key_of

        snapshot = self.store.snapshot()
        if not (found := tuple(ids for ids in snapshot.dismissed if key_of(ids) == key)):
            raise NotFound(f"There is no dismissal {key}.")
        self.store.commit(lambda _: Commit(withdrawn=found))
        return described(snapshot, found)[0]

    def groups(
        self,
        method: str = "look",
        count: int | None = None,
        progress: Progress | None = None,
        **filters: Unpack[FilterArguments],
    ) -> Groups:
        """The library in `count` classes; by default, as many as the pictures suggest."""
        return self._awaited_result(
            lambda: self.start_groups(method, count, **filters), self.found_groups, progress
        )

    def start_groups(
        self, method: str = "look", count: int | None = None, **filters: Unpack[FilterArguments]
    ) -> Job:
        """Begin to sort the library into classes, and return at once."""
        from edgel.search.methods import method_named

        fields = {"method": method_named(method).name, "count": count}
        request = GroupsRequest.checked(self._with_known_folders(filters) | fields)
        return self._start_with_result("groups", request.model_dump())

    def found_groups(self, job: int) -> Groups:
        """What a finished job found."""
        return self._result(job, "groups", Groups)

    def _indexed_folders(self, folders: Paths | None) -> list[str]:
        """A folder that indexing has not reached must not pass for one without duplicates."""
        paths = self._known_folders(folders)
        state, snapshot = self.store.state_and_snapshot()
        for path in paths:
            holds_a_root = any(is_within(root, [path]) for root in state.roots)
            if not (holds_a_root or snapshot.catalogue.under([path]).any()):
                raise BadInput(f"The library has no pictures in {path}. Index it first.")
        return paths
