"""Pictures that users hand over by upload. They are kept in the store, in a root of their own."""

import hashlib
import os
from itertools import count
from pathlib import Path

from edgel.images.formats import is_picture_name
from edgel.schema.root import Root
from edgel.store.disk import draft_in, publish
from edgel.store.state import Commit
from edgel.store.store import Store

LONGEST_NAME_BYTES = 200


def uploads_folder(store: Store, model: bool) -> Path:
    """A root from now on. One that was forgotten is left as it is, and the next goes beside it."""
    roots = store.state().roots
    folders = (store.path / f"uploads-{n}".removesuffix("-1") for n in count(1))
    folder = next(folder for folder in folders if str(folder) in roots or not folder.exists())
    root = Root(path=str(folder), model=model)
    store.commit(lambda now: None if root.path in now.roots else Commit(roots=(root,)))
    return folder


def keep_upload(store: Store, folder: Path, name: str, data: bytes) -> None:
    """Save a file under its own name, or beside another file that has that name."""
    name = name.replace("\\", "/").rpartition("/")[2].replace("\0", "").lstrip(".") or "picture"
    name = os.fsdecode(os.fsencode(name)[-LONGEST_NAME_BYTES:])
    if not is_picture_name(os.fsencode(name)):
        name += ".jpg"  # So that it is read. Its content decides the format.
    path = folder / name
    with draft_in(store.path) as draft:
        draft.write_bytes(data)
        if not publish(draft, path) and path.read_bytes() != data:
            path = path.with_stem(f"{path.stem}-{hashlib.sha256(data).hexdigest()[:12]}")
            publish(draft, path)
