"""The `search` command."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Exit, Option

from edgel.text import say
from edgel_cli import options as shared
from edgel_cli.answers import AnswerWriter
from edgel_cli.commands import PAPER_CONSTANTS
from edgel_cli.gathering import gather


def _top(text: str) -> int | str:
    try:
        return text if text == "all" else int(text)
    except ValueError:
        raise BadParameter("Give a whole number, or all.") from None


def _region(text: str) -> tuple[int, ...]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        hint = "Give four whole numbers, like 40,10,200,150."
        raise BadParameter(hint, param_hint="--region") from None
    return x, y, width, height


Text = Annotated[
    str | None, Option(metavar="WORDS", help="Words to search by, or to steer a picture with.")
]
Region = Annotated[
    Any,
    Option(metavar="X,Y,W,H", parser=_region, help="Search by this part, in the query's pixels."),
]
AnyRotation = Annotated[
    bool, Option("--any-rotation", help="Also try the query turned and mirrored.")
]


@dataclass(frozen=True)
class SearchOptions:
    method: Annotated[str | None, shared.method_option("One of those below.")] = None
    text: Text = None
    literal: Annotated[bool, Option("--literal", help="The words only describe what is seen.")] = (
        False
    )
    literal_parts: Annotated[
        list[str] | None, Option(metavar="WORDS", help="These of the words name no date or place.")
    ] = None
    top: Annotated[
        str, Option("--top", "-n", metavar="N", parser=_top, help="How many results, or all.")
    ] = "30"
    offset: Annotated[int, Option(metavar="N", help="How many results to pass over first.")] = 0
    region: Region = None
    like: Annotated[list[str] | None, Option(metavar="IMAGE", help="More like this picture.")] = (
        None
    )
    unlike: Annotated[
        list[str] | None, Option(metavar="QUERY", help="Less like this picture, or these words.")
    ] = None
    any_rotation: AnyRotation = False
    exclude_self: Annotated[
        bool, Option("--exclude-self", help="Leave out the query's own picture.")
    ] = False
    min_strength: Annotated[
        Literal["copy", "strong", "fair", "weak"] | None,
        Option(metavar="LEVEL", help="Leave out results below fair, strong or copy."),
    ] = None
    quick: Annotated[bool, Option("--quick", help="Answer sooner, and a little less well.")] = False
    distinct: shared.Distinct = False


def search(
    location: shared.Location,
    queries: Annotated[
        list[str] | None,
        Argument(metavar="QUERY", help="Picture files, folders of them, library ids, or words."),
    ] = None,
    *,
    asked: SearchOptions,
    copy_to: shared.CopyTo = None,
    link_to: shared.LinkTo = None,
    output: shared.Output,
    **keywords: Annotated[shared.Filters, PAPER_CONSTANTS],
) -> None:
    """Find what some words describe, or the pictures most like each QUERY."""
    if not queries and asked.text is None:
        raise BadParameter("Give a picture, or some words.", param_hint="QUERY")
    library = location.open()
    options = vars(asked) | keywords | {"literal_parts": asked.literal_parts or ()}
    writer = AnswerWriter(library, queries or [], options, output)
    try:
        gather(library, writer.results(), copy_to, link_to)
    finally:
        say(*writer.remedies())  # Last, where they are still on the screen.
    if writer.failures:
        raise Exit(1)
