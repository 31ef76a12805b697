"""The `evaluate` command."""

import gc
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from edgel.text import counted, say
from edgel_cli import options as shared
from edgel_cli.output import show_table
from edgel_cli.progress import JobProgress, working
from edgel_cli.searching import AnyRotation

if TYPE_CHECKING:
    from edgel.schema.evaluation import Evaluation, Figures


def evaluate(
    location: shared.Location,
    folder: Annotated[Path, Argument(readable=False, help="Its subfolders are the classes.")],
    methods: Annotated[list[str] | None, shared.method_option("Only these methods.")] = None,
    top: Annotated[
        list[str] | None,
        Option(metavar="N,N", help="The cuts for precision and recall; by default 30."),
    ] = None,
    queries: Annotated[
        list[str] | None,
        Option(
            "--queries",
            "--query",
            metavar="N|PATH",
            help="How many to sample (300); or a picture or folder to search with. Repeatable.",
        ),
    ] = None,
    any_rotation: AnyRotation = False,
    no_model: shared.NoModel = False,
    words: shared.SecondPass = None,
    ocr: Annotated[
        bool | None, Option("--ocr/--no-ocr", help="Read the text too, which no figure needs.")
    ] = None,
    *,
    output: shared.Output,
    **constants: shared.PaperConstants,
) -> None:
    """Measure which method suits your own pictures, and find those in the wrong class."""
    from edgel.descriptors.registry import MODEL_FREE, SECOND_PASS
    from edgel.paths import absolute, is_within
    from edgel.reports.evaluation import evaluation_html
    from edgel.reports.tables import evaluation_csv
    from edgel.search.evaluate import evaluate, methods_named

    tops, queries = _tops(top or ["30"]), queries or ["300"]
    chosen = int(queries[0]) if len(queries) == 1 and queries[0].isdecimal() else queries
    options = {"queries": chosen, "any_rotation": any_rotation, **constants}
    needed = {descriptor for method in methods_named(methods) for descriptor in method.weights}
    library = location.open()
    with ExitStack() as stack:
        # A trial adds nothing to the library, but workers can only use their own store.
        if not location.redis and not is_within(absolute(folder), library.roots()):
            trial = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            stack.callback(gc.collect)  # Windows deletes no file that is mapped.
            library = shared.Location(Path(trial)).open()
            # A trial computes only what its methods need, unless more is asked for.
            ocr = bool(ocr)
            if not (words or ocr or needed.intersection(SECOND_PASS)):
                words = False
                no_model = no_model or needed.issubset(MODEL_FREE)
        if not is_within(absolute(folder), library.roots()):
            with JobProgress() as progress:
                library.index(folder, model=not no_model, words=words, ocr=ocr, progress=progress)
        with working("Searching") as searched:
            evaluation = evaluate(library, folder, methods, tops, searched, **options)
        del library
    output.show(evaluation, lambda: _show_evaluation(evaluation))
    say(*evaluation.notes)
    if (misfits := evaluation.misfits) is not None:
        say(*(f"{each.path} fits {each.better} better than {each.label}." for each in misfits))
        say(f"Found {counted(len(misfits), 'picture')} with a better fit in another class.")
    output.write_reports(lambda: evaluation_html(evaluation), lambda: evaluation_csv(evaluation))


def _tops(given: Sequence[str]) -> list[int]:
    parts = ",".join(given).split(",")
    if not all(part.strip().isdecimal() and int(part) for part in parts):
        raise BadParameter("Give whole numbers from 1, like 5,10,30.", param_hint="--top")
    return [*map(int, parts)]


def _show_evaluation(evaluation: "Evaluation") -> None:
    def row(name: str, method: str, figures: "Figures") -> list[str]:
        values = [value for cut in figures.cuts for value in (cut.precision, cut.recall)]
        return [name, method, *(f"{v:.3f}" for v in (*values, figures.mean_average_precision))]

    if not (methods := evaluation.methods):
        return
    tops = [cut.top for cut in methods[0].overall.cuts]
    names = ("Precision", "Recall") if len(tops) == 1 else ("P", "R")
    measures = ["Method", *(f"{name}@{top}" for top in tops for name in names), "mAP"]
    if by_query := [row(q, m.method, each) for m in methods for q, each in m.queries.items()]:
        show_table(["Query", *measures], by_query)
    labels = sorted({label for each in methods for label in each.classes})
    by_class = [row(c, m.method, m.classes[c]) for c in labels for m in methods if c in m.classes]
    show_table(["Class", *measures], by_class)
    show_table(["Class", *measures], [row("all", m.method, m.overall) for m in methods])
