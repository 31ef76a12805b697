"""The sizes that the graph is built for. Raise `VERSION` whenever its output changes."""

VERSION = 3
PATCH = 14
GRID = 11
WIDTH = 384
