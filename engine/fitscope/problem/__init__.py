"""What is to be minimised: a curve, its data, and constraints that every optimizer gets for free."""

from fitscope.problem.build import build_problem
from fitscope.problem.curve import Curve
from fitscope.problem.linearization import Linearization
from fitscope.problem.objective import Objective
from fitscope.problem.problem import Problem
from fitscope.problem.projection import Projected

__all__ = ["Curve", "Linearization", "Objective", "Problem", "Projected", "build_problem"]
