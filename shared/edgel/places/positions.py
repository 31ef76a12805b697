"""The place and the local time at a position.

The time zone comes from real borders, and gives the country. Only that zone's towns are considered.
"""

import datetime
import math
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgel.places.gazetteer import DEGREE_STEP, KM_PER_DEGREE, SEPARATOR, first_row, radius_km

# Distances are divided by the population to this power. Higher gives cities more of their
# outskirts, and takes more from the villages around them.
POPULATION_POWER = 0.2
# A position further than this beyond a town's radius is only said to be in its region.
TOWN_REACH_KM = 7
# Away from towns, the nearest few within this reach must agree on the region.
REGION_REACH_KM = 200
REGION_WITNESSES = 3


class _Zone(NamedTuple):
    country: str
    latitudes: NDArray[np.float32]
    longitudes: NDArray[np.float32]
    populations: NDArray[np.float32]
    places: list[str]
    """The town with its city, a tab, and the region with its country."""


def place_at(latitude: float, longitude: float) -> str:
    """English names from the smallest place to the country. Empty on the open sea."""
    if not (zone := _zone(_zone_name(latitude, longitude))):
        return ""
    reach = REGION_REACH_KM / KM_PER_DEGREE
    band = np.array([latitude - reach, latitude + reach], np.float32)
    start, stop = zone.latitudes.searchsorted(band).tolist()
    east = abs(zone.longitudes[start:stop] - longitude)
    east = np.minimum(east, 360 - east) * math.cos(math.radians(latitude))
    km = KM_PER_DEGREE * np.sqrt(east**2 + (zone.latitudes[start:stop] - latitude) ** 2)
    [near] = (km < REGION_REACH_KM).nonzero()
    km, near = km[near], near + start
    if town := _town(zone, near, km):
        names = town.replace("\t", SEPARATOR).split(SEPARATOR)
        return SEPARATOR.join(reversed(dict.fromkeys(reversed(names))))
    witnesses = near[km.argsort()[:REGION_WITNESSES]]
    regions = {zone.places[each].partition("\t")[2] for each in witnesses}
    return regions.pop() if len(regions) == 1 else zone.country


def _town(zone: _Zone, near: NDArray[np.intp], km: NDArray[np.float32]) -> str:
    """The likeliest of the towns near by, or a district of it whose centre is close."""
    populations = zone.populations[near]
    radii = radius_km(populations)
    [in_reach] = (km < radii + TOWN_REACH_KM).nonzero()
    if not len(in_reach):
        return ""
    order = in_reach[np.argsort(km[in_reach] / populations[in_reach] ** POPULATION_POWER)]
    town = zone.places[near[order[0]]]
    close = (zone.places[each] for each in near[order[km[order] < radii[order] / 2]])
    return next((place for place in close if place.endswith(SEPARATOR + town)), town)


def local_time(utc: datetime.datetime, latitude: float, longitude: float) -> datetime.datetime:
    """What a clock at the position showed. A time without a zone is taken as UTC."""
    from zoneinfo import ZoneInfo

    zone = ZoneInfo(_zone_name(latitude, longitude) or "UTC")
    return utc.replace(tzinfo=utc.tzinfo or datetime.UTC).astimezone(zone).replace(tzinfo=None)


def _zone_name(latitude: float, longitude: float) -> str:
    from tzfpy import get_tz  # Its borders take 40 MB.

    return get_tz(longitude, latitude)


@lru_cache(32)
def _zone(name: str) -> _Zone | None:
    if not (row := first_row("SELECT country, numbers, places FROM zones WHERE name = ?", name)):
        return None
    country, numbers, places = row
    steps, east, sizes = np.frombuffer(zlib.decompress(numbers), "<i4").reshape(3, -1)
    columns = steps.cumsum() * DEGREE_STEP, east * DEGREE_STEP, 2 ** (sizes / 4)
    latitudes, longitudes, populations = (column.astype(np.float32) for column in columns)
    lines = zlib.decompress(places).decode().splitlines()
    return _Zone(country, latitudes, longitudes, populations, lines)
