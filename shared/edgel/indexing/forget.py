"""What taking a folder out of the library removes."""

from typing import NamedTuple

from edgel.errors import NotFound
from edgel.paths import is_within
from edgel.schema.root import Root
from edgel.store.catalogue import Catalogue
from edgel.store.columns import Mask
from edgel.store.state import State


class Removal(NamedTuple):
    roots: tuple[str, ...]
    files: Mask
    """Rows of the catalogue."""


def removal_of(state: State, catalogue: Catalogue, folder: str) -> Removal:
    inner = tuple(path for path in state.roots if is_within(path, [folder]) and path != folder)
    files = catalogue.under([folder])
    # Roots inside a root were added for their own sake; any other folder stands for all under it.
    if folder in state.roots:
        return Removal((folder,), files & ~catalogue.under(inner))
    if not (inner or files.any()):
        raise NotFound(f"{folder} is not in the library.")
    return Removal(inner, files)


def outer_roots(state: State, folder: str) -> tuple[Root, ...]:
    """The roots around a forgotten folder, told not to bring it back."""
    return tuple(
        root.replace(
            forgotten=(*root.forgotten, folder),
            mounts=tuple(path for path in root.mounts if not is_within(path, [folder])),
            offline=tuple(path for path in root.offline if not is_within(path, [folder])),
        )
        for root in state.roots.values()
        if is_within(folder, [root.path]) and root.path != folder
    )
