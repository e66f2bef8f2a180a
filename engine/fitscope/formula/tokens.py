"""Splits a formula into tokens, evening out the ways in which one sign is typed or pasted."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fitscope.errors import InputError

MAX_LENGTH = 10_000


class FormulaError(InputError):
    """A fault in a formula. `problem` is the sentence, and `start` to `end` its place in the text."""

    def __init__(self, problem: str, text: str = "", start: int = 0, end: int = 0) -> None:
        self.problem, self.start, self.end = problem, start, max(end, start + 1)
        left = max(0, start - 40)
        excerpt = re.sub(r"\s", " ", text[left : start + 40])
        pointer = " " * (start - left) + "^" * min(self.end - start, 40)
        super().__init__(f"{problem}\n    {excerpt}\n    {pointer}" if text.strip() else problem)


class Token(NamedTuple):
    kind: str
    """number, name, quoted, end, or the sign itself."""
    text: str
    start: int
    end: int


_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SAME_SIGN = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣", "-")
    | dict.fromkeys("×·⋅∙∗•", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | dict.fromkeys("“”`", '"')
    | dict.fromkeys("\u200b\u2061\u2062\ufeff", " ")
    | {"ˆ": "^", ";": ","}
    | {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width forms
)
_SIGNS = {"**": "^", ".^": "^", ".*": "*", "./": "/", "≤": "<=", "≥": ">=", "≠": "!=", "<>": "!="}
_SIGNS |= {"&&": "and", "&": "and", "||": "or"}
_PATTERN = re.compile(
    rf"""(?P<space>\s+)
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<euler>(?:np|numpy|[Mm]ath)\.[eE]\b)
    | (?:(?:np|numpy|[Mm]ath|scipy|sp|special)\.)*(?P<name>π|[^\W\d{_RAISED}π½¼¾][^\W{_RAISED}π]*)
    | "(?P<quoted>[^"]+)"
    | (?P<raised>[⁻⁺]?[{_RAISED}]+)
    | (?P<sign>\*\*|\.[*/^]|[<>=!]=|<>|&&|(?<=\s)\|\|(?=\s)|[-+*/^()\[\]{{}},<>=~?:|&≤≥≠√])
    """,
    re.VERBOSE,
)


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    return [*_tokens(text), Token("end", "", len(text), len(text))]


def _tokens(text: str) -> Iterator[Token]:
    even, at = text.translate(_SAME_SIGN), 0
    while at < len(even):
        found = _PATTERN.match(even, at)
        if found is None:
            raise FormulaError(_stray_character(even[at]), text, at)
        kind, end = found.lastgroup or "", found.end()
        word = found[kind]
        if kind == "sign" or (kind == "name" and word in ("and", "or", "else")):
            yield Token(_SIGNS.get(word, word), word, at, end)
        elif kind == "raised":
            yield Token("^", word, at, end)
            yield Token("number", unicodedata.normalize("NFKC", word).translate(_SAME_SIGN), at, end)
        elif kind == "quoted":
            yield Token(kind, text[at + 1 : end - 1], at, end)
        elif kind != "space":
            yield Token(kind, word, at, end)
        at = end


def _stray_character(character: str) -> str:
    advice = {
        '"': "This quote is never closed.",
        "%": "A formula cannot use %. For a remainder write mod(a, b); for per cent, divide by 100.",
        "!": "A formula cannot use !. For the factorial of n write gamma(n + 1).",
        ".": "This point is not part of a number. To multiply, write *.",
        "\\": "A formula is plain text, not LaTeX: write a/b and exp(x), without backslashes.",
    }
    return advice.get(character, f"A formula cannot contain {character!r}.")


def renamed(text: str, names: Mapping[str, str]) -> str:
    """The formula as it was typed, which need not be complete, with some of its names changed."""
    for found in reversed(list(_PATTERN.finditer(text.translate(_SAME_SIGN)))):
        kind = "quoted" if found["quoted"] else "name"
        if found[kind] in names:
            text = text[: found.start(kind)] + names[found[kind]] + text[found.end(kind) :]
    return text
