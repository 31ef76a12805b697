"""Groups in which every picture is a version of one and the same picture.

A version of a version is not taken on trust, or small differences would add up along a chain.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from edgel.collection.dismissals import Dismissals
from edgel.collection.graph import components, links_of
from edgel.collection.on_disk import FileSummary
from edgel.collection.verdicts import Pair, Verdicts


class VersionGraph:
    def __init__(
        self,
        files: Mapping[str, FileSummary],
        versions: Verdicts,
        copies: Verdicts,
        dismissals: Dismissals,
    ) -> None:
        """`files` has one file of each picture that may be listed."""
        self._files, self._versions, self._dismissals = files, versions, dismissals
        self._loss: defaultdict[str, int] = defaultdict(lambda: 1)
        """The most that each picture lost against any of its versions."""
        pairs = []
        for picture, other, loss in (*versions.matches(), *((*m[:2], 1) for m in copies.matches())):
            if picture in files and other in files:
                self._loss[picture] = max(self._loss[picture], loss)
                pairs.append((picture, other))
        self._links = links_of(pairs)

    def groups(self) -> Iterator[list[str]]:
        """Each with the likeliest source first."""
        for family in components(sorted(self._links), self._links):
            for _, members, _ in self._stars(family):
                if len(members) > 1:
                    yield sorted(members, key=self._merit)

    def pairs_to_compare(self) -> list[Pair]:
        """In each family, the first centre with the pictures that it has not met."""
        wanted: list[Pair] = []
        for family in components(sorted(self._links), self._links):
            for centre, _, free in self._stars(family):
                if unknown := self._versions.unknown([(centre, other) for other in sorted(free)]):
                    wanted += unknown
                    break
        return wanted

    def _stars(self, family: list[str]) -> Iterator[tuple[str, list[str], set[str]]]:
        """Each centre, its group, and the pictures that are in no group yet."""
        free = set(family)
        for centre in sorted(family, key=self._centrality):
            if centre not in free:
                continue
            members, barred = [centre], set(self._dismissals.naming(centre))
            for other in sorted(self._links[centre] & free, key=self._merit):
                if barred.isdisjoint(self._dismissals.naming(other)):
                    members.append(other)
                    barred |= self._dismissals.naming(other)
            free.difference_update(members)
            yield centre, members, free

    def _centrality(self, picture: str) -> tuple[int, int, tuple[int, int, int, str]]:
        return self._loss[picture], -len(self._links[picture]), self._merit(picture)

    def _merit(self, picture: str) -> tuple[int, int, int, str]:
        file = self._files[picture]
        return self._loss[picture], -file.width * file.height, -file.size, picture
