"""Phrases that name days: "July 2019", "2015 to 2018", "last summer"."""

import calendar
import datetime
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from edgel.search.understanding.vocabulary import MONTHS, SEASONS, SHORT_MONTHS
from edgel.store.segments.columns import Array, Mask
from edgel.store.segments.segment import Segment

_FIRST_DAY, _LAST_DAY = np.datetime64("1850-01-01"), np.datetime64("2100-01-01")
_SEASON_NAMES = "spring", "summer", "autumn", "winter"

_YEAR = r"(?P<year>(?:18[5-9]|19\d|20\d)\d)"
_DAY = r"(?P<day>0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th|er)?"
_MONTH_NUMBER = r"(?P<month>0?[1-9]|1[0-2])"
_MONTH = f"(?P<month>{'|'.join([*MONTHS, *SHORT_MONTHS])})"
_SEASON = f"(?P<season>{'|'.join(SEASONS)})"
_OF = "(?: of| de| del)?"
_LAST = "last|letzte[nms]?|dernier|derniere|pasado|pasada|scorso|scorsa|vorige?"
_THIS = "this|diese[nms]?|cet|cette|este|esta"
_WHICH = f"(?:(?P<last>{_LAST})|(?P<this>{_THIS}))"
_UNITS = {
    "year": "year jahr annee an ano anno jaar",
    "month": "month monat mois mes mese maand",
    "week": "week woche semaine semana settimana",
}
_UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words.split()}
_FULL_MONTH = f"(?P<month>{'|'.join(MONTHS)})"
_RECURRING = f"(?:(?P<unit>{'|'.join(_UNIT_OF)})|{_FULL_MONTH}|{_SEASON})"
_ONE_TO_TEN = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
_NUMBERS = {"a": 1} | {word: number for number, word in enumerate(_ONE_TO_TEN, 1)}
_TODAY, _YESTERDAY = ("today", "heute", "hoy", "oggi"), ("yesterday", "gestern", "ayer", "ieri")
_FORMS = (
    *(f"{_YEAR} {_MONTH_NUMBER} {_DAY}", f"{_YEAR} (?P<month>0[1-9]|1[0-2])"),
    *(f"{_DAY} {_MONTH_NUMBER} {_YEAR}", f"{_MONTH_NUMBER} {_DAY} {_YEAR}"),
    *(f"{_DAY}{_OF} {_MONTH}(?:{_OF} {_YEAR})?", f"{_MONTH} {_DAY}(?: {_YEAR})?"),
    *(f"(?:{_MONTH}|{_SEASON}){_OF} {_YEAR}", f"{_YEAR} (?:{_MONTH}|{_SEASON})"),
    *(f"{_WHICH} {_RECURRING}", f"{_RECURRING} {_WHICH}"),
    f"{_YEAR} 年(?: {_MONTH_NUMBER} 月(?: {_DAY} 日)?)?",
    f"(?P<ago>[1-9][0-9]?|{'|'.join(_NUMBERS)}) (?P<unit>year|month|week)s? ago",
    *(_YEAR, _FULL_MONTH, _SEASON, r"(?P<decade>19\d|20\d)0(?: ?s|er)"),
    f"(?P<today>{'|'.join(_TODAY)})|(?P<yesterday>{'|'.join(_YESTERDAY)})",
)
# Each form has one of these, or a number. Other words are spared the 40 ms of compiling the forms.
_KEY_WORDS = {*MONTHS, *SEASONS, *_UNIT_OF, *_TODAY, *_YESTERDAY, "ago"}
_UNTIL = frozenset({"to", "until", "till", "through", "bis", "a", "au", "al", "hasta", "tot"})
_AND = frozenset({"and", "und", "et", "y", "e"})
_BETWEEN = frozenset({"between", "zwischen", "entre", "tra", "tussen"})
_BEFORE = frozenset({"before", "vor", "avant", "antes"})
_AFTER = frozenset({"after", "nach", "apres", "despues", "dopo"})
_SINCE = frozenset({"since", "seit", "depuis", "sinds"})
_LONGEST_WORDS = 6


