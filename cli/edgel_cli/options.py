"""The options that several commands share."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from edgel.errors import BadInput
from edgel_cli.commands import FILTERS, PAPER_CONSTANTS
from edgel_cli.output import STDOUT, check_report_paths, write_report

if TYPE_CHECKING:
    from edgel import Library
    from edgel.schema.record import Record

OUTPUT: dict[str, Any] = {"rich_help_panel": "Output"}

# For `**keywords`: `commands.py` makes an option of each field of the record.
Filters = Annotated[Any, FILTERS]
PaperConstants = Annotated[Any, PAPER_CONSTANTS]

Json = Annotated[bool, Option("--json", help="Write JSON Lines.", **OUTPUT)]
NoModel = Annotated[bool, Option("--no-model", help="Index without either model.")]
SecondPass = Annotated[
    bool | None,
    Option("--words/--no-words", help="Make the pictures searchable by words. Remembered."),
]
Csv = Annotated[
    Path | None, Option(metavar="FILE", help="Write a table for a spreadsheet.", **OUTPUT)
]
Distinct = Annotated[bool, Option("--distinct", help="Give identical files once.")]
CopyTo = Annotated[
    str | None,
    Option(metavar="FOLDER", help="Copy the files there, with their sidecars.", **OUTPUT),
]
LinkTo = Annotated[
    str | None, Option(metavar="FOLDER", help="The same, with links for copies.", **OUTPUT)
]


@dataclass(frozen=True)
class Location:
    """Where the library is, and its workers."""

    store_path: Annotated[
        Path | None,
        Option("--store", envvar="EDGEL_STORE", metavar="DIR", help="The library's store."),
    ] = None
    redis: Annotated[
        str | None, Option(envvar="EDGEL_REDIS_URL", metavar="URL", help="The workers' Redis.")
    ] = None

    def open(self) -> "Library":
        from edgel import Library
        from edgel.settings import settings

        gc.freeze()  # Later collections pass over the modules' objects.
        gc.enable()
        settings()  # A bad setting is named before any work begins.
        if not self.redis:
            return Library(self.store_path)
        from edgel_workers.runner import CeleryRunner

        return Library(self.store_path, runner=CeleryRunner(self.redis))


@dataclass(frozen=True)
class StoreLocation(Location):
    """For a command that needs no workers.

    It accepts `--redis` and ignores it, so a script may give every command the same options.
    """

    redis: Annotated[str | None, Option(hidden=True)] = None

    def open(self) -> "Library":
        return Location(self.store_path).open()


@dataclass(frozen=True)
class Passes:
    no_model: NoModel = False
    words: SecondPass = None
    ocr: Annotated[
        bool | None, Option("--ocr/--no-ocr", help="Read the text in the pictures. Remembered.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return {"model": not self.no_model, "words": self.words, "ocr": self.ocr}


@dataclass(frozen=True)
class Output:
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page that shows the results.", **OUTPUT)
    ] = None
    csv: Csv = None
    as_json: Json = False

    def __post_init__(self) -> None:
        check_report_paths(self.html, self.csv, as_json=self.as_json)

    def show(self, record: "Record", as_text: Callable[[], None]) -> None:
        if self.as_json:
            print(record.to_json())
        elif STDOUT not in (self.html, self.csv):
            as_text()

    def write_reports(self, html: Callable[[], bytes], csv: Callable[[], bytes]) -> None:
        for path, report in ((self.html, html), (self.csv, csv)):
            if path:
                write_report(path, report())


def method_option(help: str) -> Any:
    return Option(
        "--method",
        "-m",
        metavar="METHOD",
        help=help,
        parser=_method_name,
        autocompletion=_methods_like,
    )


def _method_name(name: str) -> str:
    from edgel.search.methods import method_named

    try:
        return method_named(name).name
    except BadInput as error:
        raise BadParameter(str(error)) from None


def _methods_like(incomplete: str) -> list[str]:
    from edgel.search.methods import METHODS

    return [name for name in METHODS if name.startswith(incomplete)]
