"""Choosing the files to keep, and the spare files of each.

Files are taken best first. Each is spare if a file that is already kept has everything that it
has, by a verdict on those very two. Otherwise it is kept too.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from edgel.collection.dismissals import Dismissals
from edgel.collection.on_disk import Entry
from edgel.collection.verdicts import Pair, Standing, Verdicts, components, links_of
from edgel.paths import is_within

CHOSEN, PROTECTED, WANTED = "chosen to keep", "protected", "kept on purpose"
IN_LIBRARY, LINKED = "in another program's library", "a link needs it"
_FIRST_CHOICES = CHOSEN, PROTECTED, WANTED, IN_LIBRARY
# A file is tried against this many kept files of each picture, and compared anew with this many
# kept pictures. More would find a few more spare files among thousands of kept ones.
MOST_TRIED, MOST_COMPARED = 32, 4
_NAME_OF_A_COPY = re.compile(r"\bcopy\b|_copy|(\(\d+\)| \d)\.\w+$", re.IGNORECASE)


@dataclass
class Kept:
    entry: Entry
    dismissals: set[int]
    spare: list[Entry] = field(default_factory=list)
    also_kept: list[tuple[Entry, str]] = field(default_factory=list)


class Selection:
    """The kept files among `entries`, whose listed ones are all that the search asked about."""

    def __init__(
        self,
        entries: Mapping[str, list[Entry]],
        verdicts: Verdicts,
        dismissals: Dismissals,
        protect: Sequence[str],
        chosen: Collection[str],
    ) -> None:
        self._entries, self._verdicts, self._dismissals = entries, verdicts, dismissals
        self._must_stay = dict(self._reasons_to_stay(protect, chosen))
        self._sources: defaultdict[str, set[str]] = defaultdict(set)
        """For each picture, those that have everything that it has."""
        for picture, other, standing in verdicts.matches():
            if standing & Standing.SPARE:
                self._sources[picture].add(other)
        pairs = ((picture, source) for picture, its in self._sources.items() for source in its)
        families = sorted(
            components(sorted(entries), links_of(pairs)), key=self._bytes_at_stake, reverse=True
        )
        self._families = [self._best_first(family) for family in families]

    def kept(self) -> Iterator[Kept]:
        for family in self._families:
            yield from self._with_also_kept(self._select(family))

    def pairs_to_compare(self) -> list[Pair]:
        """Pictures that only a chain of verdicts connects, each after the best of its family."""
        pairs = []
        for family in self._families:
            pictures = [*dict.fromkeys(entry.file.id for entry in family)]
            kept = {each.entry.file.id for each in self._select(family)}
            best = [picture for picture in pictures if picture in kept][:MOST_COMPARED]
            pairs.append([[(one, other) for other in pictures if other != one] for one in best])
        self._verdicts.fetch(pair for family in pairs for star in family for pair in star)
        wanted = []
        for family_pairs in pairs:
            # One kept picture at a time, since its verdicts may make the next one spare.
            unknown = ([p for p in star if not self._verdicts.get(*p)] for star in family_pairs)
            wanted += next(filter(None, unknown), [])
        return wanted

    def _reasons_to_stay(
        self, protect: Sequence[str], chosen: Collection[str]
    ) -> Iterator[tuple[Entry, str]]:
        for picture, entries in self._entries.items():
            count = self._dismissals.wanted_files(picture)
            # A later copy can have an old modification time, but not an old change time.
            by_age = sorted(entries, key=lambda entry: (entry.status.st_ctime_ns, entry.is_link))
            for place, entry in enumerate(by_age):
                if any(path in chosen for path in entry.paths):
                    yield entry, CHOSEN
                elif protect and any(is_within(path, protect) for path in entry.paths):
                    yield entry, PROTECTED
                elif count is None or place < count:
                    yield entry, WANTED
                elif entry.in_library:
                    yield entry, IN_LIBRARY

    def _bytes_at_stake(self, pictures: list[str]) -> int:
        """It ignores which file is kept, so that a group stays in its place during a review."""
        sizes = [entry.frees for picture in pictures for entry in self._entries.get(picture, ())]
        return sum(sizes) - max(sizes, default=0)

    def _best_first(self, pictures: list[str]) -> list[Entry]:
        present = {p for p in pictures if any(e.listed for e in self._entries.get(p, ()))}
        bettered_by = {
            picture: sum(picture not in self._sources[s] for s in self._sources[picture] & present)
            for picture in present
        }

        def rank(entry: Entry) -> tuple[object, ...]:
            file, reason = entry.file, self._must_stay.get(entry)
            return (
                _FIRST_CHOICES.index(reason) if reason else len(_FIRST_CHOICES),
                bettered_by[file.id],
                -file.width * file.height if bettered_by[file.id] else 0,
                -len(entry.companions),
                entry.is_link,
                entry.status.st_mtime_ns,
                # A copy can keep the modification time, but not the change time.
                bool(_NAME_OF_A_COPY.search(os.path.basename(file.path))),
                entry.status.st_ctime_ns,
                file.path,
            )

        return sorted((e for p in present for e in self._entries[p] if e.listed), key=rank)

    def _select(self, family: list[Entry]) -> list[Kept]:
        kept: list[Kept] = []
        places: defaultdict[str, list[int]] = defaultdict(list)
        for entry in family:
            picture = entry.file.id
            sources = (picture, *self._sources[picture])
            tried = sorted(at for source in sources for at in islice(places[source], MOST_TRIED))
            keeper = next((kept[at] for at in tried if self._may_replace(kept[at], entry)), None)
            if keeper:
                keeper.spare.append(entry)
                keeper.dismissals |= self._dismissals.naming(picture)
            else:
                places[picture].append(len(kept))
                kept.append(Kept(entry, set(self._dismissals.naming(picture))))
        self._hold_link_targets(kept)
        return kept

    def _may_replace(self, keeper: Kept, entry: Entry) -> bool:
        if entry in self._must_stay or not entry.companions <= keeper.entry.companions:
            return False
        listed = entry.file.id in (each.file.id for each in (keeper.entry, *keeper.spare[-1:]))
        return listed or keeper.dismissals.isdisjoint(self._dismissals.naming(entry.file.id))

    def _hold_link_targets(self, kept: list[Kept]) -> None:
        """A link that stays needs its target, and any link on the way there."""
        spare = {entry for each in kept for entry in each.spare}
        needed = {
            (picture, entry.content)
            for picture in {entry.file.id for entry in spare}
            for entry in self._entries[picture]
            if entry.is_link and entry not in spare
        }
        for each in kept if needed else ():
            each.also_kept += [(e, LINKED) for e in each.spare if (e.file.id, e.content) in needed]
            each.spare = [e for e in each.spare if (e.file.id, e.content) not in needed]

    def _with_also_kept(self, kept: list[Kept]) -> list[Kept]:
        """The kept files that head a group. The first of them names those that head none."""
        heads = [k for k in kept if k.spare or self._must_stay.get(k.entry) == CHOSEN]
        for each in kept if heads else ():
            if not each.spare and self._must_stay.get(each.entry) != CHOSEN:
                heads[0].also_kept.append((each.entry, self._why_kept(each.entry, heads[0])))
        return heads

    def _why_kept(self, entry: Entry, head: Kept) -> str:
        file, best = entry.file, head.entry.file
        if entry in self._must_stay:
            return self._must_stay[entry]
        if not entry.companions <= head.entry.companions:
            return "has companion files"
        if file.id != best.id and head.dismissals & self._dismissals.naming(file.id):
            return "marked as no duplicate"
        if file.width > best.width:
            return f"larger: {file.width} × {file.height}"
        return "has something that the kept file lacks"
