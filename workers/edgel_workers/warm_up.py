"""Loading what a worker's process needs before its first task comes."""

from contextlib import suppress

from edgel import system
from edgel.errors import EdgelError
from edgel.jobs.steps import preload
from edgel.models import cache, dinov2, siglip
from edgel.store.store import Store


def warm_up_for_jobs(store: Store) -> None:
    system.run_in_background()
    preload("index")
    with suppress(EdgelError):
        store.snapshot()


def warm_up_for_queries(store: Store) -> None:
    """Run a typical query, so that the first real one waits for no model or table."""
    from PIL import Image

    from edgel.picture_input import identify
    from edgel.schema.query import Query
    from edgel.search.run import search

    with suppress(EdgelError):
        snapshot, uploads = store.snapshot(), dict[str, bytes]()
        query = Query(picture=identify(Image.linear_gradient("L"), uploads))
        # A download would outlast the time that Celery gives a process to start.
        ready = cache.is_prepared(dinov2.MODEL) and (
            cache.is_prepared(siglip.MODEL) or not snapshot.vector_tables
        )
        search(snapshot, query if ready else query.replace(method="classic"), uploads)
