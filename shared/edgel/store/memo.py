"""Caching a value on the immutable object that it is computed from, so that both go together."""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Owner = TypeVar("Owner", bound="Memoizing")
Arguments = TypeVarTuple("Arguments")


class Memoizing:
    @cached_property
    def _memos(self) -> dict[Hashable, Any]:
        return {}

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value that this process computes once from this object."""
        if key not in self._memos:
            self._memos[key] = compute()
        return self._memos[key]


def memoized(function: Callable[[Owner, *Arguments], T]) -> Callable[[Owner, *Arguments], T]:
    """Like `functools.cache`, but the results are kept by the first argument."""

    @wraps(function)
    def cached(owner: Owner, *arguments: *Arguments) -> T:
        return owner.memo((function, arguments), lambda: function(owner, *arguments))

    return cached
