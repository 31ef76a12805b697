"""Which pictures some words ask for by their facts, their labels or their printed text.

These only order the results, and hide none. First come the files that have the words as one
phrase, then those that fit the most facts, and then all others.
"""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

import numpy as np

from edgel.schema.answer import Answer, File, Result
from edgel.schema.facts import Understood
from edgel.schema.lines import Line
from edgel.schema.query import Query, Strength
from edgel.search.understanding.mentions import Mention, Mentions
from edgel.search.understanding.printed import PrintedText
from edgel.search.understanding.vocabulary import SMALL_WORDS
from edgel.store.memo import memoized
from edgel.store.segments.columns import Array, Mask, Rows
from edgel.store.segments.keys import path_keys
from edgel.store.snapshot import Snapshot
from edgel.store.tables import text_search
from edgel.store.tables.row_set import RowSet
from edgel.store.tables.text_indexes import name_of
from edgel.store.tables.unread import unread_notes
from edgel.text_index.index import Label, every, phrase
from edgel.vector_index.spec import EXACT_UP_TO

_RECENT_SETS = 8  # each takes about 4 bytes for each picture of the library


class Interpretation:
    def __init__(self, snapshot: Snapshot, query: Query, allowed: RowSet) -> None:
        self._snapshot, self._passing = snapshot, snapshot.passing(query)
        text = "" if query.literal else query.text or ""
        self._mentions = mentions = Mentions(snapshot, text, query.literal_parts)
        self.subject = mentions.subject or query.text
        """The words that describe what is seen."""
        self.understood = [
            Understood(fact=each.fact, words=mentions.typed(each.span), value=each.value)
            for each in mentions.found
            if each.fact
        ]
        self.notes = [f"No file is from {name}." for name in mentions.absent_dates]
        self.notes += unread_notes(snapshot, query, by_words=bool(text))
        self._evidence: list[tuple[str | None, Rows | Mask]] = []
        """What `matched` says of some files. None stands for the file's name."""
        self.printed = PrintedText(snapshot, allowed, mentions)
        as_phrase = self._pictures(self._as_one_phrase(query))
        fitting, fits_all = self._most_fitting()
        printed = self.printed.holding
        if len(mentions.words) > len(mentions.subject_words) and not query.literal_parts:
            as_phrase = _either(as_phrase, self.printed.with_phrase(mentions.words))
        both = [] if printed is None else [each & printed for each in fitting]
        groups = [each for each in (as_phrase, *both, *fitting, printed) if each is not None]
        self.groups = [_row_set(snapshot, each) for each in groups if each.any()]
        """The pictures that come first, the best group first. They may overlap."""
        sure = fitting[:1] if fits_all and mentions.accounts_for_all else []
        self._sure = _either(as_phrase, *sure, *(both if fitting else [printed]))
        if mentions.quoted and not self.groups:
            self.notes.append("No file has the words in quotes, in its text or among its labels.")

    @property
    def found_any(self) -> bool:
        return bool(self.groups or len(self.printed.with_any_word))

    def least_strengths(self, rows: Rows) -> list[Strength]:
        """A picture that matches by a fact is not weak, and is strong if nothing else was asked."""
        fair = np.isin(rows, self.printed.with_every_word)
        for group in self.groups:
            fair |= group.mask[rows]
        strong = np.zeros(len(rows), bool) if self._sure is None else self._sure[rows]
        return np.select([strong, fair], ["strong", "fair"], "weak").tolist()

    def annotated(self, answer: Answer) -> Answer:
        """The answer with what was understood, and with what each result matched."""
        lines = self.printed.lines_in([each.part or each.id for each in answer.results])
        results = list(map(_with_line, answer.results, self._matched(answer.results), lines))
        notes = [*self.notes, *answer.notes]
        return answer.replace(results=results, understood=self.understood, notes=notes)

    def matched(self, picture_id: str) -> list[str]:
        files = self._snapshot.files([picture_id], most=1)[picture_id]
        [line] = self.printed.lines_in([picture_id])
        return [*self._matched(files)[0], *([line.text] if line else [])]

    def _matched(self, files: Sequence[File]) -> list[list[str]]:
        """For each file, the facts and labels by which it matched."""
        found: list[dict[str, None]] = [{} for _ in files]
        if self._evidence:
            rows = self._snapshot.catalogue.find(path_keys(os.fsencode(f.path) for f in files))
            for text, having in self._evidence:
                for at in np.flatnonzero(_among(rows, having)).tolist():
                    found[at][text or os.path.basename(files[at].path)] = None
        return list(map(list, found))

    def _as_one_phrase(self, query: Query) -> Mask | None:
        """A name such as "IMG_2019" is meant whole, whatever its parts could mean."""
        words = self._mentions.words
        if len(words) < 2 or SMALL_WORDS.issuperset(words) or query.literal_parts:
            return None
        # A date of several words is no name, though some names spell it.
        if any(each.fact and len(each.span) == len(words) for each in self._mentions.found):
            return None
        return self._labelled(phrase(words))

    def _most_fitting(self) -> tuple[list[Mask], bool]:
        """Groups of pictures, and whether the first fits every condition.

        Labels narrow what fits the most facts: an untagged beach in Lisbon follows the tagged ones.
        """
        mentions = self._mentions
        facts = [self._files_of(each) for each in mentions.found if each.fact]
        labels = [self._files_of(each) for each in mentions.found if not each.fact]
        content = [word for word in mentions.subject_words if word not in SMALL_WORDS]
        if content and not mentions.accounts_for_all:
            labels.append(self._labelled(every(content)))
        labels += [self._labelled(phrase(words)) for words in mentions.quoted]
        by_facts, fits_facts = _fitting_most(self._passing, facts)
        among = self._passing if by_facts is None else by_facts
        by_labels, fits_labels = _fitting_most(among, labels)
        if by_facts is not None and not fits_facts:
            names = " and ".join(each.value for each in self.understood)
            self.notes.append(f"No file fits {names} at once. The nearest come first.")
        groups = map(self._pictures, (by_labels, by_facts))
        return [each for each in groups if each is not None], fits_facts and fits_labels

    def _files_of(self, mention: Mention) -> Mask | None:
        if mention.files is not None:
            self._evidence.append((mention.value, mention.files))
        return _either(self._noted(mention.labels), mention.files)

    def _labelled(self, query: str) -> Mask | None:
        """The files with a label or a name that matches an FTS5 query."""
        files = self._noted(text_search.labels_matching(self._snapshot, query))
        named = text_search.rows_matching(self._snapshot.catalogue, query)
        if not len(named):
            return files
        self._evidence.append((None, named))
        return _either(files, self._snapshot.catalogue.mask_at(named))

    def _noted(self, labels: Sequence[Label]) -> Mask | None:
        if not labels:
            return None
        for field, text, rows in labels:
            self._evidence.append((name_of(field, text) if field == "folder" else text, rows))
        return self._snapshot.catalogue.mask_at(*(each.rows for each in labels))

    def _pictures(self, files: Mask | None) -> Mask | None:
        if files is None:
            return None
        return self._snapshot.shown_by(files & self._passing, self._snapshot.pictures)


