"""How far a parameter must move to change the curve visibly. It sets the range of its slider."""

import numpy as np

from fitscope.arrays import thinned
from fitscope.step import Step

_SAMPLE = 2_000
_SPREADS = 3.0
"""From its middle to one end, a slider moves the curve by about this many spreads of the data."""


@np.errstate(all="ignore")
def reaches(step: Step) -> dict[str, float]:
    problem = step.problem.subset(thinned(step.problem.n_points, _SAMPLE))
    spread = np.linalg.norm(
        (problem.y - problem.y.mean()) / (1.0 if problem.sigma is None else problem.sigma)
    )
    local, size = problem.linearize(step.values), np.abs(step.values)
    reach = _SPREADS * spread / local.norms if np.isfinite(local.rss) else size
    # A nonlinear parameter with almost no effect here would otherwise get an endless slider.
    reach = np.where(~problem.linear & (reach > 100 * size) & (size > 0), 10 * size, reach)
    reach = np.where(np.isfinite(reach) & (reach > 0), reach, np.where(size > 0, size, 1.0))
    return dict(zip(problem.names, reach.tolist(), strict=True))
