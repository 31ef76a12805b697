"""Messages to whoever runs the server."""

import sys

from edgel.text import printable


def say(*lines: str) -> None:
    print("\n".join(map(printable, lines)), file=sys.stderr, flush=True)
