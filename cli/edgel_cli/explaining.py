"""The `explain` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from edgel.errors import BadInput
from edgel.text import printable
from edgel_cli import options as shared
from edgel_cli.output import show_table, write_report
from edgel_cli.searching import Region, Text

if TYPE_CHECKING:
    from edgel.schema.explanation import DescriptorView


def explain(
    location: shared.Location,
    query: Annotated[str, Argument(help="A picture file, a library picture's id, or words.")],
    result: Annotated[str | None, Argument(help="A second picture, to compare it with.")] = None,
    method: Annotated[
        str | None, shared.method_option("The method whose match to explain.")
    ] = None,
    text: Text = None,
    region: Region = None,
    figure: Annotated[Path | None, Option(metavar="FILE", help="Save a PNG figure.")] = None,
    as_json: shared.Json = False,
    **constants: shared.PaperConstants,
) -> None:
    """Show a picture's edge map, Hough segments, 18 bins and 32 × 4 counts, and why it matches."""
    from edgel.reports.explanation import explanation_png

    if figure:
        _check_figure_path(figure)
    library = location.open()
    found = library.explain(query, result, method=method, text=text, region=region, **constants)
    if as_json:
        print(found.to_json())
    elif result:
        score = f"{found.score:.3f}: {found.strength}"
        print(printable(found.summary), f"By {found.method} it scores {score}.")
    elif found.query:
        _show(found.query)
    if figure:
        write_report(figure, explanation_png(found))


def _check_figure_path(path: Path) -> None:
    """Only an earlier figure may be overwritten: a slip must not cost a picture."""
    from edgel.reports.explanation import is_figure

    if path.suffix.lower() != ".png" or not path.absolute().parent.is_dir():
        raise BadInput(
            f"Cannot write {path}: give a name like figure.png, in a folder that exists."
        )
    if path.exists() and not is_figure(path):
        raise BadInput(f"{path} exists, and is not one of Edgel's figures. Choose another name.")


def _show(view: "DescriptorView") -> None:
    from edgel.descriptors.papers.aeh import KINDS
    from edgel.descriptors.papers.orientation import DEGREES_PER_BIN

    slopes = [(n * DEGREES_PER_BIN, f"{share:.4f}") for n, share in enumerate(view.orientations)]
    show_table(["From degrees", "Share"], slopes, "Length by slope", piped_label="slope")
    counts = [(number, *counts) for number, counts in enumerate(view.counts, 1)]
    show_table(["Triangle", *KINDS], counts, "Edges by triangle", piped_label="triangle")
