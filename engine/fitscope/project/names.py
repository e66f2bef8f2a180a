"""What methods and the entrants of a race are called."""

from collections.abc import Sequence

from fitscope.optimizers import OPTIMIZERS
from fitscope.project.setup import Setup


def method_label(method: str) -> str:
    return OPTIMIZERS[method].label if method in OPTIMIZERS else "Automatic"


def entrant_names(setups: Sequence[Setup]) -> list[str]:
    """Short names for the entrants of a race, from what differs between them."""
    methods = [setup.options.method for setup in setups]
    formulas = [setup.formula for setup in setups]
    names = []
    for setup, method, formula in zip(setups, methods, formulas, strict=True):
        parts = [method_label(method)]
        if len(set(formulas)) > 1:
            parts = [*parts, formula] if len(set(methods)) > 1 else [formula]
        elif methods.count(method) > 1:
            parts += [f"{value:g}" for value in setup.options.settings.values() if value is not None]
            parts += ["projected"] * setup.options.project
        names.append(", ".join(parts))
    return names
