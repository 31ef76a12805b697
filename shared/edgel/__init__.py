"""Edgel finds pictures by example, by sketch or by a part of a picture."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from edgel.errors import EdgelError
    from edgel.library import Library

__all__ = ["EdgelError", "Library"]
_MODULES = {"EdgelError": "edgel.errors", "Library": "edgel.library"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `edgel --help` loads nothing heavy."""
    if name not in _MODULES:
        raise AttributeError(f"module 'edgel' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