def _row_set(snapshot: Snapshot, mask: Mask) -> RowSet:
    """A recent large set is used again, with the searchers that it has cached."""
    if np.count_nonzero(mask) <= EXACT_UP_TO:
        return RowSet(snapshot.pictures, mask)
    return _recent_sets(snapshot)(np.packbits(mask).tobytes())


@memoized
def _recent_sets(snapshot: Snapshot) -> Callable[[bytes], RowSet]:
    """A function from a mask's packed bits to its set, which keeps the latest sets."""
    pictures = snapshot.pictures  # A cycle through the snapshot would keep its segments mapped.

    @lru_cache(_RECENT_SETS)
    def unpacked(bits: bytes) -> RowSet:
        mask = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(pictures))
        return RowSet(pictures, mask.view(bool))

    return unpacked


def _with_line(result: Result, matched: list[str], line: Line | None) -> Result:
    if line:
        box = line.box_in(result.width, result.height)
        return result.replace(matched=[*matched, line.text], box=box)
    return result.replace(matched=matched) if matched else result


def _fitting_most(files: Mask, conditions: Sequence[Mask | None]) -> tuple[Mask | None, bool]:
    """Those of `files` that fit the most conditions, if any does; and whether they fit all."""
    if not (held := [each for each in conditions if each is not None]):
        return None, True
    counts = sum((each.view(np.uint8) for each in held[1:]), held[0].view(np.uint8)) * files
    most = counts.max()
    return counts == most if most else None, most == len(held)


def _either(*masks: Mask | None) -> Mask | None:
    given = [mask for mask in masks if mask is not None]
    return reduce(np.logical_or, given) if given else None


def _among(rows: Rows, having: Array) -> Mask:
    if having.dtype == bool:
        return having[rows]
    return having.take(having.searchsorted(rows), mode="clip") == rows
