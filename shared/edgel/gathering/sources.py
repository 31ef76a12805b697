"""What there is to gather: one file on disk for each content, with its companions."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from edgel.indexing.clips import is_clip, stems
from edgel.indexing.sidecars import Sidecars
from edgel.media.formats import is_picture_name
from edgel.names import split_name
from edgel.paths import PathLike, absolute, composed, folded, is_within, resolved
from edgel.schema.answer import File
from edgel.store.snapshot import Snapshot
from edgel.store.unchanged import unchanged_files
from edgel.system import is_dataless

# Edits by Apple Photos, RawTherapee and DxO, and the clips of Live Photos and motion photos.
_EDITS = (".aae", ".pp3", ".dop")
_CLIPS = (".mov", ".mp4", ".mp", "_hevc.mov")


class Source(NamedTuple):
    file: File
    companions: dict[str, str]
    """Their paths, by what follows the file's stem in their names."""


class Sources(NamedTuple):
    found: list[Source]
    missing: list[str]
    """A path for each content that no file has on disk now, and the unseen companions."""


def sources_of(
    snapshot: Snapshot, files: Iterable[File], may_read: Callable[[str], bool] | None = None
) -> Sources:
    """Of identical files the first unchanged one is taken, with the companions of all."""
    files = list(files)
    found: dict[str, Source] = {}
    folder_at, unseen = cache(_Folder), set[str]()
    for file in unchanged_files(snapshot.catalogue, files):
        if may_read is None or may_read(resolved(file.path)):
            companions = found.setdefault(file.id, Source(file, {})).companions
            folder = folder_at(os.path.dirname(file.path))
            unseen |= folder.unseen
            for ending, path in folder.companions(file.path):
                # Unlike the file itself, a companion was never indexed: a link could lead anywhere.
                if not os.path.islink(path) or is_within(absolute(path), snapshot.roots):
                    companions.setdefault(ending, path)
    missing = {file.id: file.path for file in files if file.id not in found}
    return Sources([*found.values()], [*missing.values(), *sorted(unseen)])


class _Folder:
    def __init__(self, path: str) -> None:
        self._path, self._names = path, {}
        by_suffix = defaultdict(list)
        try:
            names, self.unseen = os.listdir(path), set[str]()
        except OSError:  # Its files may still be read, but their sidecars cannot be found.
            names, self.unseen = [], {os.path.join(path, "* (any sidecars and clips)")}
        for name in names:
            self._names[folded(name)] = name
            by_suffix[name.rpartition(".")[2].lower()].append(os.fsencode(name))
        self._sidecars = Sidecars(os.fsencode(path), by_suffix["xmp"], by_suffix["json"])

    def companions(self, path: str) -> Iterable[tuple[str, str]]:
        name = os.path.basename(path)
        stem, suffix = split_name(composed(name))
        sidecars = os.fsdecode(self._sidecars.of(os.fsencode(path))[1]).split("/")[:-1]
        edits = self._named(stem, _EDITS) + self._named(name, _EDITS)
        clips = self._named(stem, _CLIPS) if is_picture_name(os.fsencode(name)) else []
        for other in sidecars + edits + clips:
            its_path = os.path.join(self._path, other)
            if other in sidecars + edits or _is_clip_of(name, its_path):
                # Google Takeout cuts and renumbers its sidecars' names.
                has_stem = folded(other).startswith(folded(f"{stem}.")) or other in clips
                yield composed(other)[len(stem) :] if has_stem else f"{suffix}.json", its_path

    def _named(self, stem: str, endings: Iterable[str]) -> list[str]:
        names = filter(None, (self._names.get(folded(stem) + ending) for ending in endings))
        return [name for name in names if is_local_file(os.path.join(self._path, name))]


def _is_clip_of(picture: str, path: str) -> bool:
    encoded = os.fsencode(path)
    return is_clip(encoded, os.path.basename(encoded), stems([os.fsencode(picture)]))


def is_local_file(path: PathLike) -> bool:
    with suppress(OSError):
        return os.path.isfile(path) and not is_dataless(os.stat(path))
    return False
