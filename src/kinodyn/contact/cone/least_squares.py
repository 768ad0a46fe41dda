"""Least squares over wrenches that lie in their cones, by Clarabel's interior-point method.

It takes any quadratic cost and a balance that is all but exact, as the paper's methods need, and is
some hundred times slower than the dual Newton solver.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import clarabel
import numpy as np
from scipy.sparse import csc_matrix

from kinodyn.contact.cone.program import SolverFailure

_BALANCE_WEIGHT = 1e3  # of the balance against the cost, where the balance is to be exact
_KILONEWTON = 1e3  # the unit in which Clarabel sees an exact balance; its tolerances depend on it
_SOLVED = (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved)

_SETTINGS = clarabel.DefaultSettings()
_SETTINGS.verbose = False


class LeastSquaresFailure(SolverFailure):
    """Clarabel found no solution. `least_squares_in_cones(*failure.arguments)` replays the problem."""

    arguments: tuple[np.ndarray, np.ndarray, np.ndarray]


@contextmanager
def failing_at(time: float) -> Iterator[None]:
    """Name a frame's time, in s, in any `LeastSquaresFailure`."""
    try:
        yield
    except LeastSquaresFailure as failure:
        failure.args = (f"at {time:.3f} s, {failure}",)
        raise


def least_squares_in_cones(matrix: np.ndarray, target: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Minimise |matrix x - target| over the stacked wrenches x of k contacts.

    Args:
        matrix: Shape (r, 6 k).
        target: Shape (r,).
        bounds: Each contact's cone, as `Patch.bounds` gives it, shape (k, 4). Infinite friction leaves the
            whole wrench free, and an infinite size its moment.

    Returns:
        The wrenches in their contacts' frames, shape (k, 6).

    Raises:
        LeastSquaresFailure: Clarabel found no solution.
    """
    blocks = []
    cones = []
    for contact in np.flatnonzero(np.isfinite(bounds[:, 0])):
        rows = _cone_rows(bounds[contact])
        block = np.zeros((len(rows), len(bounds), 6))
        block[:, contact] = rows
        blocks.append(block.reshape(len(rows), -1))
        cones.append(clarabel.SecondOrderConeT(3))
        cones.append(clarabel.NonnegativeConeT(len(rows) - 3))
    if not cones:
        return np.linalg.lstsq(matrix, target)[0].reshape(-1, 6)

    constraints = np.vstack(blocks)
    hessian = csc_matrix(np.triu(matrix.T @ matrix))
    gradient = -matrix.T @ target
    offsets = np.zeros(len(constraints))
    solution = clarabel.DefaultSolver(hessian, gradient, csc_matrix(-constraints), offsets, cones, _SETTINGS).solve()
    if solution.status not in _SOLVED:
        failure = LeastSquaresFailure(
            f"sharing a wrench among {len(bounds)} contacts ended with the status {solution.status}; "
            "look for a jump in the capture"
        )
        failure.arguments = (matrix, target, bounds)
        raise failure
    return np.reshape(solution.x, (-1, 6))


def least_squares_in_balance(
    matrix: np.ndarray, target: np.ndarray, bounds: np.ndarray, net_wrench: np.ndarray, required: np.ndarray
) -> np.ndarray:
    """Minimise |matrix x - target| over wrenches, in N and N m, that lie in their cones and balance the motion.

    The balance is a heavy penalty, so a frame that no wrenches can balance gets those that come nearest.

    Args:
        matrix: Shape (r, 6 k).
        target: Shape (r,).
        bounds: As for `least_squares_in_cones`.
        net_wrench: From `net_wrench_matrix`, shape (6, 6 k).
        required: What the wrenches must add up to, shape (6,).

    Returns:
        The wrenches in their contacts' frames, shape (k, 6).
    """
    scale = _BALANCE_WEIGHT**-0.5  # centres the two weights on 1
    matrix = scale * np.vstack([matrix, _BALANCE_WEIGHT * net_wrench])
    target = scale * np.append(target, _BALANCE_WEIGHT * required)
    return _KILONEWTON * least_squares_in_cones(matrix, target / _KILONEWTON, bounds)


def nearest_in_balance(raw: np.ndarray, bounds: np.ndarray, net_wrench: np.ndarray, required: np.ndarray) -> np.ndarray:
    """Solve the cone program as published: Eq. 7 of Pham et al., unweighted, subject to an exact balance.

    Args:
        raw: The wrenches to stay near, in their contacts' frames, in N and N m, shape (k, 6).
        bounds: As for `least_squares_in_cones`.
        net_wrench: From `net_wrench_matrix`, shape (6, 6 k).
        required: What the wrenches must add up to, shape (6,).
    """
    return least_squares_in_balance(np.eye(raw.size), raw.ravel(), bounds, net_wrench, required)


def _cone_rows(bounds: np.ndarray) -> np.ndarray:
    """Return rows that map a wrench in its cone into the Lorentz cone, then to values that are not negative."""
    friction = bounds[0]
    largest_moments = bounds[1:]
    force_x, force_y, force_z = np.eye(6)[:3]
    coulomb = np.array([friction * force_z, force_x, force_y])
    if np.isinf(largest_moments).all():
        return np.vstack([coulomb, friction * force_z])
    limits = np.outer(largest_moments, force_z)
    moments = np.eye(6)[3:]
    return np.vstack([coulomb, limits + moments, limits - moments])
