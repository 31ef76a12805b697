"""The forms in which text is indexed and looked up."""

import re
from functools import cache
from typing import NamedTuple

from edgel.text import WORD, searchable

# Thai, Lao, kana and Han are written without spaces, so each character is a token.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
QUOTED = re.compile('["“„«]([^"“”„«»]+)["”“»]')
# The characters that a reader of text mistakes for each other.
_CONFUSABLE = str.maketrans("oilsbz", "011582", " ")


class Token(NamedTuple):
    word: str
    start: int
    stop: int


@cache  # Its wide ranges are slow to compile, and most commands never need it.
def _token_pattern() -> re.Pattern[str]:
    return re.compile(f"[{_UNSPACED}]|[^ {_UNSPACED}]+")


def words_of(text: str) -> list[str]:
    return _token_pattern().findall(searchable(text))


def located_words(text: str) -> list[Token]:
    """`words_of`, each with its place in the text."""
    return [
        Token(word, piece.start(), piece.end())
        for run in WORD.finditer(text)
        for piece in _token_pattern().finditer(text, run.start(), run.end())
        for word in words_of(piece[0])
    ]


def quoted_and_rest(text: str) -> tuple[list[list[str]], str]:
    """The words of each phrase in quotes, and the text outside them."""
    return list(filter(None, map(words_of, QUOTED.findall(text)))), QUOTED.sub(" ", text)


def key_of(text: str) -> str:
    return " ".join(words_of(text))


def as_written(key: str) -> str:
    """A key without the spaces that its script does not have."""
    return re.sub(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])", "", key)


def squeezed(text: str) -> str:
    """Without spaces and confusable characters, so that a reader's usual slips do not count."""
    return searchable(text).translate(_CONFUSABLE)
