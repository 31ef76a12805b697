"""Undirected graphs, as each node's set of neighbours."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TypeVar

_T = TypeVar("_T")


def components(nodes: Iterable[_T], links: Mapping[_T, Collection[_T]]) -> Iterator[list[_T]]:
    """The sets of nodes that links connect."""
    seen = set()
    for first in nodes:
        if first not in seen:
            seen.add(first)
            members = [first]
            for member in members:  # It grows as it is read.
                members += (new := [other for other in links.get(member, ()) if other not in seen])
                seen.update(new)
            yield members


def links_of(pairs: Iterable[tuple[_T, _T]]) -> defaultdict[_T, set[_T]]:
    links = defaultdict(set)
    for one, other in pairs:
        links[one].add(other)
        links[other].add(one)
    return links
