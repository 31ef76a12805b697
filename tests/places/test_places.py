"""Places by position and by name."""

import datetime
import random
import subprocess
import sys

import pytest

from edgel.places import english_names, local_time, named_place, place_at


@pytest.mark.parametrize(
    ("position", "inside", "outside"),
    [
        ((51.4225, -0.0755), "Crystal Palace, London, England, United Kingdom", ""),
        ((40.714, -73.96), "Brooklyn, New York City, New York, United States", ""),
        ((40.744, -74.03), "Hoboken, New Jersey", "New York City, New York"),
        ((-33.8915, 151.2767), "Bondi Beach, Sydney, Australia", ""),
        ((45.478, 9.124), "San Siro, Milan, Italy", ""),
        ((43.6426, -79.3871), "Toronto, Canada", "Etobicoke"),
        ((35.6896, 139.7006), "Shinjuku, Tokyo, Japan", ""),
        ((52.42, 13.17), "Wannsee, Berlin", "Potsdam"),
        ((52.404, 13.038), "Potsdam, Brandenburg", "Berlin"),
        ((48.573, 7.797), "Strasbourg, France", "Kehl, Germany"),
        ((48.5735, 7.81), "Kehl, Germany", "Strasbourg, France"),
        ((43.079, -79.08), "Niagara Falls, Canada", "United States"),
        ((41.9022, 12.4539), "Vatican", "Italy"),
        ((21.03, 105.85), "Hanoi, Vietnam", "Thailand"),
        ((50.225, -5.47), "St Ives, Cornwall", ""),
        ((39.796, 2.696), "Mallorca, Balearic Islands, Spain", ""),
        ((-16.8, -179.99), "Fiji", ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_borders_suburbs_and_coasts(position, inside, outside):
    names = place_at(*position).split(", ")
    assert [name for name in names if name in inside.split(", ")] == inside.split(", ")
    assert not set(names) & set(outside.split(", "))


def test_far_from_towns_only_what_is_sure_is_named():
    assert place_at(40, -30) == ""
    assert place_at(-25, 127) in ("Western Australia, Australia", "Australia")
    assert place_at(-89, 0) == "Antarctica"


def test_every_name_of_a_place_finds_it():
    numbers = random.Random(1)
    places = [place_at(numbers.uniform(-50, 65), numbers.uniform(-180, 180)) for _ in range(200)]
    names = {name for place in filter(None, places) for name in place.split(", ")}
    assert len(names) > 50
    assert [name for name in names if name not in english_names(name.upper())] == []


@pytest.mark.parametrize(
    ("name", "english"),
    [
        ("lisboa", "Lisbon"),
        ("MÜNCHEN", "Munich"),
        ("munchen", "Munich"),
        ("köln", "Cologne"),
        ("東京", "Tokyo"),
        ("Ελλάδα", "Greece"),
        ("toscana", "Tuscany"),
        ("usa", "United States"),
        ("uk", "United Kingdom"),
        ("new york", "New York City"),
    ],
)
def test_local_names(name, english):
    assert english in english_names(name)


def test_airport_codes_and_common_words_name_no_city():
    found = set().union(*map(english_names, ["sea", "man", "lion", "island", "big apple", "", "?"]))
    assert not found & {"Seattle", "Manchester", "Lyon", "Iceland", "New York City"}


def test_a_place_in_words_gets_english_names():
    assert named_place("", "München", "Bayern", "Deutschland", "") == "Munich, Bavaria, Germany"
    assert named_place("Old mill", "Roma", "", "", "ITA") == "Old mill, Rome, Italy"
    assert named_place("", "Roma", "", "Australia", "") == "Roma, Australia"
    assert named_place("", "Xyzzy", "", "Atlantis", "") == "Xyzzy, Atlantis"


def test_local_time_follows_summer_time_and_the_sea_s_zones():
    summer, winter = (datetime.datetime(2019, month, 5, 2) for month in (7, 1))
    assert local_time(summer, 40.75, -73.99) == datetime.datetime(2019, 7, 4, 22)
    assert local_time(winter, 40.75, -73.99) == datetime.datetime(2019, 1, 4, 21)
    assert local_time(winter, 40, -45) == datetime.datetime(2019, 1, 4, 23)


def test_the_borders_are_loaded_only_for_a_position():
    code = (
        "import sys, edgel.jobs.index.reading, edgel.places as p; p.english_names('wien');"
        "assert 'tzfpy' not in sys.modules; p.place_at(48, 16); assert 'tzfpy' in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
