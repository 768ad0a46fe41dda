"""The cone program written out for cvxpy: slow, readable, and the oracle for the fast solver."""

from functools import cache
from typing import NamedTuple

import cvxpy as cp
import numpy as np

_TOLERANCES = {"tol_gap_rel": 1e-11, "tol_gap_abs": 1e-11, "tol_feas": 1e-10}


def unilateral_contact(force: cp.Expression) -> cp.Constraint:
    """Let a surface push but not pull (Pham et al., Eq. 3).

    Args:
        force: In the contact's frame, whose Z points from the surface to the person, shape (3,).
    """
    return force[2] >= 0


def coulomb_friction(force: cp.Expression, friction: cp.Expression) -> cp.Constraint:
    """Keep a force within its friction cone (Pham et al., Eq. 4).

    Args:
        force: In the contact's frame, shape (3,).
        friction: The coefficient.
    """
    return cp.norm(force[:2]) <= friction * force[2]


def moment_limit(moment: cp.Expression, force: cp.Expression, arm: cp.Expression) -> cp.Constraint:
    """Allow each component of a moment no more than the normal force gives on a lever arm.

    Args:
        moment: Some of its components in the contact's frame.
        force: In that frame, shape (3,).
        arm: For each of them the patch's half width, half length or torsion bound.
    """
    return cp.abs(moment) <= arm * force[2]


def discrepancy_cost(wrenches: cp.Expression, weights: cp.Expression, weighted_priors: cp.Expression) -> cp.Expression:
    """Return the squared distance of the wrenches from their priors (Pham et al., Eq. 7).

    Args:
        wrenches: Shape (k, 6).
        weights: Inversely proportional to the priors' standard deviations, shape (k, 6). The paper's
            are all equal.
        weighted_priors: The priors times the weights. cvxpy can reuse a compiled problem only if no two
            of its parameters are multiplied.
    """
    return cp.sum_squares(cp.multiply(weights, wrenches) - weighted_priors)


def solve_frames(
    touching: np.ndarray,
    axes: np.ndarray,
    levers: np.ndarray,
    bounds: np.ndarray,
    priors: np.ndarray,
    stds: np.ndarray,
    required: np.ndarray,
    slack_stds: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Solve each frame of a `ConeProgram`, whose fields are the arguments.

    Returns:
        The wrenches in their contacts' frames, shape (n, k, 6), and the first frame that failed or -1.
    """
    wrenches = np.zeros(priors.shape)
    for frame in np.flatnonzero(touching.any(axis=1)):
        contacts = (frame, touching[frame])
        to_com = [_to_com(*placement) for placement in zip(axes[contacts], levers[contacts], strict=True)]
        solution = _solve_frame(
            to_com=np.hstack(to_com),
            bounds=bounds[contacts],
            priors=priors[contacts],
            stds=stds[contacts],
            required=required[frame],
            slack_stds=slack_stds[frame],
        )
        if solution is None:
            return wrenches, int(frame)
        wrenches[contacts] = solution
    return wrenches, -1


class _FiniteBounds(NamedTuple):
    """Which of a contact's bounds are finite. That decides which constraints it gets."""

    friction: bool
    half_width: bool
    half_length: bool
    torsion: bool


def _solve_frame(
    to_com: np.ndarray,
    bounds: np.ndarray,
    priors: np.ndarray,
    stds: np.ndarray,
    required: np.ndarray,
    slack_stds: np.ndarray,
) -> np.ndarray | None:
    """Return the wrenches of one frame's touching contacts, shape (k, 6), or None if the solver fails."""
    # In this unit of force the unknowns are of order one, as the solver's tolerances assume.
    unit = np.abs(required).max() + stds.max()
    # Only the ratios of the weights matter. Centred on one, they stay accurate under a nearly exact balance.
    typical_std = np.sqrt(stds.max() * slack_stds.max())
    weights = typical_std / stds
    weights[:, 1] = weights[:, 0]  # both tangential forces share the deviation of f_x
    values = {
        "to_com": to_com,
        "bounds": np.nan_to_num(bounds, posinf=0.0),  # no constraint reads the infinite ones
        "weights": weights,
        "weighted_priors": weights * priors / unit,
        "required": required / unit,
        "slack_weights": typical_std / slack_stds,
    }
    if not all(np.isfinite(value).all() for value in values.values()):
        return None

    problem = _problem(tuple(_FiniteBounds(*finite) for finite in np.isfinite(bounds).tolist()))
    for name, parameter in problem.param_dict.items():
        parameter.value = values[name]
    try:
        problem.solve(solver=cp.CLARABEL, **_TOLERANCES)
    except cp.SolverError:
        return None
    if problem.status not in cp.settings.SOLUTION_PRESENT:
        return None
    return unit * problem.var_dict["wrenches"].value


@cache
def _problem(contacts: tuple[_FiniteBounds, ...]) -> cp.Problem:
    """Build the program for one list of touching contacts, with its numbers as named parameters."""
    count = len(contacts)
    wrenches = cp.Variable((count, 6), name="wrenches")
    slack = cp.Variable(6)
    to_com = cp.Parameter((6, 6 * count), name="to_com")
    bounds = cp.Parameter((count, 4), name="bounds")
    weights = cp.Parameter((count, 6), name="weights")
    weighted_priors = cp.Parameter((count, 6), name="weighted_priors")
    required = cp.Parameter(6, name="required")
    slack_weights = cp.Parameter(6, name="slack_weights")

    supplied = to_com @ wrenches.flatten("C")
    constraints = [supplied + slack == required]
    for k, finite in enumerate(contacts):
        constraints += _cone_constraints(wrenches[k], bounds[k], finite)
    cost = discrepancy_cost(wrenches, weights, weighted_priors) + cp.sum_squares(cp.multiply(slack_weights, slack))
    return cp.Problem(cp.Minimize(cost), constraints)


def _cone_constraints(wrench: cp.Expression, bounds: cp.Expression, finite: _FiniteBounds) -> list[cp.Constraint]:
    is_grasp = not finite.friction
    if is_grasp:
        return []
    force = wrench[:3]
    constraints = [unilateral_contact(force), coulomb_friction(force, bounds[0])]
    moment = wrench[3:]
    arms = bounds[1:]
    limited_axes = np.flatnonzero([finite.half_width, finite.half_length, finite.torsion])
    if len(limited_axes):
        constraints.append(moment_limit(moment[limited_axes], force, arms[limited_axes]))
    return constraints


def _to_com(contact_to_world: np.ndarray, lever_in_world: np.ndarray) -> np.ndarray:
    """Return G_k, which carries a contact's wrench to the centre of mass and the world's axes, shape (6, 6)."""
    moments_of_axes = np.cross(lever_in_world, contact_to_world, axis=0)
    return np.block([[contact_to_world, np.zeros((3, 3))], [moments_of_axes, contact_to_world]])
