"""The library as options of a command, and what they print."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from fitscope.errors import InputError
from fitscope.inference.rounding import with_error
from fitscope.library.catalogue import models
from fitscope.library.comparison import criterion_text
from fitscope.library.components import PEAK_TITLES, Component
from fitscope.library.own import read_own_models
from fitscope.library.suggestions import Suggestion
from fitscope.words import aligned


def add_library_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the model library", "--model also takes a name from it, such as voigt."
    )
    group.add_argument(
        "--list-models", nargs="?", const="", metavar="WORDS", help="list the models, or those that match"
    )
    group.add_argument(
        "--suggest", action="store_true", help="rank the library by AICc, and fit the best if no --model"
    )
    group.add_argument(
        "--components", action="store_true", help="show the formula's terms, and the measures of its peaks"
    )


def models_text(query: str = "") -> str:
    """A line a model. A search that leaves only a few also shows what their parameters mean."""
    found = models(query)
    if not found:
        raise InputError(f"No model matches {query!r}.")
    rows = []
    for model in found:
        rows.append([model.name, model.formula + "  (any degree: poly2, poly3, ...)" * model.any_degree])
        if len(found) <= 8:
            rows += [["", f"  {name}: {meaning}"] for name, meaning in model.meanings.items() if meaning]
    return "\n".join([*aligned(rows), *read_own_models()[1]])


def models_data(query: str = "") -> list[dict[str, Any]]:
    return [
        {"name": m.name, "family": m.family, "formula": m.formula, "parameters": dict(m.meanings)}
        for m in models(query)
    ]


def suggestions_text(suggestions: Sequence[Suggestion]) -> str:
    rows = [
        [s.model.name, criterion_text(s.delta_aicc), f"{s.weight:.0%}", s.result.verdict, s.model.formula]
        for s in suggestions
    ]
    table = aligned([["Suggested model", "ΔAICc", "Weight", "Verdict", "Formula"], *rows])
    return "\n".join([*table, *(f"{s.model.name}: {s.remark}" for s in suggestions[:1] if s.remark)])


def suggestions_data(suggestions: Sequence[Suggestion]) -> list[dict[str, Any]]:
    return [
        {
            "name": s.model.name,
            "formula": s.model.formula,
            "params": s.result.params,
            "verdict": s.result.verdict,
            "aicc": s.result.statistics.aicc,
            "bic": s.result.statistics.bic,
            "delta_aicc": s.delta_aicc,
            "weight": s.weight,
            "also": list(s.also),
            "fuller": list(s.fuller),
            "undetermined": list(s.undetermined),
        }
        for s in suggestions
    ]


def components_text(components: Sequence[Component]) -> str:
    rows = [
        [c.name, *([with_error(*measure) for measure in c.peak] if c.peak else [""] * 4), c.formula]
        for c in components
    ]
    return "\n".join(aligned([["Component", *PEAK_TITLES, "Formula"], *rows]))


def components_data(components: Sequence[Component]) -> list[dict[str, Any]]:
    return [
        {
            "name": c.name,
            "formula": c.formula,
            "peak": c.peak and {name: measure._asdict() for name, measure in c.peak._asdict().items()},
        }
        for c in components
    ]
