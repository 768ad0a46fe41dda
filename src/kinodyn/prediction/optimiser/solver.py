"""Gauss-Newton SQP for predictive dynamics."""

from typing import NamedTuple

import numpy as np
from proxsuite import proxqp

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.envelope import Cholesky
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.optimiser.problem import Linearisation, Problem
from kinodyn.prediction.optimiser.seed_cost import Tracking

_STRIDE = 0.6  # the largest change of an unknown in one step
_BINDING = 1e-7  # the least multiplier of a row that binds

# A correction bends the limbs, slowly, and leaves the trunk's accelerations and so the forces alone.
_CORRECTION_POSTURE = hinges.per_coordinate(100.0, root_p=1000.0)
_CORRECTION_ACCELERATION = hinges.per_coordinate(10.0, root_p=1e3, elbow=0.1, wrist=0.01, ankle=0.1, ball=0.01)


_HOPELESS = 300.0  # merit; the hardest valid cases stay under 30


class Solution(NamedTuple):
    """The unknowns, and how the search for them went. Convergence does not imply feasibility."""

    unknowns: np.ndarray
    iterations: int
    converged: bool


def solve(plan: Plan, start: np.ndarray | None = None) -> Solution:
    """Solve Eq. 1, from the seed motion or from the unknowns `start`.

    The seed obeys no constraint. So it is first set on its contacts without dynamics, and the
    penalties then stiffen in stages.
    """
    style, iterations = plan.style(), 0
    tracking = Tracking.of_seed(plan, style)
    problem = Problem(plan, tracking, guides=style.guides, effort=style.effort)
    if start is None:
        start = tracking.least
        posing = Problem(plan, tracking, guides=style.guides)
        for stage, stiffness in ((posing, 0.02), (problem, 0.02), (problem, 0.15)):
            start, more, _ = _descend(stage, start, stiffness, limit=15, tolerance=0.2)
            iterations += more
            if stage.merit(start, stiffness) > _HOPELESS:
                return Solution(start, iterations, False)
    unknowns, more, converged = _descend(problem, start, 1.0, limit=40, tolerance=1e-3)
    return Solution(unknowns, iterations + more, converged)


def correct(plan: Plan, unknowns: np.ndarray, *, steps: int = 2) -> np.ndarray:
    """Put feet and hands on their contacts, limbs outside surfaces and joints within their ranges."""
    problem = Problem(plan, Tracking.near(plan, unknowns, _CORRECTION_POSTURE, _CORRECTION_ACCELERATION))
    return _descend(problem, unknowns, 1.0, limit=steps, tolerance=0.05).unknowns


def _descend(problem: Problem, unknowns: np.ndarray, stiffness: float, *, limit: int, tolerance: float) -> Solution:
    """Step until the merit falls by less than `tolerance` of itself."""
    merit, working = problem.merit(unknowns, stiffness), np.zeros(0, dtype=int)
    for iteration in range(1, limit + 1):
        step, working = newton_step(problem.linearise(unknowns, stiffness), working)
        previous = merit
        for length in _STRIDE / max(np.abs(step).max(), _STRIDE) * 0.5 ** np.arange(8):
            if (trial := problem.merit(unknowns + length * step, stiffness)) < merit:
                unknowns, merit = unknowns + length * step, trial
                break
        if previous - merit < tolerance * merit:
            return Solution(unknowns, iteration, True)
    return Solution(unknowns, limit, False)


def newton_step(model: Linearisation, working: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Minimise the model, and return the step with the inequality rows that bind it.

    Thousands of rows could bind and about a hundred do. So ProxQP gets the dual problem of a working
    set, which grows until the step breaks no row outside it.
    """
    factor = Cholesky(model.hessian)
    free = -factor.solve(model.gradient)
    rows, directions, multipliers = working[:0], np.zeros((len(free), 0)), np.zeros(0)
    added = np.union1d(working, _worst(model.below))
    for _ in range(12):
        if len(added):
            rows, directions = np.r_[rows, added], np.hstack([directions, factor.solve(model.rows(added).T)])
            multipliers = _dual(directions, model.below[rows] + free @ directions)
        step = factor.solve_transposed(free - directions @ multipliers)
        broken = model.after(step)
        broken[rows] = 0.0
        kept = multipliers > _BINDING
        rows, directions, multipliers = rows[kept], directions[:, kept], multipliers[kept]
        if not len(added := _worst(broken)):
            break
    return step, rows


def _worst(broken: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(broken > 1e-3)
    return rows[np.argsort(-broken[rows])[:100]]


def _dual(directions: np.ndarray, broken: np.ndarray) -> np.ndarray:
    """Minimise `m @ (D.T @ D + I) @ m / 2 - broken @ m` over multipliers m >= 0."""
    count = len(broken)
    hessian = directions.T @ directions + np.eye(count)
    scale = 1.0 / np.sqrt(np.diag(hessian))
    qp = proxqp.dense.QP(count, 0, 0, True)
    qp.settings.eps_abs, qp.settings.max_iter = 1e-7, 50
    bounds = np.zeros(count), np.full(count, 1e20)
    qp.init(hessian * np.outer(scale, scale), -scale * broken, None, None, None, None, None, *bounds, False)
    qp.solve()
    return scale * np.maximum(qp.results.x, 0.0)
