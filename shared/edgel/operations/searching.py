"""The part of the Python API that searches."""

import datetime
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeAlias

from edgel.errors import BadInput, EdgelError, NotFound
from edgel.operations.base import LibraryBase
from edgel.operations.query_input import (
    QueryInput,
    QueryTemplate,
    Words,
    with_folders_expanded,
)
from edgel.paths import PathLike
from edgel.picture_input import PictureInput, identify, label_of
from edgel.runners import read_tasks
from edgel.schema.answer import Answer
from edgel.schema.explanation import ExplainRequest, Explanation
from edgel.schema.query import Strength
from edgel.settings import settings

Marks: TypeAlias = "Sequence[PictureInput] | PictureInput | None"
Day: TypeAlias = datetime.date | str | None

# Queries in hand for each thread. More keep the threads busy behind a slow one, and cost memory.
_QUERIES_AHEAD = 8


class Searching(LibraryBase):
    """The search methods of `Library`."""

    def search(
        self,
        image: "QueryInput | None" = None,
        *,
        method: str | None = None,
        text: str | None = None,
        top: int = 30,
        offset: int = 0,
        region: Sequence[int] | None = None,
        like: Marks = (),
        unlike: Marks = (),
        any_rotation: bool = False,
        exclude_self: bool = False,
        min_strength: Strength | None = None,
        quick: bool = False,
        folders: Sequence[PathLike] | PathLike | None = (),
        name: str | None = None,
        min_bytes: int | None = None,
        max_bytes: int | None = None,
        min_pixels: int | None = None,
        after: Day = None,
        before: Day = None,
        coefficient: str = "cosine",
        main_angle: float = 20,
        similar_from: float = 0.8,
        unlike_below: float = 0.6,
        triangle_distance: float = 11,
        min_triangles: int = 11,
        color_stage: bool = True,
    ) -> Answer:
        """The pictures most like `image`, or that best fit some words.

        `image` is a path, a file's bytes, a Pillow image, an array, a result or an id. A string
        that is no file or id, and does not look like a file's name, is words. `text` is words
        alone, or words that steer `image`. `method` is by default `look`, or `words` for words.
        `like` and `unlike` take pictures. `edgel.schema.query.Options` describes the rest.
        """
        template = self._template(locals())
        return self._search(template.interpreted(image), template)

    def search_many(
        self,
        images: Iterable[QueryInput],
        on_error: Callable[[QueryInput, EdgelError], None] | None = None,
        *,
        method: str | None = None,
        text: str | None = None,
        top: int = 30,
        offset: int = 0,
        region: Sequence[int] | None = None,
        like: Marks = (),
        unlike: Marks = (),
        any_rotation: bool = False,
        exclude_self: bool = False,
        min_strength: Strength | None = None,
        quick: bool = False,
        folders: Sequence[PathLike] | PathLike | None = (),
        name: str | None = None,
        min_bytes: int | None = None,
        max_bytes: int | None = None,
        min_pixels: int | None = None,
        after: Day = None,
        before: Day = None,
        coefficient: str = "cosine",
        main_angle: float = 20,
        similar_from: float = 0.8,
        unlike_below: float = 0.6,
        triangle_distance: float = 11,
        min_triangles: int = 11,
        color_stage: bool = True,
    ) -> Iterator[Answer]:
        """An answer for each query, in order, found on all cores. The options are `search`'s.

        A folder stands for each picture under it. With `on_error`, a bad query is passed over.
        """
        template = self._template(locals())
        queries = with_folders_expanded(
            map(template.interpreted, [images] if isinstance(images, str | os.PathLike) else images)
        )
        return self._answers(queries, template, on_error)

    def explain(
        self,
        image: "QueryInput | None",
        result: "PictureInput | None" = None,
        *,
        method: str | None = None,
        text: str | None = None,
        top: int = 30,
        offset: int = 0,
        region: Sequence[int] | None = None,
        like: Marks = (),
        unlike: Marks = (),
        any_rotation: bool = False,
        exclude_self: bool = False,
        min_strength: Strength | None = None,
        quick: bool = False,
        folders: Sequence[PathLike] | PathLike | None = (),
        name: str | None = None,
        min_bytes: int | None = None,
        max_bytes: int | None = None,
        min_pixels: int | None = None,
        after: Day = None,
        before: Day = None,
        coefficient: str = "cosine",
        main_angle: float = 20,
        similar_from: float = 0.8,
        unlike_below: float = 0.6,
        triangle_distance: float = 11,
        min_triangles: int = 11,
        color_stage: bool = True,
    ) -> Explanation:
        """What decided that `result` matches a query, and what the papers' descriptors see in each.

        `image` and the options are those that were given to `search`. With no `result`, only the
        query is described.
        """
        template = self._template(locals())
        query, uploads = template.query(template.interpreted(image))
        result_id = None if result is None else identify(result, uploads)
        request = ExplainRequest.checked(dict(query) | {"result": result_id})
        return self.runner.ask(self.store, read_tasks.EXPLAIN, request, uploads)

    def _search(self, image: "QueryInput | None", template: QueryTemplate) -> Answer:
        answer = self.runner.ask(self.store, read_tasks.SEARCH, *template.query(image))
        if image is None or isinstance(image, Words):
            return answer
        return answer.replace(query=label_of(image, answer.query))

    def _answers(
        self,
        queries: Iterator[QueryInput],
        template: QueryTemplate,
        on_error: Callable[[QueryInput, EdgelError], None] | None,
    ) -> Iterator[Answer]:
        threads = settings().process_count
        pool = ThreadPoolExecutor(threads)
        submitted = ((query, pool.submit(self._search, query, template)) for query in queries)
        try:
            pending: deque[tuple[QueryInput, Future[Answer]]]
            pending = deque(islice(submitted, _QUERIES_AHEAD * threads))
            while pending:
                query, answer = pending.popleft()
                pending.extend(islice(submitted, 1))
                error = answer.exception()
                if on_error and isinstance(error, BadInput | NotFound):
                    on_error(query, error)
                else:
                    yield answer.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _template(self, arguments: Mapping[str, Any]) -> QueryTemplate:
        return QueryTemplate({**arguments, "folders": self._known_folders(arguments["folders"])})
