"""Taking a folder out of the library on purpose."""

import numpy as np

from edgel.errors import NotFound
from edgel.indexing.jobs import cancel
from edgel.paths import is_within
from edgel.schema.root import Root
from edgel.store.compaction import purge
from edgel.store.rows import FileRow, FileStatus, write_files
from edgel.store.state import Commit, State
from edgel.store.store import Store
from edgel.store.sweep import sweep_leftovers, sweep_retired


def forget(store: Store, folder: str) -> int:
    """Remove a folder's files from the catalogue, and return how many pictures they were."""
    state, snapshot = store.state_and_snapshot()
    inner = [path for path in state.roots if is_within(path, [folder]) and path != folder]
    is_root = folder in state.roots
    if not (is_root or inner or snapshot.catalogue.under([folder]).any()):
        raise NotFound(f"{folder} is not in the library. `edgel status` lists its folders.")
    # Roots inside a root were added for their own sake; any other folder stands for all under it.
    forgotten, spared = ((folder,), inner) if is_root else (tuple(inner), [])
    for job in state.active_jobs:
        if any(is_within(folder, [root.path]) or root.path in forgotten for root in job.roots):
            cancel(store, job.id, f"The job was stopped to forget {folder}.")
    state, snapshot = store.state_and_snapshot()
    files = snapshot.catalogue.under([folder]) & ~snapshot.catalogue.under(spared)
    paths = snapshot.catalogue.take_bytes("path", np.flatnonzero(files))
    added = write_files(
        store.path, [FileRow(path, FileStatus.REMOVED) for path in paths], state.commit
    )

    def decide(state: State) -> Commit:
        outer = [
            r for r in state.roots.values() if is_within(folder, [r.path]) and r.path != folder
        ]
        roots = tuple(_without(root, folder) for root in outer)
        return Commit(added=tuple(added), forgotten=forgotten, roots=roots, purge_due=True)

    store.commit(decide)
    purge(store)
    sweep_retired(store, grace=0)
    sweep_leftovers(store)
    return int((files & snapshot.catalogue.indexed).sum())


def _without(root: Root, folder: str) -> Root:
    """The root, told not to bring a forgotten folder back."""
    return root.replace(
        forgotten=(*root.forgotten, folder),
        mounts=tuple(path for path in root.mounts if not is_within(path, [folder])),
        offline=tuple(path for path in root.offline if not is_within(path, [folder])),
    )
