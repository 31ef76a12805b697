"""The gazetteer's file: an SQLite database of compressed blocks, so that a look-up reads little.

`scripts/gazetteer/cut.py` writes it, and CREDITS.md beside it names its sources.

    zones      for each time zone: its country, and its towns in the order of their latitudes
    names      runs of lines "searchable name, tab, country code, English name", by their first name
    countries  the English name for each ISO 3166 code, of two or of three letters
"""

import math
import os
import sqlite3
import threading
from functools import cache
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_name("gazetteer.sqlite")
SEPARATOR = ", "
KM_PER_DEGREE = 111.2
# Positions are whole multiples of this, about 11 m.
DEGREE_STEP = 1e-4
# Turns a population into the radius of a round town. Real ones have 1,000 to 20,000.
PEOPLE_PER_KM2 = 3000
_LOCK = threading.Lock()


def radius_km(population: Any) -> Any:
    return (population / (math.pi * PEOPLE_PER_KM2)) ** 0.5


def first_row(query: str, *values: object) -> Any:
    with _LOCK:
        return _connection(os.getpid()).execute(query, values).fetchone()


@cache
def _connection(process: int) -> sqlite3.Connection:
    """A connection may not cross a fork."""
    return sqlite3.connect(f"{PATH.as_uri()}?immutable=1", uri=True, check_same_thread=False)
