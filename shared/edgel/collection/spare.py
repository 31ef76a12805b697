"""Choosing the files to keep, and the spare files of each.

Files are taken best first. Each is spare if a file that is already kept has everything that it
has, by a verdict on those very two. Otherwise it is kept too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from edgel.collection.dismissals import Dismissals
from edgel.collection.graph import components, links_of
from edgel.collection.on_disk import Entry
from edgel.collection.verdicts import Pair, Standing, Verdicts
from edgel.paths import is_within

CHOSEN, PROTECTED, WANTED = "chosen to keep", "protected", "kept on purpose"
IN_LIBRARY, LINKED = "in another program's library", "a link needs it"
DISMISSED, COMPANION = "marked as no duplicate", "belongs with a file that stays"
_FIRST_CHOICES = CHOSEN, PROTECTED, WANTED, IN_LIBRARY
# A file is tried against this many kept files of each picture, and compared anew with this many
# kept pictures. More would find a few more spare files among thousands of kept ones.
MOST_TRIED, MOST_COMPARED = 32, 4
_NAME_OF_A_COPY = re.compile(r"\bcopy\b|_copy|(\(\d+\)| \d)\.\w+$", re.IGNORECASE)


@dataclass(eq=False)
class Kept:
    entry: Entry
    dismissals: set[int]
    spare: list[Entry] = field(default_factory=list)
    also_kept: list[tuple[Entry, str | None]] = field(default_factory=list)
    """Each with the rule that holds it, or None if it stays for what it contains."""


class Selection:
    """The kept files among `entries`, whose listed ones are all that the search asked about."""

    def __init__(
        self,
        entries: Mapping[str, list[Entry]],
        verdicts: Verdicts,
        dismissals: Dismissals,
        protect: Sequence[str],
        chosen: set[str],
    ) -> None:
        self._entries, self._verdicts, self._dismissals = entries, verdicts, dismissals
        self._must_stay = dict(self._reasons_to_stay(protect, chosen))
        self._sources: defaultdict[str, set[str]] = defaultdict(set)
        """For each picture, those that have everything that it has."""
        for picture, other, standing in verdicts.matches():
            if standing & Standing.SPARE:
                self._sources[picture].add(other)
        self._alike = links_of(match[:2] for match in verdicts.matches())
        families = sorted(
            components(sorted(entries), self._alike), key=self._bytes_at_stake, reverse=True
        )
        self._families = [self._best_first(family) for family in families]

    def kept(self) -> Iterator[Kept]:
        """The kept files that have a spare file, or a file that the user may want to compare."""
        families = [self._select(family) for family in self._families]
        needed = {path for kept in families for each in kept for path in each.entry.companion_paths}
        for kept in families:
            _hold_companions(kept, needed)
            self._hold_link_targets(kept)
            for head in self._heads(kept):
                if head.spare or any(held is None for _, held in head.also_kept):
                    yield head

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
        self, protect: Sequence[str], chosen: set[str]
    ) -> Iterator[tuple[Entry, str]]:
        for picture, entries in self._entries.items():
            wanted = set(self._dismissals.wanted(picture, entries))
            for entry in entries:
                if not chosen.isdisjoint(entry.paths):
                    yield entry, CHOSEN
                elif protect and any(is_within(path, protect) for path in entry.paths):
                    yield entry, PROTECTED
                elif entry in wanted:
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
                -file.width * file.height,
                -len(entry.companions),
                -len(entry.labels),
                entry.name_date is None,
                entry.is_link,
                entry.status.st_mtime_ns,
                # A copy can keep the modification time, but not the change time.
                bool(_NAME_OF_A_COPY.search(entry.name)),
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
        return kept

    def _may_replace(self, keeper: Kept, entry: Entry) -> bool:
        if entry in self._must_stay or not entry.companions <= keeper.entry.companions:
            return False
        if not (entry.labels <= keeper.entry.labels and keeper.entry.has_date_of(entry)):
            return False
        if keeper.dismissals.isdisjoint(self._dismissals.naming(entry.file.id)):
            return True
        return entry.file.id in (each.file.id for each in (keeper.entry, *keeper.spare[-1:]))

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

    def _heads(self, kept: list[Kept]) -> list[Kept]:
        """Each kept file joins the `also_kept` of the best one that shows the same picture.

        One that has spare files also heads a group of its own.
        """
        heads: list[Kept] = []
        head_of: dict[str, Kept] = {}
        for each in kept:
            entry, picture = each.entry, each.entry.file.id
            if head := head_of.get(picture):
                dismissed = head.dismissals & self._dismissals.naming(picture)
                apart = DISMISSED if dismissed and picture != head.entry.file.id else None
                head.also_kept.append((entry, self._must_stay.get(entry, apart)))
            if each.spare or not head:
                heads.append(each)
                for other in (picture, *self._alike[picture]):
                    head_of.setdefault(other, each)
        return heads


def _hold_companions(kept: list[Kept], needed: set[str]) -> None:
    """Of two Live Photos or RAW + JPEG pairs, each could otherwise lose another half."""
    for each in kept if needed else ():
        spare, each.spare = each.spare, []
        for entry in spare:
            stands_in = entry.companion_paths <= each.entry.companion_paths
            if stands_in or needed.isdisjoint(entry.paths):
                each.spare.append(entry)
            else:
                each.also_kept.append((entry, COMPANION))
