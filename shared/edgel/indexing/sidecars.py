"""Which of a folder's XMP and Google Takeout files belong to which picture.

Names are compared without regard to case or Unicode form.
"""

import os
import re
from stat import S_ISREG

from edgel.indexing.placeholders import is_dataless
from edgel.paths import folded

Entry = os.DirEntry[bytes]

NO_SIDECARS = 0, b""
_MASK = 2**62 - 1

# Takeout adds ".supplemental-metadata" since 2024, cuts the result to 46 characters, and then adds
# the number that tells files of one name apart, and ".json".
_TAKEOUT_CHARACTERS = 46
_SUPPLEMENT = ".supplemental-metadata"
_NUMBER = re.compile(r"\(\d+\)$")
# An edit made in Google Photos shares the original's file. The word is in the account's language.
_EDITED = re.compile(
    "-(?:edited|effects|bearbeitet|bewerkt|edytowane|editado|ha editado|editat|modifié|modificato"
    "|redigerad|redigert|redigeret|muokattu|измененный|編集済み|已修改|수정됨)$"
)


class Sidecars:
    def __init__(self) -> None:
        self._xmp: dict[str, Entry] = {}
        self._takeout: dict[str, Entry] = {}

    def __bool__(self) -> bool:
        return bool(self._xmp or self._takeout)

    def add_xmp(self, entry: Entry) -> None:
        self._xmp[_key(entry).removesuffix(".xmp")] = entry

    def add_json(self, entry: Entry) -> None:
        name, number = _key(entry).removesuffix(".json"), ""
        if name.endswith(")"):
            name, number = _without_number(name)
        base, dot, last = name.rpartition(".")
        self._takeout[(base if dot and _SUPPLEMENT.startswith(f".{last}") else name) + number] = (
            entry
        )

    def of(self, picture: Entry) -> tuple[int, bytes]:
        """A fingerprint of the picture's sidecars, and their names in the order that counts.

        The fingerprint changes whenever one of them appears, changes or goes. A slash follows
        each name.
        """
        name, fingerprint, names = _key(picture), 0, b""
        takeout = self._takeout and (self._takeout.get(name) or self._renamed_takeout(name))
        for entry in self._xmp.get(name), self._xmp.get(name.rpartition(".")[0]), takeout:
            if not entry:
                continue
            try:
                stat = entry.stat()
            except OSError:
                continue
            if S_ISREG(stat.st_mode) and not is_dataless(stat):
                stamp = stat.st_size + 31 * stat.st_mtime_ns + 1009 * stat.st_ctime_ns
                fingerprint, names = (3 * fingerprint + stamp) & _MASK, names + entry.name + b"/"
        return fingerprint, names

    def _renamed_takeout(self, name: str) -> Entry | None:
        stem, dot, suffix = name.rpartition(".")
        unnumbered, number = _without_number(stem)
        for base, ending in ((stem, ""), (unnumbered, number)):
            original = _EDITED.sub("", base)
            for key in (base + dot + suffix, original + dot + suffix, original):
                cut = key[:_TAKEOUT_CHARACTERS].removesuffix(".")
                if entry := self._takeout.get(key + ending) or self._takeout.get(cut + ending):
                    return entry
        return None


def _key(entry: Entry) -> str:
    name = entry.name.decode(errors="surrogateescape")
    return name.lower() if name.isascii() else folded(name)


def _without_number(name: str) -> tuple[str, str]:
    number = _NUMBER.search(name)
    return (name[: number.start()], number[0]) if number else (name, "")
