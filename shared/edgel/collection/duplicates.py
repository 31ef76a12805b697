"""From stored verdicts and the disk as it is now, to groups of duplicates.

A search is a job (`jobs/duplicates.py`) that only stores verdicts. This runs whenever its result
is read, so that no advice rests on a file that has since changed or gone.
"""

from collections.abc import Iterator

import numpy as np

from edgel.collection import scope
from edgel.collection.dismissals import Dismissals
from edgel.collection.graph import links_of
from edgel.collection.on_disk import Entry, on_disk
from edgel.collection.reasons import why_kept, why_spare
from edgel.collection.spare import Kept, Selection
from edgel.collection.verdicts import COPIES, MATCHERS, POSTPONED, VERSIONS, Pair, Verdicts
from edgel.collection.versions import VersionGraph
from edgel.paths import resolved
from edgel.schema.answer import File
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

Files = dict[Entry, File]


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
    kept = sorted(matches.selection.kept(), key=lambda each: not each.spare)
    alike = [*_versions(matches, {entry for each in kept for entry in each.spare})]
    shown = [entry for same in alike for entry in same]
    for each in kept:
        shown += [each.entry, *_shown_spare(each, most_files), *(e for e, _ in each.also_kept)]
    rows = np.array([entry.file.row for entry in shown], np.intp)
    files = dict(zip(shown, snapshot.catalogue.files(rows), strict=True))
    safe = [_group(each, matches.copies, files, most_files) for each in kept]
    versions = [
        VersionGroup(
            paths=[entry.file.path for entry in same],
            files=[_file(entry, files) for entry in same],
            count=len(same),
        )
        for same in alike
    ]
    gaps = [*search.gaps, *scope.gaps(state, snapshot, search.request, matches.listed, search.job)]
    if search.matchers != MATCHERS:
        gaps.append("Another release of Edgel began this search. Search again to compare all.")
    if matches.absent:
        absent = counted(matches.absent, "file")
        gaps.append(f"Left out as offline or changed since indexing: {absent}.")
    if matches.postponed:
        pairs = counted(len(matches.postponed), "pair")
        gaps.append(f"Not compared, since a file was too large or could not be read: {pairs}.")
    notes = [*scope.failed_files_note(snapshot, search.request)]
    if search.without_model:
        notes.append("Some pictures were indexed without the model, so a few crops may be missed.")
    return Duplicates(
        groups=[*safe, *sorted(versions, key=lambda group: (-group.count, group.paths[0]))],
        versions=search.request.versions,
        complete=not gaps,
        notes=gaps + notes,
    )


def _shown_spare(kept: Kept, most_files: int | None) -> list[Entry]:
    return [kept.entry, *kept.spare][1:most_files]


def _group(kept: Kept, verdicts: Verdicts, files: Files, most_files: int | None) -> DuplicateGroup:
    best, entries = kept.entry, [kept.entry, *kept.spare]
    spare = (
        _file(entry, files, why_spare(entry, best, verdicts), entry.frees)
        for entry in _shown_spare(kept, most_files)
    )
    also_kept = (_file(e, files, held or why_kept(e, best, verdicts)) for e, held in kept.also_kept)
    paths = [entry.file.path for entry in entries]
    return DuplicateGroup(
        kind="identical" if kept.spare and len({e.file.id for e in entries}) == 1 else "copy",
        paths=paths,
        keep=paths[0],
        spare=paths[1:],
        files=[_file(best, files), *spare],
        also_kept=[*also_kept],
        count=len(entries),
        frees=sum(entry.frees for entry in kept.spare),
    )


def _versions(matches: Matches, spare: set[Entry]) -> Iterator[list[Entry]]:
    """A spare file is left out, since the file that it is a copy of stands for it."""
    for pictures in matches.version_graph.groups():
        entries = [e for p in pictures for e in matches.entries[p] if e.listed and e not in spare]
        if len({entry.file.id for entry in entries}) > 1:
            yield entries


def _file(entry: Entry, files: Files, reason: str | None = None, frees: int = 0) -> DuplicateFile:
    try:
        modified = local_time_at(entry.status.st_mtime).isoformat("T", "seconds")
    except (OverflowError, ValueError):
        modified = files[entry].date
    return DuplicateFile(**vars(files[entry]), modified=modified, reason=reason, frees=frees)
