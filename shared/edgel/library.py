"""The Python API, through which the command and the web app also work."""

from edgel.operations.collection import Collection
from edgel.operations.health import Health
from edgel.operations.removing import Removing
from edgel.operations.searching import Searching
from edgel.operations.text import Text
from edgel.operations.uploads import Uploads


class Library(Searching, Text, Uploads, Removing, Health, Collection):
    """Pictures that can be searched. Threads may share one, and processes its store.

    `store` is the store's folder, by default the command's own. With a `runner` such as
    `edgel_workers.runner.CeleryRunner`, workers compute; by default this machine does.
    """
