"""Reads what a command line says of parameters, such as `a=1,b=2`."""

import math
import re
from collections.abc import Iterable

from fitscope.errors import InputError
from fitscope.formula import evaluate, parse
from fitscope.project.setup import Parameter

_NEXT_ASSIGNMENT = re.compile(r"[,;]\s*(?=\w+\s*=(?!=)|$)")
"""A comma that is followed by `name=`. Others belong to a value, as in `c=max(a, b)`."""


def parse_values(option: str, *texts: str) -> dict[str, float]:
    """The numbers in texts such as `a=1,b=pi/2`. `option` names their source in messages."""
    pairs = _assignments(option, texts, "a=1,b=2")
    return {name: _number(option, name, text) for name, text in pairs.items()}


def parse_parameters(
    start: Iterable[str] = (), fix: Iterable[str] = (), bounds: Iterable[str] = (), tie: Iterable[str] = ()
) -> dict[str, Parameter]:
    """A `Setup`'s parameters, from the texts of the four options."""
    starts, fixed = parse_values("--start", *start), parse_values("--fix", *fix)
    ranges = {name: _range(name, text) for name, text in _assignments("--bounds", bounds, "k=0:10").items()}
    ties = _assignments("--tie", tie, "b=2*a")
    for name in ties:
        if name in fixed or name in ranges:
            raise InputError(f"{name} is tied, so it can be neither fixed nor bounded.")
    return {
        name: Parameter(
            fixed.get(name, starts.get(name)),
            name in fixed,
            *ranges.get(name, (-math.inf, math.inf)),
            tie=ties.get(name, ""),
        )
        for name in {**starts, **fixed, **ranges, **ties}
    }


def _assignments(option: str, texts: Iterable[str], example: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in (item for text in texts for item in _NEXT_ASSIGNMENT.split(text) if item.strip()):
        name, _, value = (part.strip() for part in item.partition("="))
        if not name or not value:
            raise InputError(f"{option} takes names and values, such as {example}, not {item!r}.")
        if name in found:
            raise InputError(f"{option} gives {name} twice.")
        found[name] = value
    return found


def _number(option: str, name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        refusal = InputError(f"{option} gives {name} as {text!r}, which is not a number.")
    try:
        constant = parse(text, ())
    except InputError:
        raise refusal from None
    if constant.parameters:
        raise refusal
    return float(evaluate([constant.expression], {})[0])


def _range(name: str, text: str) -> tuple[float, float]:
    low, colon, high = (part.strip() for part in text.partition(":"))
    if not colon:
        raise InputError(f"--bounds takes low:high, such as {name}=0:10 or {name}=0:, not {text!r}.")
    return _number("--bounds", name, low or "-inf"), _number("--bounds", name, high or "inf")
