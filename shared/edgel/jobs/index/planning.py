"""Comparing folders with the catalogue, to find the files that must be read."""

import os
from collections.abc import Callable, Collection, Iterator

from edgel import system
from edgel.errors import ModelUnavailable
from edgel.indexing.changes import Changes
from edgel.indexing.listing import Listing
from edgel.indexing.roots import require_readable
from edgel.indexing.walk import holds_anything, is_empty, walk
from edgel.jobs.kind import JobPlan, Work
from edgel.media.formats import INSTALL_FORMATS
from edgel.models import cache, dinov2
from edgel.paths import is_within
from edgel.schema.job import Job
from edgel.schema.root import FOUND_BY_A_SCAN, Root
from edgel.schema.skipped import Skipped, SkipReason, merged
from edgel.store.log.state import Commit, State
from edgel.store.tables.catalogue import Catalogue

# The reasons for skipping that get a note in the job. The status lists all of them.
_NOTED: tuple[SkipReason, ...] = ("video", "placeholder", "repeated", "outside")
_REMEDIES: dict[SkipReason, str] = {
    "video": f" They need the formats extra: {INSTALL_FORMATS}.",
    "outside": " EDGEL_ALLOW lets links lead there.",
}
_PATHS_IN_A_NOTE = 3


def plan(work: Work) -> JobPlan:
    state, snapshot = work.store.state_and_snapshot()
    job, asked = work.job, _current_roots(work.job, state)
    require_readable(work.store, (root.path for root in asked if root.path in job.seen))

    def look() -> tuple[list[Root], Changes]:
        listings = [walk(root, state.roots) for root in asked]
        roots = [
            _as_found(root, listing, snapshot.catalogue, job.request.get("emptied", ()))
            for root, listing in zip(asked, listings, strict=True)
        ]
        return roots, Changes(snapshot, job, roots, listings, state.roots)

    roots, changes = look()
    postponed = 0
    if job.watched and changes.gone.any():
        # A file that moves during a walk can be missed at both its places. The next walk finds it.
        gone_before = changes.gone
        roots, changes = look()
        postponed = int((changes.gone & ~gone_before).sum())
        changes.gone &= gone_before
    postponed += int(changes.unsettled.sum())
    notes = list(_notes(roots))
    needs_model = (changes.to_read() & changes.wants_model).any()
    if needs_model and (note := prepare_model(work.show_download)):
        notes.append(note)
        changes.wants_model[:] = False
        roots = [root.replace(model=False) for root in roots]
    (columns, bounds), untouched = changes.plan(work.processes), changes.untouched()

    def commit(job: Job, state: State) -> Commit:
        job = job.replace(roots=tuple(root.for_job() for root in roots))
        updated = tuple(
            state.roots.get(root.path, root).replace(
                **{name: getattr(found, name) for name in FOUND_BY_A_SCAN}
            )
            for root, found in zip(asked, roots, strict=True)
        )
        return Commit(jobs=(job.replace(counts=untouched, postponed=postponed),), roots=updated)

    busy = tuple(roots[place].path for place in sorted({*columns["root"].tolist()}))
    return JobPlan(columns=columns, bounds=bounds, working_in=busy, notes=notes, commit=commit)


def prepare_model(show_download: Callable[[int, int], None] = lambda *_: None) -> str | None:
    """Returns a note for the job if the model cannot be had."""
    try:
        cache.prepare(dinov2.MODEL, show_download)
    except ModelUnavailable as error:
        return f"Indexed without the model; the next index fills it in. {error}"
    return None


def _current_roots(job: Job, state: State) -> list[Root]:
    """The job's roots after any forget that it waited for. Only one that it adds comes back."""
    added = job.request.get("adds", ())
    known = [(root, state.roots.get(root.path, root)) for root in job.roots]
    return [
        root.replace(forgotten=now.forgotten, mounts=now.mounts, links=now.links)
        for root, now in known
        if root.path in state.roots or root.path in added
    ]


def _as_found(root: Root, listing: Listing, catalogue: Catalogue, emptied: Collection[str]) -> Root:
    """The root with what the walk found. `emptied` folders were confirmed empty by the user."""
    absent = [
        folder
        for folder in (root.path, *root.mounts)
        if not holds_anything(folder)
        and not (folder in emptied and is_empty(folder))
        and catalogue.under([folder]).any()
    ]
    # An unplugged drive leaves its link behind. So a link that has gone was deleted, unless the
    # folder that holds it is offline itself.
    vanished = [link for link in root.links if not os.path.lexists(link)]
    unseen = {*absent, *listing.unreadable}
    deleted = [link for link in vanished if not is_within(link, unseen - {link})]
    absent = [folder for folder in absent if not is_within(folder, deleted)]
    mounts = sorted(listing.mounts.union(absent) - {root.path})
    offline = sorted({root.path} if root.path in absent else {*absent, *listing.unreadable})
    return root.replace(
        mounts=tuple(mounts),
        links=tuple(path for path in mounts if path in vanished or system.is_link(path)),
        offline=tuple(offline),
        empty=tuple(filter(is_empty, offline)),
        skipped=tuple(
            Skipped.of(reason, len(paths), map(os.fsdecode, paths))
            for reason, paths in sorted(listing.skipped.items())
        ),
    )


def _unasked(root: Root) -> list[Skipped]:
    """What was skipped, but for the videos of a folder that is to do without."""
    return [each for each in root.skipped if root.videos or each.reason != "video"]


def _notes(roots: Collection[Root]) -> Iterator[str]:
    for root in roots:
        for path in root.offline:
            if path in root.empty:
                yield (
                    f"{path} is empty, so its drive may be offline. Its pictures are kept until "
                    "you confirm that they are gone."
                )
            else:
                yield f"{path} is offline; its pictures are kept until you forget it."
    for skipped in merged(each for root in roots for each in _unasked(root)):
        if skipped.reason in _NOTED:
            shown = skipped.paths[:_PATHS_IN_A_NOTE]
            paths = ", ".join(shown) + (" and more" if skipped.count > len(shown) else "")
            remedy = _REMEDIES.get(skipped.reason, "")
            yield f"Passed over {skipped.description} ({skipped.count:,}): {paths}.{remedy}"
