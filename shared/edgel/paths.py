"""Absolute paths as text, compared without asking the file system."""

import os
from collections.abc import Iterable

from edgel.errors import BadInput

PathLike = str | os.PathLike[str]


def absolute(path: PathLike) -> str:
    """The one spelling under which the library knows a folder."""
    return os.path.realpath(_as_typed(path))


def spelled_as_in(roots: Iterable[str], path: PathLike) -> str:
    """A folder as the catalogue has it: links inside a root keep their names, others resolve."""
    typed = _as_typed(path)
    return typed if is_within(typed, roots) else absolute(typed)


def _as_typed(path: PathLike) -> str:
    try:
        if b"\0" not in os.fsencode(path):
            return os.path.abspath(os.path.expanduser(path))
    except UnicodeEncodeError:
        pass
    raise BadInput(f"{path!r} cannot be a folder's name.")


def is_within(path: str, folders: Iterable[str]) -> bool:
    """Whether `path` is one of `folders`, or lies under one."""
    return any(f"{path}/".startswith(f"{folder.rstrip('/')}/") for folder in folders)
