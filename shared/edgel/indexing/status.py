"""What the library holds, and what is being done to it."""

from collections.abc import Collection

import numpy as np

from edgel.indexing.problems import Problems
from edgel.indexing.uploads import uploads_root
from edgel.paths import is_within
from edgel.schema.passes import is_wanted
from edgel.schema.skipped import merged
from edgel.schema.status import Folder, RunnerStatus, Status
from edgel.store.memo import memoized
from edgel.store.segments.columns import Mask
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store
from edgel.store.tables.browsing import FolderIndex
from edgel.store.tables.text import Origin
from edgel.store.tables.unread import unextracted, without_text


def status_of(store: Store, runner: RunnerStatus, most_failed: int | None) -> Status:
    state, snapshot = store.state_and_snapshot()
    catalogue, index = snapshot.catalogue, FolderIndex.of(snapshot)
    problems = Problems.of(snapshot)
    without_model, without_words, text_unread, text_failed = _gaps(snapshot)
    skipped = merged(each for root in state.roots.values() for each in root.skipped)
    folders = [
        Folder(
            path=path,
            images=sum(index.under(path).values()),
            exclude=root.exclude + root.forgotten,
            offline=root.offline,
            empty=root.empty,
            leaving=_leaving(path, state.roots, index),
            words=is_wanted("describe", root),
            ocr=is_wanted("text", root),
            videos=root.videos,
            documents=root.documents,
            paused=root.paused,
        )
        for path, root in sorted(state.roots.items())
    ]
    return Status(
        store=str(store.path),
        uploads=str(uploads_root(store)),
        images=int(np.count_nonzero(catalogue.indexed)),
        without_model=without_model,
        without_words=without_words,
        without_text=text_unread,
        text_failed=text_failed,
        edition=state.edition,
        failed_count=len(problems.failed),
        failed_groups=problems.groups,
        failed=problems.listed(problems.some_failed(most_failed)).files,
        incomplete_count=len(problems.incomplete),
        incomplete=problems.listed(problems.incomplete[:most_failed]).files,
        videos=sum(each.count for each in skipped if each.reason == "video"),
        skipped=skipped,
        folders=folders,
        purge_due=state.purge_due,
        needs_rescan=snapshot.incomplete,
        jobs=[state.jobs[number] for number in sorted(state.jobs, reverse=True)],
        **dict(runner),
    )


@memoized
def _gaps(snapshot: Snapshot) -> list[int]:
    """How many files lack the embedding, the second pass and the text pass, and failed the last."""
    from edgel.descriptors.embedding import EMBEDDING
    from edgel.descriptors.registry import SECOND_PASS

    pictures, text = snapshot.pictures, snapshot.text

    def lacking(*descriptor_keys: str) -> Mask:
        if (having := pictures.having(*descriptor_keys)).all():
            return np.zeros(len(snapshot.catalogue), bool)
        return snapshot.held_in(pictures, pictures.current & ~having)

    gaps = (
        lacking(EMBEDDING.key),
        lacking(*(each.key for each in SECOND_PASS)) | unextracted(snapshot),
        without_text(snapshot),
        snapshot.held_in(text, text.current & (text.column("origin") == Origin.FAILED)),
    )
    return [int(np.count_nonzero(files & snapshot.catalogue.indexed)) for files in gaps]


def _leaving(root: str, roots: Collection[str], index: FolderIndex) -> int:
    inner = [path for path in roots if path != root and is_within(path, [root])]
    return sum(count for path, count in index.under(root).items() if not is_within(path, inner))
