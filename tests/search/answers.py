from pathlib import Path

from edgel.search import methods

METHODS = [name for name, method in methods.METHODS.items() if "text" not in method.suits]


def paths(answer):
    return [Path(result.path) for result in answer.results]


def scores(answer):
    return [result.score for result in answer.results]
