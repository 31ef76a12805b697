"""Telling one file that has several paths from several files with the same bytes."""

import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator

from edgel.collection.graph import components, links_of
from edgel.paths import is_within


def same_files(files: list[tuple[str, os.stat_result]], remote: Collection[str]) -> list[int]:
    """For each real path with its status, a number that is equal for those that may be one file."""
    if len(files) == 1:
        return [0]
    positions_by_sign = defaultdict(list)
    for position, (path, status) in enumerate(files):
        positions_by_sign[_sign_on_one_device(path, status)].append(position)
    sets = [positions for positions in positions_by_sign.values() if len(positions) > 1]
    if len({status.st_dev for _, status in files}) > 1:
        sets += _across_mounts(files, remote)
    links = links_of((first, other) for first, *others in sets for other in others)
    numbers = {other: members[0] for members in components(links, links) for other in members}
    return [numbers.get(position, position) for position in range(len(files))]


def _sign_on_one_device(path: str, status: os.stat_result) -> Hashable:
    inode = status.st_dev, status.st_ino
    if status.st_nlink <= 1:
        return inode
    folder, name = os.path.split(path)  # Each hard link is a name of its own.
    try:
        return inode, os.stat(folder).st_ino, name.casefold()
    except OSError:
        return inode, name.casefold()


def _across_mounts(
    files: list[tuple[str, os.stat_result]], remote: Collection[str]
) -> Iterator[list[int]]:
    """An overlay, a pool or a share has device numbers of its own, and perhaps inode numbers.

    It passes on the file's name and its change time, which no copy can keep. A share that has no
    change time, or rounds it, is taken on the name and the modification time alone.
    """
    positions_by_sign: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    vague = set()
    for position, (path, status) in enumerate(files):
        name = os.path.basename(path).casefold()
        to_the_second = "modified", name, status.st_mtime_ns // 10**9
        to_the_microsecond = "changed", name, status.st_mtime_ns // 1000, status.st_ctime_ns // 1000
        for sign in (to_the_second, to_the_microsecond, ("inode", name, status.st_ino % 2**32)):
            positions_by_sign[sign].append(position)
        blind = status.st_ctime_ns == status.st_mtime_ns or not status.st_ctime_ns % 10**9
        if blind and is_within(path, remote):
            vague.add(to_the_second)
    for shared, positions in positions_by_sign.items():
        trusted = shared[0] != "modified" or shared in vague
        if trusted and len({files[position][1].st_dev for position in positions}) > 1:
            yield positions
