"""The facts of files as columns: text is UTF-8, and a list has a line for each item."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edgel.schema.facts import KINDS, Facts
from edgel.store.migrations.added_columns import FACT_NUMBERS, FACT_TEXTS
from edgel.store.segments.columns import Rows, Values
from edgel.store.segments.segment import Segment

_LISTS = ("keywords", "people")


def fact_columns(facts: Sequence[Facts]) -> dict[str, Values]:
    values: dict[str, Any] = dict(zip(Facts._fields, zip(*facts, strict=True), strict=True))
    values["kind"] = list(map(KINDS.index, values["kind"]))
    values |= {name: map("\n".join, values[name]) for name in _LISTS}
    return {
        **{name: np.array(values[name], dtype) for name, dtype in FACT_NUMBERS.items()},
        **{name: [text.encode(errors="replace") for text in values[name]] for name in FACT_TEXTS},
    }


def facts_at(segment: Segment, rows: Rows) -> list[Facts]:
    values: dict[str, Any] = {name: segment.take(name, rows).tolist() for name in FACT_NUMBERS}
    values |= {name: map(bytes.decode, segment.take_bytes(name, rows)) for name in FACT_TEXTS}
    values["kind"] = map(KINDS.__getitem__, values["kind"])
    values |= {name: [tuple(text.splitlines()) for text in values[name]] for name in _LISTS}
    return list(map(Facts, *(values[name] for name in Facts._fields)))
