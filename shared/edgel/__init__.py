"""Edgel finds photos, videos and PDFs by words, by an example or by a sketch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edgel.errors import EdgelError

if TYPE_CHECKING:
    from edgel.library import Library

__all__ = ["EdgelError", "Library"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `edgel --help` loads nothing heavy."""
    if name != "Library":
        raise AttributeError(f"module 'edgel' has no attribute {name!r}")
    return import_module("edgel.library").Library
