"""A Step as plain data. Its problem is not saved: the setup builds that again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.formula import Node, apply, number, ordered, symbol
from fitscope.formula.operations import OPERATIONS
from fitscope.optimizers.method import Point
from fitscope.problem import Problem
from fitscope.project.setup import Setup
from fitscope.step import Step

MAX_TERMS = 100_000


@dataclass(frozen=True)
class Operator:
    op: str
    operands: tuple[int, ...]
    """Places of earlier terms."""


@dataclass(frozen=True)
class Recast:
    """The curve of a step that was taken in other parameters than the formula's: a centred polynomial."""

    names: tuple[str, ...]
    held: Mapping[str, float]
    lower: Array
    upper: Array
    terms: tuple[Operator | str | float, ...]
    expression: int
    reported: Mapping[str, int]


@dataclass(frozen=True)
class SavedStep:
    iteration: int
    values: Array
    rss: float
    evaluations: int = 0
    candidates: Array | None = None
    recast: Recast | None = None


class Steps:
    """Converts the steps of one setup, either way."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._problems: dict[int, Problem] = {}
        self._recasts: dict[Problem, Recast | None] = {}

    def saved(self, step: Step) -> SavedStep:
        if step.problem not in self._recasts:
            self._recasts[step.problem] = _recast_of(step.problem, self._problem(None))
        recast = self._recasts[step.problem]
        return SavedStep(step.iteration, step.values, step.rss, step.evaluations, step.candidates, recast)

    def restored(self, saved: SavedStep) -> Step:
        problem = self._problem(saved.recast)
        shape = (len(problem.names),)
        if saved.values.shape != shape or not 0 <= saved.iteration < 2**63:
            raise InputError("A step does not match its formula.")
        can_draw = saved.candidates is not None and saved.candidates.shape[1:] == shape
        point = Point(saved.values, saved.rss, candidates=saved.candidates if can_draw else None)
        return Step(problem, saved.iteration, point, saved.evaluations)

    def _problem(self, recast: Recast | None) -> Problem:
        if id(recast) not in self._problems:
            made = self._setup.problem() if recast is None else _recast(self._problem(None), recast)
            self._problems[id(recast)] = made
            self._recasts[made] = recast  # which also keeps its id from being reused
        return self._problems[id(recast)]


def _recast_of(problem: Problem, own: Problem) -> Recast | None:
    curve = problem.curve
    if (curve.expression, curve.names, curve.held) == (own.curve.expression, own.curve.names, own.curve.held):
        return None
    place = {node: i for i, node in enumerate(ordered([curve.expression, *curve.reported.values()]))}
    terms = tuple(
        Operator(node.op, tuple(place[arg] for arg in node.args)) if node.args else node.name or node.value
        for node in place
    )
    held = {name: float(value) for name, value in curve.held.items()}
    reported = {name: place[node] for name, node in curve.reported.items()}
    return Recast(curve.names, held, problem.lower, problem.upper, terms, place[curve.expression], reported)


def _recast(own: Problem, recast: Recast) -> Problem:
    model, known = own.curve.model, [*recast.names, *recast.held]
    nodes = _nodes(recast.terms, {*known, *model.variables})
    if (
        not {recast.expression, *recast.reported.values()} <= nodes.keys()
        or recast.reported.keys() != set(model.parameters)
        or any(nodes[i].names - set(known) for i in recast.reported.values())
        or len({*known, *model.variables}) < len(known) + len(model.variables)
        or not recast.lower.shape == recast.upper.shape == (len(recast.names),)
    ):
        raise InputError("A step's curve does not match its formula.")
    curve = replace(
        own.curve,
        expression=nodes[recast.expression],
        names=recast.names,
        held={name: np.float64(value) for name, value in recast.held.items()},
        reported={name: nodes[recast.reported[name]] for name in model.parameters},
    )
    return replace(own, curve=curve, lower=recast.lower, upper=recast.upper)


def _nodes(terms: tuple[Operator | str | float, ...], names: set[str]) -> dict[int, Node]:
    nodes: dict[int, Node] = {}
    for place, term in enumerate(terms[:MAX_TERMS]):
        if isinstance(term, float):
            nodes[place] = number(term)
        elif isinstance(term, str) and term in names:
            nodes[place] = symbol(term)
        elif (
            isinstance(term, Operator)
            and term.op in OPERATIONS
            and len(term.operands) == OPERATIONS[term.op].arity
            and all(operand in nodes for operand in term.operands)
        ):
            nodes[place] = apply(term.op, *(nodes[operand] for operand in term.operands))
        else:
            raise InputError("A step's curve has a term that means nothing.")
    return nodes
