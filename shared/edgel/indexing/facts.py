"""A file's date and facts, from its header, its sidecars and its name."""

import datetime
import os
from collections.abc import Sequence
from typing import NamedTuple

from edgel import system
from edgel.indexing.dates import file_date
from edgel.indexing.name_dates import date_in_name
from edgel.media.facts.combined import combined_facts
from edgel.media.facts.statement import Statement, position_of
from edgel.media.facts.takeout import takeout_statement
from edgel.media.facts.xmp import xmp_statement
from edgel.media.metadata import Metadata
from edgel.paths import composed
from edgel.schema.facts import Facts
from edgel.times import local_time_at

# An XMP file with a long history of edits has a few megabytes. A larger file is something else.
MAX_SIDECAR_BYTES = 32_000_000


class DatedFacts(NamedTuple):
    date: datetime.datetime
    facts: Facts
    complete: bool
    """False if a sidecar could not be read, so that the next scan must try again."""


def read_facts(
    path: bytes, metadata: Metadata, of_type: Facts, sidecars: Sequence[bytes], mtime_ns: int
) -> DatedFacts:
    """`of_type` is what only the file's type knows, such as a video's length and position."""
    own = metadata.statements()
    own.append(Statement(position=position_of(of_type.latitude, of_type.longitude)))
    beside, last_resorts = [], list[datetime.datetime]()
    for sidecar in sidecars:
        if (data := _content(sidecar)) is None:
            continue
        if sidecar.lower().endswith(b".xmp"):
            beside.append(xmp_statement(data))
        else:
            statement, is_upload_date = takeout_statement(data)
            last_resorts += statement.dates if is_upload_date else ()
            beside.append(statement._replace(dates=()) if is_upload_date else statement)
    name = composed(os.fsdecode(path))
    facts = combined_facts(name, own, beside)
    if of_type.kind != "photo":
        facts = facts._replace(kind=of_type.kind, duration=of_type.duration, pages=of_type.pages)
    date = file_date(
        [date for each in beside for date in each.dates],
        metadata.dates(own),
        date_in_name(os.path.basename(name)),
        [*last_resorts, local_time_at(mtime_ns // 10**9)],
        position_of(facts.latitude, facts.longitude),
    )
    return DatedFacts(date, facts, len(beside) == len(sidecars))


def _content(path: bytes) -> bytes | None:
    try:
        with system.open_file(path) as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_SIDECAR_BYTES))
    except OSError:
        return None