class Days(NamedTuple):
    """A set of days, as masks over the calendar. Seasons differ between the hemispheres."""

    name: str
    north: Mask
    south: Mask

    def files_in(self, segment: Segment) -> Mask:
        first = _FIRST_DAY.astype(int)
        days = segment.memo("days", lambda: (segment["date"] // 86400 - first).astype(np.int32))
        found = self.north.take(days, mode="clip")
        if self.south is self.north:
            return found
        return np.where(segment["latitude"] < 0, self.south.take(days, mode="clip"), found)


class DatePhrase(NamedTuple):
    start: int
    stop: int
    days: Days


def date_phrases(words: Sequence[str], today: datetime.date) -> Iterator[DatePhrase]:
    """The longest phrases among some folded words, from left to right."""
    if not any(word in _KEY_WORDS or word[0].isdigit() for word in words):
        return
    at = 0
    while at < len(words):
        found = _phrase_at(words, at, today)
        if found:
            found = _as_range(words, found, today) or _as_open_range(words, found) or found
            yield found
        at = found.stop if found else at + 1


def _phrase_at(words: Sequence[str], start: int, today: datetime.date) -> DatePhrase | None:
    for stop in range(min(len(words), start + _LONGEST_WORDS), start, -1):
        text = " ".join(words[start:stop])
        readings = [_days(m.groupdict(), today) for f in _forms() if (m := f.fullmatch(text))]
        # "4 7 2019" may have the day or the month first, and then stands for both days.
        if readings := list({each.name: each for each in readings if each.north.any()}.values()):
            both = readings[0].north | readings[-1].north
            days = Days(" or ".join(each.name for each in readings), both, both)
            return DatePhrase(start, stop, days if len(readings) > 1 else readings[0])
    return None


def _as_range(words: Sequence[str], first: DatePhrase, today: datetime.date) -> DatePhrase | None:
    between = not _BETWEEN.isdisjoint(words[: first.start][-1:])
    joined = not (_AND if between else _UNTIL).isdisjoint(words[first.stop :][:1])
    last = _phrase_at(words, first.stop + joined, today)
    # "2015-2018" has lost its dash, and "summer July" is no range.
    if not last or not (joined or (first.days.name + last.days.name).isdigit()):
        return None
    # Each day up to the end of `last`, from the start of the nearest `first` before it.
    in_first, in_last = first.days.north, last.days.north
    ends = np.flatnonzero(in_last & ~np.roll(in_last, -1))
    starts = np.flatnonzero(in_first & ~np.roll(in_first, 1))
    days = np.zeros_like(in_first)
    for end in ends[ends >= starts[0]]:
        days[starts[starts <= end][-1] : end + 1] = True
    name = f"{first.days.name} to {last.days.name}"
    return DatePhrase(first.start - between, last.stop, Days(name, days, days))


def _as_open_range(words: Sequence[str], found: DatePhrase) -> DatePhrase | None:
    word = words[found.start - 1] if found.start else ""
    if not any(map(str.isdigit, found.days.name)):
        return None
    dates, *_ = _calendar()
    first, last = dates[found.days.north][[0, -1]]
    for name, its_words, days in (
        ("before", _BEFORE, dates < first),
        ("after", _AFTER, dates > last),
        ("since", _SINCE, dates >= first),
    ):
        if word in its_words:
            named = Days(f"{name} {found.days.name}", days, days)
            return DatePhrase(found.start - 1, found.stop, named)
    return None


def _days(groups: dict[str, str | None], today: datetime.date) -> Days:
    said = {name: value for name, value in groups.items() if value}
    dates, years, months, days = _calendar()
    ago = said.get("ago", "")
    back = _NUMBERS.get(ago) or int(ago or "last" in said or "yesterday" in said)
    if "decade" in said:
        name, chosen = f"the {said['decade']}0s", years // 10 == int(said["decade"])
    elif "today" in said or "yesterday" in said:
        day = today - datetime.timedelta(back)
        name, chosen = day.isoformat(), dates == np.datetime64(day)
    elif "unit" in said:
        unit = _UNIT_OF[said["unit"]]
        # Day 0 of NumPy's dates is a Thursday.
        periods = {"year": years, "month": 12 * years + months, "week": (dates.view(int) + 3) // 7}
        name = f"{back} {unit}s ago" if back > 1 else f"{'last' if back else 'this'} {unit}"
        chosen = periods[unit] == periods[unit][dates == np.datetime64(today)] - back
    else:
        month = _month(said.get("month", "0"))
        day_number, year, season = (said.get(name, "") for name in ("day", "year", "season"))
        chosen = np.ones(len(dates), bool)
        for values, wanted in ((years, int(year or 0)), (months, month), (days, day_number)):
            chosen &= values == int(wanted) if wanted else True
        season_name = _SEASON_NAMES[SEASONS[season] - 1] if season else ""
        which = "last" if back else "this" * ("this" in said)
        parts = which, day_number.lstrip("0"), calendar.month_name[month], season_name, year
        name = " ".join(filter(None, parts))
        if season:
            # By meteorologists' seasons: the northern spring is March, April and May.
            both = (chosen & ((months + s) // 3 % 4 == SEASONS[season] % 4) for s in (0, 6))
            return Days(name, *(_latest(each, today, which) for each in both))
        chosen = _latest(chosen, today, which)
    return Days(name, chosen, chosen)


def _latest(chosen: Mask, today: datetime.date, which: str) -> Mask:
    """Of recurring days: for "last", the latest run that is over; for "this", that has begun."""
    if not which:
        return chosen
    runs = np.cumsum(chosen & ~np.roll(chosen, 1))
    now = int((np.datetime64(today) - _FIRST_DAY).astype(int))
    return chosen & (runs == runs[now] - (which == "last" and chosen[now]))


def _month(word: str) -> int:
    return MONTHS.get(word) or SHORT_MONTHS.get(word) or int(word)


@cache
def _forms() -> list[re.Pattern[str]]:
    return [re.compile(form) for form in _FORMS]


@cache
def _calendar() -> tuple[Array, Array, Array, Array]:
    """Every date, with its year, its month and its day of the month."""
    dates = np.arange(_FIRST_DAY, _LAST_DAY)
    firsts = dates.astype("M8[M]")
    years, months = np.divmod(firsts.astype(np.int32), 12)
    return dates, years + 1970, months + 1, (dates - firsts).astype(np.int32) + 1
