"""Repairs the log from each commit's other copy or, failing that, from the segments on disk."""

import os
import time

from edgel.errors import StoreError
from edgel.paths import is_within
from edgel.schema.root import Root
from edgel.store.disk import Damaged, delete, read_if_there, replace_text
from edgel.store.log.commits import Log
from edgel.store.log.state import FINDINGS, FORMAT, Commit, SegmentEntry, State
from edgel.store.maintenance.verify import damaged_checkpoints, damaged_commits
from edgel.store.migrations.format1 import at_its_home
from edgel.store.segments.columns import map_columns
from edgel.store.segments.segment import Segment, entry_of, segment_names
from edgel.store.store import Store
from edgel.store.tables.browsing import FolderIndex
from edgel.store.tables.catalogue import Catalogue


def mend_log(store: Store) -> None:
    """Make the log whole, with what could not be recovered in `State.lost`."""
    log = Log(store.path)
    try:
        log.state()
    except Damaged:
        _restate(store, log)
    # An unreadable commit is now covered by a checkpoint or a restatement. Commit the whole state
    # before replacing it with an empty one, since checkpoints are deleted in time.
    if any(not log.read_intact(number) for number, _ in damaged_commits(log)):
        store.commit(lambda state: Commit.restating(state, _not_current(log, state)))
    # The first round may write an empty commit; the second writes its mirror.
    for _ in range(2):
        for number, path in damaged_commits(log):
            commit = log.read_intact(number) or Commit(format=FORMAT)
            replace_text(store.path, path, log.encode(commit))
    for path in damaged_checkpoints(log):
        delete(path)


def _restate(store: Store, log: Log) -> None:
    state, gaps = _replayed_past_gaps(log)
    state = at_its_home(store.path, _with_segments_on_disk(store, state) if gaps else state)
    if gaps:
        state, notes = _with_likely_roots(store, state)
        state = state.replace(lost=(*state.lost, _gap_note(log, gaps), *notes))
    stopped = {
        job.id: job.ended("cancelled", "The store was repaired.") for job in state.active_jobs
    }
    state = state.replace(jobs=state.jobs | stopped, version=f"{state.commit + 1}@{time.time()}")
    store.rewrite_marker()
    if not log.append(state, Commit.restating(state, _not_current(log, state))):
        raise StoreError("Another process is writing to the store. Stop it, and repair again.")


def _replayed_past_gaps(log: Log) -> tuple[State, list[int]]:
    """The state that the readable commits give, and the numbers of the others."""
    checkpoints = (log.decode(State, read_if_there(path) or b"") for path in log.checkpoints())
    state = [State(), *filter(None, checkpoints)][-1]
    newest = log.newest()
    gaps = [] if newest >= max(1, state.commit) else [state.commit + 1]
    for number in range(state.commit + 1, newest + 1):
        if not (commit := log.read_intact(number)):
            gaps.append(number)
            commit = Commit()
        elif commit.restates:
            gaps.clear()
        # What was deleted must have been retired, perhaps by a commit that is lost.
        state = state.after(commit.replace(retired=commit.retired + commit.swept))
    return state, gaps


def _with_segments_on_disk(store: Store, state: State) -> State:
    """Add the segments that no readable commit names, since a lost commit may have added them."""
    known = {*state.retired, *(entry.name for entry in state.segments)}
    names = [n for n in segment_names(store.path) if n not in known and not n.startswith(FINDINGS)]
    names.sort(key=lambda name: os.path.getmtime(store.path / name))
    found = filter(None, (_entry_on_disk(store, name) for name in names))
    kept = [entry for entry in state.segments if entry.table not in FINDINGS]
    return state.replace(segments=(*kept, *found))


def _entry_on_disk(store: Store, name: str) -> SegmentEntry | None:
    """None for a file that is no segment. No checksum is known, so it is taken as it is."""
    try:
        entry = entry_of(store.path, name, map_columns(store.path / name))
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # The fault of this machine, not of the file.
        return None
    return entry.replace(topic=entry.descriptors[0]) if entry.table == "vectors" else entry


def _with_likely_roots(store: Store, state: State) -> tuple[State, list[str]]:
    """Infer the roots from the catalogue: drop forgotten ones, and add any that files need."""
    try:
        catalogue = Catalogue(Segment(store.path, e) for e in state.segments if e.table == "files")
    except Damaged:
        return state, []
    generations = catalogue.column("generation")
    # New rows must outrank all of these, and their generation is a commit's number.
    state = state.replace(commit=max(state.commit, int(generations.max(initial=0))))
    if state.roots:
        empty = [path for path in state.roots if not catalogue.under([path]).any()]
        roots = {path: root for path, root in state.roots.items() if path not in empty}
        notes = [
            f"{path} has no pictures and may have been forgotten. It is left out." for path in empty
        ]
        return state.replace(roots=roots), notes
    tops: list[str] = []
    for folder in sorted(FolderIndex(catalogue, catalogue.listed).counts):
        tops += [] if is_within(folder, tops) else [folder]
    note = "The list of folders was lost. The topmost ones that hold pictures stand in for it."
    state = state.replace(roots={path: Root(path=path) for path in tops})
    return at_its_home(store.path, state), [note] if tops else []


def _gap_note(log: Log, gaps: list[int]) -> str:
    which = f"The commit {log.path_of(gaps[0])}" + f" and {len(gaps) - 1:,} more" * (len(gaps) > 1)
    return (
        f"{which} could not be recovered. Lost with that may be a dismissal of duplicates, or that "
        "a folder was added, excluded or forgotten. Check `edgel status`, and repeat what is lost."
    )


def _not_current(log: Log, state: State) -> tuple[str, ...]:
    commits = filter(None, map(log.read_intact, range(1, state.commit + 1)))
    named = {entry.name for commit in commits for entry in commit.added}
    return tuple(sorted(named.difference(entry.name for entry in state.segments)))
