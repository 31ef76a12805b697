"""The jobs that only read the store. Runners send them by name and cache their replies."""

import hashlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, Generic, TypeVar

from edgel.indexing.jobs import descriptor_versions
from edgel.schema.answer import Answer
from edgel.schema.collection import Duplicates, DuplicatesRequest, Groups, GroupsRequest
from edgel.schema.explanation import ExplainRequest, Explanation
from edgel.schema.query import Query
from edgel.schema.record import Record
from edgel.store.store import Store

Request = TypeVar("Request", bound=Record)
Reply = TypeVar("Reply", bound=Record)
Uploads = Mapping[str, bytes]
"""The bytes of a request's pictures, by content hash."""


@dataclass(frozen=True)
class ReadTask(Generic[Request, Reply]):
    function: str
    """Named and not imported, so that only the process that answers loads what it needs."""
    request: type[Request]
    reply: type[Reply]
    about_whole_library: bool = False
    """Such a question takes no uploads and may take long. Its reply is not cached: it is large,
    and may depend on what is on the disk now."""

    def key(self, store: Store, request: Request) -> str:
        """Names the reply that the store's newest commit gives."""
        return self._key(store, store.state().version, request)

    def answer(self, store: Store, request: Request, uploads: Uploads) -> tuple[Reply, str | None]:
        """The reply, and the key to cache it under, if it will hold for as long as that key."""
        from edgel.descriptors.embedding import EMBEDDING

        snapshot = store.snapshot()
        function = pkgutil.resolve_name(self.function)
        if self.about_whole_library:
            return function(snapshot, request), None
        reply = function(snapshot, request, uploads)
        fell_back = getattr(reply, "method", None) != getattr(request, "method", None)
        if fell_back and snapshot.pictures.having(EMBEDDING.key).any():
            return reply, None  # This machine lacks the model, and may soon have it.
        return reply, self._key(store, snapshot.version, request)

    def _key(self, store: Store, commit: str, request: Request) -> str:
        parts = (self.function, _release(), store.identity, commit, request.to_json())
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def from_cache(reply: Reply) -> Reply:
    return reply.replace(cached=True) if isinstance(reply, Answer) else reply


@cache
def _release() -> tuple[object, ...]:
    from edgel.search.run import VERSION

    return version("edgel"), VERSION, descriptor_versions()


SEARCH = ReadTask("edgel.search.run:search", Query, Answer)
EXPLAIN = ReadTask("edgel.search.explain:explain", ExplainRequest, Explanation)
DUPLICATES = ReadTask("edgel.collection.duplicates:duplicates", DuplicatesRequest, Duplicates, True)
GROUPS = ReadTask("edgel.collection.groups:groups", GroupsRequest, Groups, True)
BY_FUNCTION: dict[str, ReadTask[Any, Any]] = {
    question.function: question for question in (SEARCH, EXPLAIN, DUPLICATES, GROUPS)
}
