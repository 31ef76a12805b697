from pathlib import Path
from typing import get_args

from edgel.schema.query import MethodName

METHODS = get_args(MethodName)


def paths(answer):
    return [Path(result.path) for result in answer.results]


def scores(answer):
    return [result.score for result in answer.results]
