"""The part of the Python API that searches."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Unpack

from edgel.errors import BadInput, EdgelError, NotFound
from edgel.operations.gathering import Gathering
from edgel.operations.query_input import (
    QueryInput,
    QueryTemplate,
    SearchArguments,
    Words,
    with_folders_expanded,
)
from edgel.paths import PathLike
from edgel.picture_input import PictureInput, identify, label_of
from edgel.runners import read_tasks
from edgel.schema.answer import Answer, File
from edgel.schema.explanation import ExplainRequest, Explanation
from edgel.settings import settings

# Queries in hand for each thread. More keep the threads busy behind a slow one, and cost memory.
_QUERIES_AHEAD = 8


class Searching(Gathering):
    def search(
        self,
        image: "QueryInput | None" = None,
        *,
        copy_to: PathLike | None = None,
        link_to: PathLike | None = None,
        **options: Unpack[SearchArguments],
    ) -> Answer:
        """The pictures most like `image`, or that best fit some words.

        `image` is a path, a file's bytes, a Pillow image, an array, a result or an id. A string
        that is no file or id, and does not look like a file's name, is words. `text` is words
        alone, or words that steer `image`. `method` is by default `look`, or `words` for words.
        `like` takes pictures, and `unlike` words too. `edgel.schema.query.Options` has the rest.
        With `copy_to` or `link_to`, the results are also gathered in that folder.
        """
        template, gather = self._template(options), self._gatherer_if_asked(copy_to, link_to)
        answer = self._search(template.interpreted(image), template)
        gather(answer.results)
        return answer

    def search_many(
        self,
        images: Iterable[QueryInput],
        on_error: Callable[[QueryInput, EdgelError], None] | None = None,
        *,
        copy_to: PathLike | None = None,
        link_to: PathLike | None = None,
        **options: Unpack[SearchArguments],
    ) -> Iterator[Answer]:
        """An answer for each query, in order, found on all cores. The options are `search`'s.

        A folder stands for each picture under it. With `on_error`, a bad query is passed over.
        """
        template = self._template(options)
        queries = with_folders_expanded(
            map(template.interpreted, [images] if isinstance(images, str | os.PathLike) else images)
        )
        return self._answers(queries, template, on_error, self._gatherer_if_asked(copy_to, link_to))

    def explain(
        self,
        image: "QueryInput | None",
        result: "PictureInput | None" = None,
        **options: Unpack[SearchArguments],
    ) -> Explanation:
        """What decided that `result` matches a query, and what the papers' descriptors see in each.

        `image` and the options are those that were given to `search`. With no `result`, only the
        query is described. Neither picture has to be in the library.
        """
        template = self._template(options)
        query, uploads = template.query(template.interpreted(image))
        if not (options.get("method") or query.text or self.store.snapshot().live_set):
            query = query.replace(method="classic")  # So that no model is fetched unasked.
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
        gather: Callable[[Iterable[File]], None],
    ) -> Iterator[Answer]:
        first = [*islice(queries, 2)]
        # Counting the cores imports loky, which is slow to load. One query needs no count.
        threads = settings().process_count if len(first) > 1 else 1
        pool = ThreadPoolExecutor(threads)
        submitted = ((q, pool.submit(self._search, q, template)) for q in chain(first, queries))
        try:
            pending = deque(islice(submitted, _QUERIES_AHEAD * threads))
            while pending:
                query, answer = pending.popleft()
                pending.extend(islice(submitted, 1))
                error = answer.exception()
                if on_error and isinstance(error, BadInput | NotFound):
                    on_error(query, error)
                else:
                    gather(answer.result().results)
                    yield answer.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _template(self, options: SearchArguments) -> QueryTemplate:
        return QueryTemplate(self._with_known_folders(options, SearchArguments))
