"""iCloud's placeholders: files whose content macOS would download if they were opened."""

import os

# `SF_DATALESS` of <sys/stat.h>, which Python's `stat` module has only from 3.13.
_DATALESS = 0x40000000


def is_dataless(stat: os.stat_result) -> bool:
    """Since macOS 14, a placeholder has the file's own name and size, and this flag."""
    return bool(getattr(stat, "st_flags", 0) & _DATALESS)


def name_behind_stub(name: bytes) -> bytes:
    """Before that, `.photo.jpg.icloud` stood in for `photo.jpg`."""
    return name.removeprefix(b".").removesuffix(b".icloud")
