"""The part of the Python API that collects files outside the library."""

from collections.abc import Callable, Iterable, Iterator

from edgel.errors import BadInput, NotFound
from edgel.operations.base import LibraryBase
from edgel.paths import PathLike, resolved
from edgel.schema.answer import File
from edgel.schema.gathered import Gathered
from edgel.store.unchanged import unchanged_files
from edgel.text import counted

Adder = Callable[[Iterable[File]], Gathered]


class Gathering(LibraryBase):
    def gather(
        self,
        files: Iterable[File],
        copy_to: PathLike | None = None,
        *,
        link_to: PathLike | None = None,
    ) -> Gathered:
        """Put copies of files or results in a folder, or links to them, with their companions.

        Identical files come once, and what the folder already holds is not added again. The
        folder is checked before the first of `files` is asked for.
        """
        return self._gatherer_into(copy_to, link_to)(files)

    def zipped(
        self, ids: Iterable[str], may_read: Callable[[str], bool] | None = None
    ) -> Iterator[bytes]:
        """What `gather` would copy of the files with these ids, as the chunks of a zip file.

        `may_read` is asked about each file's real path.
        """
        from edgel.gathering.archive import zipped
        from edgel.gathering.sources import sources_of

        files = self.require_zippable(ids, may_read)
        return zipped(sources_of(self.store.snapshot(), files, may_read))

    def require_zippable(
        self, ids: Iterable[str], may_read: Callable[[str], bool] | None = None
    ) -> list[File]:
        """The files with these ids. It raises as `zipped` does, but stops at one readable file."""
        snapshot = self.store.snapshot()
        found = snapshot.files(ids).values()
        if gone := sum(not same for same in found):
            raise NotFound(f"The library no longer has {gone:,} of these files. Choose again.")
        files = [file for same in found for file in same]
        on_disk = unchanged_files(snapshot.catalogue, files)
        if not any(may_read is None or may_read(resolved(file.path)) for file in on_disk):
            raise NotFound("These files are offline, have changed, or may not be read.")
        return files

    def _gatherer_if_asked(
        self, copy_to: PathLike | None, link_to: PathLike | None
    ) -> Callable[[Iterable[File]], None]:
        """For the calls that gather what they find, if they are given a folder."""
        is_asked = copy_to is not None or link_to is not None
        add = self._gatherer_into(copy_to, link_to) if is_asked else None

        def gather(files: Iterable[File]) -> None:
            if add and (missing := add(files).missing):
                raise NotFound(
                    f"Gathered all but {counted(len(missing), 'file')}, such as {missing[0]}, "
                    "which is offline, changed or unreadable."
                )

        return gather

    def _gatherer_into(self, copy_to: PathLike | None, link_to: PathLike | None) -> Adder:
        from edgel.gathering.folder import TargetFolder
        from edgel.gathering.sources import sources_of

        if (copy_to is None) == (link_to is None):
            raise BadInput("Give one folder: either to copy to, or to link to.")
        target = TargetFolder(self.store, copy_to or link_to or "", link=copy_to is None)

        def add(files: Iterable[File]) -> Gathered:
            files = list(files)  # Before the snapshot, since making them may take long.
            return target.add(sources_of(self.store.snapshot(), files))

        return add
