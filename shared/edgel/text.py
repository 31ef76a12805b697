"""Users' text: shown safely, and folded for searching."""

import re
import sys
import unicodedata

# Control characters, overrides of the writing direction, and bytes that were not UTF-8.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Those of Latin, Greek, Cyrillic, Hebrew and Arabic. Other scripts' marks make another word.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]")
# The letters that Unicode does not decompose, as people type them without their keys.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
# `\w` leaves out combining marks, such as the vowel signs from Devanagari to Thai.
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0eff\u3099\u309a])+")


def printable(text: str) -> str:
    """The text on one line, with what cannot be shown written as a backslash escape."""
    return _UNSHOWABLE.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(match[0])[1:-1]


def say(*messages: object) -> None:
    """Tell whoever runs the command or the server, on stderr, a line for each message."""
    if lines := [printable(str(message)) for message in messages]:
        print("\n".join(lines), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def searchable(text: str) -> str:
    """The words of a text between single spaces, without case, accents or punctuation."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_LETTERS)
    return " ".join(WORD.findall(text.lower()))
