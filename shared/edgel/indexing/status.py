"""What the library holds, and what is being done to it."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from edgel.indexing.uploads import uploads_root
from edgel.paths import is_within
from edgel.schema.status import Failure, Folder, RunnerStatus, Status
from edgel.store.browsing import FolderIndex
from edgel.store.snapshot import Snapshot
from edgel.store.store import Store

if TYPE_CHECKING:
    from edgel.descriptors.base import Descriptor


def status_of(store: Store, runner: RunnerStatus, most_failed: int | None) -> Status:
    from edgel.descriptors.embedding import EMBEDDING
    from edgel.descriptors.registry import SECOND_PASS

    state, snapshot = store.state_and_snapshot()
    catalogue, index = snapshot.catalogue, FolderIndex.of(snapshot)
    failed = np.flatnonzero(catalogue.listed & ~catalogue.indexed)
    reasons = map(os.fsdecode, catalogue.take_bytes("reason", failed[:most_failed]))
    failures = sorted(zip(catalogue.paths(failed[:most_failed]), reasons, strict=True))
    folders = [
        Folder(
            path=path,
            images=sum(index.under(path).values()),
            exclude=root.exclude + root.forgotten,
            offline=root.offline,
            leaving=_leaving(path, state.roots, index),
            words=root.model and root.words,
            paused=root.paused,
        )
        for path, root in sorted(state.roots.items())
    ]
    return Status(
        store=str(store.path),
        uploads=str(uploads_root(store)),
        images=int(np.count_nonzero(catalogue.indexed)),
        without_model=_files_lacking(snapshot, EMBEDDING),
        without_words=_files_lacking(snapshot, *SECOND_PASS),
        edition=state.version,
        failed_count=len(failed),
        failed=[Failure(path=path, reason=reason) for path, reason in failures],
        folders=folders,
        incomplete=snapshot.incomplete,
        jobs=[state.jobs[number] for number in sorted(state.jobs, reverse=True)],
        **dict(runner),
    )


def _files_lacking(snapshot: Snapshot, *descriptors: "Descriptor") -> int:
    lacking = ~snapshot.pictures.having(*(descriptor.key for descriptor in descriptors))
    return int(snapshot.file_counts[lacking].sum()) if lacking.any() else 0


def _leaving(root: str, roots: Collection[str], index: FolderIndex) -> int:
    inner = [path for path in roots if path != root and is_within(path, [root])]
    return sum(count for path, count in index.under(root).items() if not is_within(path, inner))
