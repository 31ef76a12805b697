"""What a picture's surroundings on disk say: its companions, and whether a program owns it."""

import hashlib
import os
import re
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from typing import Any

from edgel.indexing.sidecars import Sidecars
from edgel.media.formats import is_picture_name, is_raw_name, is_video_name
from edgel.paths import folded, resolved
from edgel.system import extended_attributes, is_dataless, is_link

Companions = frozenset[tuple[str, str]]
"""For each file that belongs to a picture, what follows the picture's name, and a fingerprint."""
Labels = frozenset[tuple[str, bytes]]
"""The tags, comments and ratings that a file manager keeps in a file's extended attributes."""
NOTHING: frozenset[Any] = frozenset()

# Folders that are a program's library, and files that mark the folder they lie in as one.
_LIBRARY_FOLDER = re.compile(
    r".+\.(photos?library|migrated(photo|ap)library|aplibrary|apvault|lrlibrary|lrdata|lrcat-data"
    r"|cocatalog|coproject|cosession|fcpbundle|imovielibrary|library|app|sparsebundle|photobooth)"
    r"|iphoto library|photo booth library|mylio(_[0-9a-f]+)?",
    re.IGNORECASE,
)
_LIBRARY_MARKER = re.compile(
    r".+\.(lrcat|cosessiondb|cocatalogdb|pse\d+db|luminar\w*)|digikam4\.db|\.immich", re.IGNORECASE
)
# As macOS, KDE and Samba name them.
_USER_ATTRIBUTE = re.compile(r"tags|comment|rating|keywords|dublincore|FinderInfo$", re.IGNORECASE)
# A Live Photo's video is known by its size and this much of each end.
FINGERPRINT_BYTES = 1 << 18


class _Listing:
    def __init__(self, folder: str) -> None:
        self.readable, self.has_library_marker = True, False
        self.pictures: list[str] = []
        self.others: defaultdict[str, list[str]] = defaultdict(list)
        """Names by each of their beginnings that ends before a dot. RAW files are here too."""
        try:
            with os.scandir(folder) as entries:
                names = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
        except OSError:
            self.readable, names = False, []
        for name, is_folder in names:
            if "." in name and _is_developed(name.rpartition(".")[2]):
                self.pictures.append(name)
            elif not is_folder:
                self.has_library_marker |= bool(_LIBRARY_MARKER.fullmatch(name))
                for dot in re.finditer(r"\.", key := folded(name)):
                    self.others[key[: dot.start()]].append(name)
        json = [os.fsencode(name) for name, _ in names if name.lower().endswith(".json")]
        self.takeout = Sidecars(os.fsencode(folder), [], json) if json else None

    @cached_property
    def pictures_by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self.pictures:
            found[folded(name).rpartition(".")[0]].append(name)
        return found


class Folders:
    """Reads each folder once. Make a new one to see the disk as it is now."""

    def __init__(self) -> None:
        self.real, self.is_in_library = cache(self._real), cache(self._is_in_library)
        self._listing = cache(_Listing)

    def _real(self, folder: str) -> str:
        parent, name = os.path.split(folder)
        plain = name and not is_link(folder)
        return os.path.join(self.real(parent), name) if plain else resolved(folder)

    def _is_in_library(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        if not name:
            return False
        is_library = _LIBRARY_FOLDER.fullmatch(name) or self._listing(folder).has_library_marker
        return bool(is_library) or self.is_in_library(parent)

    def companions(self, path: str) -> dict[str, tuple[str, str]]:
        """By path: videos, sidecars and RAW files of the same name; for those, the pictures too."""
        folder, name = os.path.split(path)
        listing = self._listing(folder)
        if not listing.readable:  # What cannot be seen may be there.
            return {path: ("", path)}
        if not listing.others:
            return {}
        stem = folded(os.path.splitext(name)[0])
        names = listing.others.get(stem, [])
        if is_raw_name(os.fsencode(name)) or is_video_name(os.fsencode(name)):
            names = names + listing.pictures_by_stem.get(stem.removesuffix("_hevc"), [])
        names = names + listing.others.get(f"{stem}_hevc", [])  # icloudpd's name for a clip.
        # An iPhone keeps the edits of IMG_0001 in IMG_O0001.AAE as well.
        names = names + listing.others.get(stem.replace("img_", "img_o", 1), [])
        roles = {
            other: folded(other).removeprefix(stem)
            for other in names
            if other != name and not _is_for_another_format(other, name)
        }
        if listing.takeout and (sidecar := listing.takeout.of(os.fsencode(path))[1]):
            # Google Takeout shortens and renumbers the names of its sidecars.
            roles[os.fsdecode(sidecar[:-1])] = "takeout"
        paths = {os.path.join(folder, other): role for other, role in roles.items()}
        return {other: (role, _fingerprint(other)) for other, role in paths.items()}


@lru_cache(256)
def _is_developed(suffix: str) -> bool:
    """Whether it is that of a picture, and not of a RAW file."""
    name = os.fsencode(f"a.{suffix}")
    return is_picture_name(name) and not is_raw_name(name)


def _is_for_another_format(companion: str, picture: str) -> bool:
    """Whether it is named as "a.jpg.xmp" is, beside "a.png"."""
    owner = os.path.splitext(folded(companion))[0]
    encoded = os.fsencode(owner)
    return is_picture_name(encoded) and not is_raw_name(encoded) and owner != folded(picture)


def _fingerprint(path: str) -> str:
    """The path itself, which no other file shares, if the file cannot be read."""
    try:
        # Opening a pipe would block, and reading a cloud's placeholder would download it.
        if not os.path.isfile(path) or is_dataless(os.stat(path)):
            return path
        with open(path, "rb") as file:
            head, size = file.read(FINGERPRINT_BYTES), os.fstat(file.fileno()).st_size
            file.seek(max(len(head), size - FINGERPRINT_BYTES))
            return f"{size} {hashlib.sha256(head + file.read(FINGERPRINT_BYTES)).hexdigest()}"
    except OSError:
        return path


def labels_of(path: str) -> Labels:
    try:
        found = extended_attributes(path, _USER_ATTRIBUTE)
    except OSError:  # What cannot be seen may be there.
        return frozenset({("", os.fsencode(path))})
    # Of this record only three bits are the user's: the color label of older Macs.
    if color := int.from_bytes(found.pop("com.apple.FinderInfo", b"")[9:10]) & 0b1110:
        found["color"] = bytes([color])
    return frozenset(found.items()) if found else NOTHING
