"""From a function to a command. Beyond what Typer reads, its parameters may stand for many options.

- A dataclass is a group: each of its fields is an option.
- `**keywords` gets each field of the core's records that its annotation names, such as the filters.

The options are made when a command runs or shows its help, so that `edgel --help` stays quick.
"""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import cached_property
from inspect import Parameter, Signature, signature
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, get_args, get_origin

from typer import Option, Typer
from typer.main import get_command

from edgel_cli.help import RARER, CompactHelp

FILTERS = "edgel.schema.filters:Filters"
PAPER_CONSTANTS = "edgel.schema.query:PaperConstants"
_METAVARS = {"folders": "FOLDER", "after": "DATE", "before": "DATE", "has_text": "WORDS"}
_METAVARS_BY_TYPE = {int: "N", float: "X", bool: None}
_PANELS = {FILTERS: "Filters", PAPER_CONSTANTS: RARER}


def add_command(app: Typer, name: str, function: Callable[..., None]) -> None:
    class Command(CompactHelp):
        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords)
            del self.params  # The base class has just set it, which would hide the property.

        @cached_property
        def params(self) -> list[Any]:  # type: ignore[override]
            whole = _with_all_options(function)
            self.callback = whole.callback
            return whole.params

    app.command(name, cls=Command, help=function.__doc__)(lambda: None)


def _with_all_options(function: Callable[..., None]) -> Any:
    parameters = signature(function).parameters.values()

    def run(**values: Any) -> None:
        for each in parameters:
            if members := _members_of(each):
                values[each.name] = each.annotation(**{m.name: values.pop(m.name) for m in members})
        function(**values)

    # A function's `location` comes first, since it has no default. The help has it after the rest.
    listed = sorted(parameters, key=lambda p: (p.kind == p.VAR_KEYWORD, p.name == "location"))
    options = [o.replace(kind=o.KEYWORD_ONLY) for each in listed for o in _options_for(each)]
    vars(run)["__signature__"] = Signature(options)
    app = Typer(add_completion=False)
    app.command()(run)
    return get_command(app)


def _options_for(parameter: Parameter) -> Iterator[Parameter]:
    if parameter.kind == parameter.VAR_KEYWORD:
        for record in get_args(parameter.annotation)[1:]:
            yield from _options_of_record(record)
    else:
        yield from _members_of(parameter) or [parameter]


def _members_of(parameter: Parameter) -> list[Parameter]:
    is_group = is_dataclass(parameter.annotation)
    return [*signature(parameter.annotation).parameters.values()] if is_group else []


def _options_of_record(record: str) -> Iterator[Parameter]:
    docstrings = resolve_name(record).field_docstrings()
    for name, field in resolve_name(record).model_fields.items():
        kind = _option_type(field.annotation)
        # The choices go in the text, since they would widen the column of all the options.
        choices = f" [{'|'.join(get_args(kind))}]" if get_origin(kind) is Literal else ""
        option = Option(
            *(["--in"] if name == "folders" else []),
            help=docstrings[name].replace("`", "") + choices,
            metavar=_METAVARS.get(name, _METAVARS_BY_TYPE.get(kind, "NAME")),
            show_default=kind is not bool,
            rich_help_panel=_PANELS[record],
        )
        default = None if field.default == () else field.default
        annotation: Any = Annotated[kind | None, option]
        yield Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _option_type(annotation: Any) -> Any:
    """What the command line can parse of a field's type. The core checks the rest."""
    if get_origin(annotation) is tuple:
        return list[str]
    if get_origin(annotation) is Literal or annotation in (int, float, bool):
        return annotation
    return _option_type(get_args(annotation)[0]) if get_args(annotation) else str
