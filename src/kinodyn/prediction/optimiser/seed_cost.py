"""The quadratic part of Eq. 1's cost: the distance from a seed motion, and smoothness."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from kinodyn.body import hinges
from kinodyn.body.body import GRAVITY
from kinodyn.prediction.optimiser.plan import Plan, Style

_SHIFT, _SHIFT_ACCELERATION = 0.05, 1e-5  # weights that keep load shifts small and smooth
_AT_REST = 10.0  # weight on the first and last posture of a motion from rest to rest


class Tracking(NamedTuple):
    """The cost `(x - least) @ metric @ (x - least) / 2` of the unknowns x."""

    metric: sparse.csr_array
    least: np.ndarray

    @classmethod
    def of_seed(cls, plan: Plan, style: Style) -> Self:
        """Follow the style's seed."""
        time, roots, (values, _, accelerations, jerks) = _quadrature(plan)
        coordinates, expansion = plan.channels[: hinges.SIZE], plan.expansion
        seed = np.linalg.lstsq(values, roots * style.seed(time) @ np.linalg.pinv(coordinates).T)[0]
        ends = np.zeros((2, len(seed)))
        ends[[0, 1], [0, -1]] = np.sqrt(_AT_REST) * (plan.advance is None)
        near = _form(plan, np.vstack([values, ends]), style.posture, _SHIFT)
        near += _form(plan, accelerations, style.acceleration, _SHIFT_ACCELERATION)
        whole = near + _form(plan, jerks, style.jerk, 0.0)
        offset = plan.control_points(np.zeros(expansion.shape[1])).ravel()
        metric = sparse.csr_array(expansion.T @ whole @ expansion)
        return cls(metric, spsolve(metric, expansion.T @ (near @ seed.ravel() - whole @ offset)))

    @classmethod
    def near(cls, plan: Plan, unknowns: np.ndarray, posture: np.ndarray, acceleration: np.ndarray) -> Self:
        """Stay near a motion of this plan, with weights as in `Style`."""
        values, _, accelerations, _ = _quadrature(plan)[2]
        whole = _form(plan, values, posture, 1.0) + _form(plan, accelerations, acceleration, 0.0)
        return cls(sparse.csr_array(plan.expansion.T @ whole @ plan.expansion), unknowns)


def _quadrature(plan: Plan) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return Gauss points, the roots of their weights, and the weighted basis with three derivatives."""
    spans, (nodes, weights) = np.diff(plan.breaks), np.polynomial.legendre.leggauss(4)
    time = (plan.breaks[:-1, None] + np.outer(spans, nodes + 1.0) / 2.0).ravel()
    roots = np.sqrt(np.outer(spans, weights) / (2.0 * plan.duration)).reshape(-1, 1)
    beats = np.sqrt(plan.person.height / GRAVITY) ** np.arange(4)
    return time, roots, roots * beats[:, None, None] * plan.basis(time, 4).swapaxes(0, 1)


def _form(plan: Plan, rows: np.ndarray, weights: np.ndarray, shift: float) -> sparse.csr_array:
    """Return the Hessian, by the control points, of the weighted squares of `rows` on every channel."""
    moved = plan.channels[: hinges.SIZE] != 0.0
    per_channel = np.where(moved.any(axis=0), weights @ moved, shift)
    return sparse.kron(sparse.csr_array(rows.T @ rows), sparse.diags_array(per_channel), format="csr")
