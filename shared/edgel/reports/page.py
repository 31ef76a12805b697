"""Filling a template. Every value is escaped, and every name made printable."""

import os
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from edgel.text import counted, printable

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode()


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("edgel.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    environment.filters.update(name=os.path.basename, folder=os.path.dirname, counted=counted)
    environment.globals["separator"] = os.sep
    return environment


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
