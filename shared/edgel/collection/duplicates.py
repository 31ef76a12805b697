"""From stored verdicts and the disk as it is now, to groups of duplicates.

A search is a job (`jobs/duplicates.py`) that only stores verdicts. This runs whenever its result
is read, so that no advice rests on a file that has since changed or gone.
"""

from collections.abc import Iterator

import numpy as np

from edgel.collection import scope
from edgel.collection.dismissals import Dismissals
from edgel.collection.on_disk import Entry, on_disk
from edgel.collection.reasons import why_kept, why_spare
from edgel.collection.spare import Kept, Selection
from edgel.collection.verdicts import (
    COPIES,
    MATCHERS,
    POSTPONED,
    VERSIONS,
    Pair,
    Verdicts,
    links_of,
)
from edgel.collection.versions import VersionGraph
from edgel.paths import resolved
from edgel.schema.collection import (
    DuplicateFile,
    DuplicateGroup,
    Duplicates,
    DuplicatesRequest,
    Review,
    VersionGroup,
)
from edgel.schema.record import Record
from edgel.store.log.state import State
from edgel.store.snapshot import Snapshot
from edgel.text import counted
from edgel.times import local_time_at


class Search(Record):
    """What a finished job leaves beside its verdicts."""

    request: DuplicatesRequest
    job: int
    without_model: bool
    """Whether it looked for versions among pictures that lack the embedding."""
    gaps: tuple[str, ...]
    """Why it covered only a part of what was asked about."""
    matchers: str


class Matches:
    """The pictures that have a match, with their files as they are on disk now."""

    def __init__(
        self, snapshot: Snapshot, request: DuplicatesRequest, review: Review, whole: bool = True
    ) -> None:
        """Unless `whole`, it passes over the pictures that no further comparison can concern."""
        self.listed = scope.listed_files(snapshot, request)
        self.copies, self._versions = Verdicts(snapshot, COPIES), Verdicts(snapshot, VERSIONS)
        self.copies.fetch_matches()
        if request.versions:
            self._versions.fetch_matches()
        table = snapshot.pairs(POSTPONED)
        shown = snapshot.shown_by(self.listed, snapshot.pictures)

        def within(pairs: list[Pair]) -> list[Pair]:
            rows = snapshot.pictures.rows_of(picture for pair in pairs for picture in pair)
            both = np.append(shown, False)[rows].reshape(-1, 2).all(axis=1)  # ABSENT picks False.
            return [pair for pair, inside in zip(pairs, np.ravel(both), strict=True) if inside]

        waiting = table.ids(np.flatnonzero(table.current)) if len(table) else []
        postponed = self.copies.unknown(within(waiting))
        matched = [match[:2] for each in (self.copies, self._versions) for match in each.matches()]
        if not (whole or request.versions):  # Two pictures alone form no chain.
            links = links_of(matched + postponed)
            matched = [pair for pair in matched if max(len(links[each]) for each in pair) > 1]
        ids = {picture for pair in matched + postponed for picture in pair}
        ids = {picture for picture, _ in within([(picture, picture) for picture in ids])}
        if whole:
            ids.update(snapshot.pictures.ids(np.flatnonzero(shown & (snapshot.file_counts > 1))))
        self.entries, self.absent = on_disk(snapshot, ids, self.listed)
        left_out = set(review.leave_out)
        for entry in (entry for same in self.entries.values() for entry in same):
            entry.listed &= left_out.isdisjoint(entry.paths)

        files = {p: e.file for p, same in self.entries.items() for e in same[::-1] if e.listed}
        self.postponed = [pair for pair in postponed if pair[0] in files and pair[1] in files]
        dismissals = Dismissals(snapshot.dismissed)
        protect = [*request.protect, *map(resolved, request.protect)]
        self.selection = Selection(self.entries, self.copies, dismissals, protect, {*review.keep})
        self.version_graph = VersionGraph(
            files if request.versions else {}, self._versions, self.copies, dismissals
        )


def duplicates(
    state: State, snapshot: Snapshot, search: Search, review: Review, most_files: int | None
) -> Duplicates:
    matches = Matches(snapshot, search.request, review)
    kept = [*matches.selection.kept()]
    safe = [
        _group(each, matches.copies, most_files) for each in sorted(kept, key=lambda k: not k.spare)
    ]
    versions = _version_groups(matches, {entry for each in kept for entry in each.spare})
    gaps = [*search.gaps, *scope.gaps(state, snapshot, search.request, matches.listed, search.job)]
    if search.matchers != MATCHERS:
        gaps.append("Another release of Edgel began this search. Search again to compare all.")
    if matches.absent:
        absent = counted(matches.absent, "file")
        gaps.append(f"Left out as offline or changed since indexing: {absent}.")
    if matches.postponed:
        pairs = counted(len(matches.postponed), "pair")
        gaps.append(f"Not compared, since a file was too large or could not be read: {pairs}.")
    notes = [*scope.unread_note(snapshot, search.request)]
    if search.without_model:
        notes.append("Some pictures were indexed without the model, so a few crops may be missed.")
    return Duplicates(
        groups=[*safe, *sorted(versions, key=lambda group: (-group.count, group.paths[0]))],
        versions=search.request.versions,
        complete=not gaps,
        notes=gaps + notes,
    )


def _group(kept: Kept, verdicts: Verdicts, most_files: int | None) -> DuplicateGroup:
    best, entries = kept.entry, [kept.entry, *kept.spare]
    spare = (_file(e, why_spare(e, best, verdicts), e.frees) for e in entries[1:most_files])
    paths = [entry.file.path for entry in entries]
    return DuplicateGroup(
        kind="identical" if kept.spare and len({e.file.id for e in entries}) == 1 else "copy",
        paths=paths,
        keep=paths[0],
        spare=paths[1:],
        files=[_file(best), *spare],
        also_kept=[_file(e, held or why_kept(e, best, verdicts)) for e, held in kept.also_kept],
        count=len(entries),
        frees=sum(entry.frees for entry in kept.spare),
    )


def _version_groups(matches: Matches, spare: set[Entry]) -> Iterator[VersionGroup]:
    """A spare file is left out, since the file that it is a copy of stands for it."""
    for pictures in matches.version_graph.groups():
        entries = (entry for picture in pictures for entry in matches.entries[picture])
        files = [_file(entry) for entry in entries if entry.listed and entry not in spare]
        if len({file.id for file in files}) > 1:
            yield VersionGroup(paths=[file.path for file in files], files=files, count=len(files))


def _file(entry: Entry, reason: str | None = None, frees: int = 0) -> DuplicateFile:
    try:
        modified = local_time_at(entry.status.st_mtime).isoformat("T", "seconds")
    except (OverflowError, ValueError):
        modified = entry.file.date
    return DuplicateFile(**vars(entry.file), modified=modified, reason=reason, frees=frees)
