"""`--copy-to` and `--link-to`."""

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from typer import Exit

from edgel.text import counted, say

if TYPE_CHECKING:
    from edgel import Library
    from edgel.schema.answer import File


def gather(
    library: "Library", files: Iterable["File"], copy_to: str | None, link_to: str | None
) -> None:
    """Iterating over `files` prints them, so they are consumed even if no folder is given."""
    if copy_to is None and link_to is None:
        deque(files, maxlen=0)
        return
    done = library.gather(files, copy_to, link_to=link_to)
    say(*(f"Left out {path}: it is offline, changed or unreadable." for path in done.missing))
    added = counted(len(done.added), "file")
    if done.companions:
        added += f" and {counted(len(done.companions), 'companion file')}"
    present = f" It held {len(done.present):,} already." if done.present else ""
    say(f"{'Copied' if copy_to else 'Linked'} {added} to {copy_to or link_to}.{present}")
    if done.missing:
        raise Exit(1)
