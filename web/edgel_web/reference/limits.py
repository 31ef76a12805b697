"""This server's limits, read from the values that enforce them."""

from edgel.settings import settings
from edgel_web.api.archive import MOST_ZIPPED
from edgel_web.api.forms import DEEPEST_OFFSET, LARGEST_PAGE, MOST_MARKED, MOST_QUERIES
from edgel_web.api.jobs import MOST_UNFINISHED_JOBS
from edgel_web.api.search import BATCH_TOPS
from edgel_web.fields import LONGEST_TEXT_BODY_BYTES, LONGEST_TEXT_BYTES, MOST_FIELDS
from edgel_web.settings import WebSettings
from edgel_web.spool import HELD_QUERIES


def limits_of(web: WebSettings) -> list[tuple[str, float, str]]:
    """What is limited, its limit, and the setting if there is one."""
    return [
        ("Megabytes in a request", web.max_upload_megabytes, "EDGEL_MAX_UPLOAD_MEGABYTES"),
        ("Megapixels in a picture", settings().max_megapixels, "EDGEL_MAX_MEGAPIXELS"),
        ("Results of a search (top)", web.max_top, "EDGEL_MAX_TOP"),
        ("Results of a batch, in all", BATCH_TOPS * web.max_top, "EDGEL_MAX_TOP"),
        ("Searches and uploads that run", web.max_running_queries, "EDGEL_MAX_RUNNING_QUERIES"),
        ("Searches and uploads that wait", web.max_queued_queries, "EDGEL_MAX_QUEUED_QUERIES"),
        ("Queries in a batch, as files and as ids", MOST_QUERIES, ""),
        ("Pictures in like, and in unlike", MOST_MARKED, ""),
        ("Results that a search passes over (offset)", DEEPEST_OFFSET, ""),
        ("Items on a page (limit)", LARGEST_PAGE, ""),
        ("Files in a zip, besides companions", MOST_ZIPPED, ""),
        ("Fields and files in a form", MOST_FIELDS, ""),
        ("Bytes in a form's text field", LONGEST_TEXT_BYTES, ""),
        ("Bytes in a body, besides its files", LONGEST_TEXT_BODY_BYTES, ""),
        ("Query pictures that are held", HELD_QUERIES, ""),
        ("Unfinished jobs, besides indexing", MOST_UNFINISHED_JOBS, ""),
    ]
