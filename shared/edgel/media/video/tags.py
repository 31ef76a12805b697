"""The date, place and camera that phones and camcorders write into a video."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress

from PIL.ExifTags import Base

from edgel.media.facts.statement import position_of
from edgel.media.metadata import Exif, Metadata

HEAD_BYTES = 1 << 16
"""AVCHD's record of the date and the camera lies within these first bytes."""

_MAKES = ("com.apple.quicktime.make", "com.android.manufacturer", "make")
_MODELS = ("com.apple.quicktime.model", "com.android.model", "model")
_POSITIONS = ("com.apple.quicktime.location.iso6709", "location")
_DATES = ("com.apple.quicktime.creationdate", "date", "creation_time")
_ISO_6709 = re.compile(r"([+-]\d\d?(?:\.\d*)?)([+-]\d{1,3}(?:\.\d*)?)(?!\d)")
# A clock that was never set gives 1904 or 1970.
_FIRST_YEAR = 1971
_AVCHD_DATE, _AVCHD_TIME, _AVCHD_MAKE, _AVCHD_MODEL = 0x18, 0x19, 0xE0, (0xE4, 0xE5, 0xE6)
_AVCHD_MAKES = {b"\x01\x03": "Panasonic", b"\x01\x08": "Sony", b"\x10\x11": "Canon"}


def video_metadata(tags: Mapping[str, str], head: bytes) -> Metadata:
    tags = _avchd_tags(head) | {name.lower(): value for name, value in tags.items()}
    camera = {Base.Make: _first(tags, _MAKES), Base.Model: _first(tags, _MODELS)}
    metadata = Metadata(exif=Exif({int(tag): text for tag, text in camera.items() if text}))
    for name in _DATES:
        with suppress(KeyError, ValueError):
            if (date := datetime.datetime.fromisoformat(tags[name])).year < _FIRST_YEAR:
                continue
            if not tags[name].endswith("Z"):
                return metadata._replace(container_date=date.replace(tzinfo=None))
            if offset := tags.get("com.samsung.android.utc_offset"):
                local = date.astimezone(datetime.datetime.strptime(offset, "%z").tzinfo)
                return metadata._replace(container_date=local.replace(tzinfo=None))
            return metadata._replace(utc_date=date)
    return metadata


def video_position(tags: Mapping[str, str]) -> tuple[float, float]:
    """The latitude and the longitude, or zeros."""
    found = _ISO_6709.match(_first({k.lower(): v for k, v in tags.items()}, _POSITIONS))
    return (found and position_of(*map(float, found.groups()))) or (0, 0)


def _first(tags: Mapping[str, str], names: tuple[str, ...]) -> str:
    return next(filter(None, map(tags.get, names)), "")


def _avchd_tags(head: bytes) -> dict[str, str]:
    """AVCHD keeps these in the H.264 stream, where FFmpeg does not look. A field has five bytes."""
    data = head.partition(b"MDPM")[2][:1024].replace(b"\0\0\3", b"\0\0")
    count = data[0] if data else 0
    fields = {data[at]: data[at + 1 : at + 5] for at in range(1, len(data), 5)[:count]}
    digits = (fields.get(_AVCHD_DATE, b"")[1:] + fields.get(_AVCHD_TIME, b"")).hex()
    model = b"".join(fields.get(number, b"") for number in _AVCHD_MODEL)
    return {
        "date": f"{digits[:8]}T{digits[8:]}",
        "make": _AVCHD_MAKES.get(fields.get(_AVCHD_MAKE, b"")[:2], ""),
        "model": model.partition(b"\0")[0].decode("ascii", "ignore"),
    }
