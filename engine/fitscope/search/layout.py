"""What the search works out once about a formula and its data."""

from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from fitscope.arrays import Mask
from fitscope.formula import is_linear, ordered
from fitscope.optimizers.batch import solvable
from fitscope.problem import Problem
from fitscope.search.structure import components, varies
from fitscope.search.waves import Waves, phases

_KINKS = {"<", "<=", ">", ">=", "min", "max", "abs", "sign", "floor", "ceil"}


class Layout:
    def __init__(self, sample: Problem, waves: Waves) -> None:
        self.sample, self.waves = sample, waves
        expression, variables = sample.curve.expression, sample.curve.model.variables
        nodes = [node for node in ordered([expression]) if varies(node, variables)]
        self.linear = solvable(sample)
        self.linear_names = frozenset(compress(sample.names, self.linear))
        nonlinear = frozenset(sample.names) - self.linear_names
        self.components = components(expression, variables, sample.names, nonlinear)
        self.forms = len({part.form for part in self.components})
        self.ladders = {name: np.unique(column) for name, column in sample.variables.items()}
        """Each variable's distinct values. Places and widths count rungs, which suits any spacing."""
        self.height = float(np.ptp(sample.y)) or float(np.abs(sample.y[0])) or 1.0
        self.straight = {
            node for node in nodes if node.op in ("symbol", "add", "sub") and is_linear(node, variables)
        }
        """The variables, shifted or scaled."""
        self.kinks = nonlinear & {name for node in nodes if node.op in _KINKS for name in node.names}
        """The parameters that move a bend or a jump."""
        self.phases = phases(sample)
        """For each parameter that only shifts waves: how far it must move to shift them by a period."""

    @cached_property
    def amplitudes(self) -> Mask:
        """The linear parameters that alone scale a component."""
        own = (self.linear_names.intersection(part.own) for part in self.components)
        return self.mask(tuple(name for names in own if len(names) == 1 for name in names))

    def one_sided(self, sign: float) -> Layout:
        """With the unbounded amplitudes kept to one sign."""
        lower, upper = self.sample.lower, self.sample.upper
        held = self.amplitudes & np.isinf(lower) & np.isinf(upper)
        lower, upper = np.where(held & (sign > 0), 0.0, lower), np.where(held & (sign < 0), 0.0, upper)
        return Layout(replace(self.sample, lower=lower, upper=upper), self.waves)

    def mask(self, names: frozenset[str] | tuple[str, ...]) -> Mask:
        return np.array([name in names for name in self.sample.names], dtype=bool)
