"""One module for each search method. The command, the API and the page all read `METHODS`."""

from edgel.errors import BadInput
from edgel.search.methods.base import Method as Method
from edgel.search.methods.base import QueryKind
from edgel.search.methods.classic import CLASSIC
from edgel.search.methods.color import COLORS
from edgel.search.methods.copies import COPY
from edgel.search.methods.look import LOOK
from edgel.search.methods.objects import OBJECT
from edgel.search.methods.papers.aeh import ANGLE_EDGES
from edgel.search.methods.papers.orientation import ORIENTATIONS
from edgel.search.methods.pose import POSE
from edgel.search.methods.sketch import SKETCH
from edgel.search.methods.words import WORDS

_ALL = LOOK, WORDS, OBJECT, POSE, SKETCH, COPY, COLORS, CLASSIC, ORIENTATIONS, ANGLE_EDGES
METHODS = {method.name: method for method in _ALL}
INDEXES = [*dict.fromkeys(index for method in _ALL for index in method.indexes)]
"""The vector indexes that a large library has."""


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise BadInput(f"There is no method {name}. Choose one of {', '.join(METHODS)}.")
    return METHODS[name]


def default_for(kind: QueryKind) -> Method:
    """The first method that suits a kind of query."""
    return next(method for method in METHODS.values() if kind in method.suits)
