"""The date in a file's name, as phones, messengers and screenshot tools write it."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress

# Dates with separators are meant as dates, and may be those of old prints. Eight bare digits are
# as often a serial number, so they count only from the time of digital photos.
FIRST_YEAR, FIRST_YEAR_OF_BARE_DIGITS = 1900, 1990

# Hashes, UUIDs and Facebook's pairs of ids, whose digits can look like a date by chance.
_IDENTIFIERS = (
    r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![0-9a-z])(?=\d*[a-f])[0-9a-f]{12,}(?![0-9a-z])"
    r"|(?<!\d)\d{8}_\d{13,}"
)
# "123000", "12.30.00", " at 1.30.00 PM", " um 12.30.00", " 오후 1.30.00"; then perhaps fractions.
_TIME = (
    r"(?:[\W_]{0,3}(?:T|(?P<word>[^\W\d_]{1,6}(?: [^\W\d_]{1,3})?) |(?P<glued>[上下]午|午[前後]))?"
    r"(?P<hour>\d\d|\d(?=\D))(?P<colon>[-_.:]?)(?P<minute>\d\d)(?P=colon)(?P<second>\d\d)"
    r"(?:\d{3})?(?:\s?(?P<half>[ap])\.?\s?m\b)?)?(?!\d)"
)
_SEPARATED = r"(?P<year>\d{4})(?P<dash>[-_. ])(?P<month>\d\d)(?P=dash)(?P<day>\d\d)"
_BARE = r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
# With dashes the day and the month could be either way round, except in Telegram's exports.
_DAY_FIRST = r"(?:(?<=@)|(?=\d\d\.\d\d\.))(?P<day>\d\d)[-.](?P<month>\d\d)[-.](?P<year>\d{4})"
_FORMS = (_SEPARATED, FIRST_YEAR), (_BARE, FIRST_YEAR_OF_BARE_DIGITS), (_DAY_FIRST, FIRST_YEAR)
# Facebook and WeChat write milliseconds since 1970.
_MILLISECONDS = r"(?i)(?:FB_IMG_|mmexport|wx_camera_)(1\d{9})\d{3}(?!\d)"
_HALF_OF_DAY = {"오전": "a", "오후": "p", "上午": "a", "下午": "p", "午前": "a", "午後": "p"}


def date_in_name(name: str) -> datetime.datetime | None:
    """The first full date that is not in the future, with its time of day if that follows."""
    if sum(map(str.isdigit, name)) < 8:  # Most names, which this spares every pattern.
        return None
    tomorrow = datetime.datetime.now() + datetime.timedelta(days=1)
    return next((date for date in _dates(re.sub(_IDENTIFIERS, "#", name)) if date < tomorrow), None)


def _dates(name: str) -> Iterator[datetime.datetime]:
    for form, first_year in _FORMS:
        for match in re.finditer(rf"(?i)(?<!\d){form}{_TIME}", name):
            if int(match["year"]) >= first_year:
                with suppress(ValueError):
                    yield _moment(match)
    if match_of_count := re.search(_MILLISECONDS, name):
        yield datetime.datetime.fromtimestamp(int(match_of_count[1]))


def _moment(match: re.Match[str]) -> datetime.datetime:
    day = datetime.datetime(int(match["year"]), int(match["month"]), int(match["day"]))
    if not match["hour"]:
        return day
    hour = int(match["hour"])
    if hour == 24:  # Many Android phones wrote the first hour of a day so.
        hour = 0
    if half := match["half"] or _HALF_OF_DAY.get(match["word"] or match["glued"]):
        hour = hour % 12 + 12 * (half.lower() == "p")
    try:
        return day.replace(hour=hour, minute=int(match["minute"]), second=int(match["second"]))
    except ValueError:
        if match.start("hour") == match.end("day"):
            raise  # One long number, of which the first digits look like a date by chance.
        return day
