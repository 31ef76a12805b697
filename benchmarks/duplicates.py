"""Measure `duplicates` and the `copy` method on pictures and edited copies of them.

    python benchmarks/duplicates.py PICTURES [--truth CSV] [--no-model] [--html SHEET]

The CSV has the columns edit, copy and source. Prints one JSON object. Groups that join different
sources are listed under "unexplained": look at them in the sheet, for a set may hold true copies.
"""

import argparse
import csv
import json
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from edgel import Library
from edgel.reports.sheets import duplicates_html

Truth = list[dict[str, str]]


def by_edit(truth: Truth, marks: Iterable[bool]) -> dict[str, float]:
    found = defaultdict(list)
    for row, mark in zip(truth, marks, strict=True):
        found["all"].append(mark)
        found[row["edit"]].append(mark)
    return {edit: round(mean(its_marks), 4) for edit, its_marks in found.items()}


def measure_search(library: Library, truth: Truth, pictures: Path) -> dict[str, object]:
    start = time.process_time()
    answers = [library.search(r["copy"], method="copy", top=1, folders=[pictures]) for r in truth]
    milliseconds = 1000 * (time.process_time() - start) / len(truth)
    marks = (a.results[0].path == row["source"] for a, row in zip(answers, truth, strict=True))
    return {"source first": by_edit(truth, marks), "CPU ms a query": round(milliseconds)}


def measure_duplicates(library: Library, truth: Truth, sheet: Path | None) -> dict[str, object]:
    start = time.process_time()
    found = library.duplicates()
    seconds = time.process_time() - start
    groups = [group for group in found.groups if group.kind == "copy"]
    group_of = {path: group for group in groups for path in group.paths}
    source_of = {row["copy"]: row["source"] for row in truth}
    mixed = [g for g in groups if len({source_of.get(path, path) for path in g.paths}) > 1]
    with_source = [g for g in groups if not set(g.paths).isdisjoint(source_of.values())]
    if sheet:
        sheet.write_bytes(duplicates_html(found.replace(groups=mixed), library.thumbnail))
    marks = (r["copy"] in group_of and r["source"] in group_of[r["copy"]].paths for r in truth)
    return {
        "grouped with the source": by_edit(truth, marks),
        "source kept": [sum(g.keep not in source_of for g in with_source), len(with_source)],
        "CPU seconds": round(seconds, 1),
        "unexplained": [group.paths for group in mixed],
    }


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--truth", type=Path)
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--html", type=Path)
    parser.add_argument("--store", type=Path, help="reuse this store instead of a temporary one")
    args = parser.parse_args()
    truth = list(csv.DictReader(args.truth.read_text().splitlines())) if args.truth else []
    copies = [os.path.commonpath(os.path.dirname(row["copy"]) for row in truth)] if truth else []
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(args.store or scratch)
        library.index(args.pictures, *copies, model=not args.no_model)
        figures = measure_duplicates(library, truth, args.html)
        if truth and not args.no_model:
            figures |= measure_search(library, truth, args.pictures)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
