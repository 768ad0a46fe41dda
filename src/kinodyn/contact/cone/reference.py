"""The cone program written out for cvxpy: slow, readable, and the oracle for the fast solver."""

from functools import cache

import cvxpy as cp
import numpy as np


@cache
def _problem(grasps: tuple[bool, ...]) -> cp.Problem:
    """Build the program for touching contacts, each either a grasp or held in its cone."""
    count = len(grasps)
    wrenches, slack = cp.Variable((count, 6), name="wrenches"), cp.Variable(6)
    maps, bounds = cp.Parameter((6, 6 * count), name="maps"), cp.Parameter((count, 4), name="bounds")
    trust, trusted_priors = (cp.Parameter((count, 6), name=name) for name in ("trust", "trusted_priors"))
    required, slack_stds = (cp.Parameter(6, name=name) for name in ("required", "slack_stds"))
    constraints = [maps @ wrenches.flatten("C") + cp.multiply(slack_stds, slack) == required]
    for k in np.flatnonzero(np.logical_not(grasps)):
        load = wrenches[k, 2]
        constraints += [load >= 0, cp.norm(wrenches[k, :2]) <= bounds[k, 0] * load]
        constraints += [cp.abs(wrenches[k, 3:]) <= bounds[k, 1:] * load]
    misfit = cp.hstack([(cp.multiply(trust, wrenches) - trusted_priors).flatten("C"), slack])
    return cp.Problem(cp.Minimize(cp.sum_squares(misfit)), constraints)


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
    """Solve the fields of a `ConeProgram`. Return the wrenches, and the first frame that failed or -1."""
    wrenches = np.zeros(priors.shape)
    for n in np.flatnonzero(touching.any(axis=1)):
        on = touching[n]
        unit = np.abs(required[n]).max() + stds[n, on].max()
        trust = unit / stds[n, on][:, [0, 0, 2, 3, 4, 5]]
        maps = [
            np.block([[turn, np.zeros((3, 3))], [np.cross(lever, turn.T).T, turn]])
            for turn, lever in zip(axes[n, on], levers[n, on], strict=True)
        ]
        values = {
            "maps": np.hstack(maps),
            "bounds": np.nan_to_num(bounds[n, on], posinf=0.0),
            "trust": trust,
            "trusted_priors": trust * priors[n, on] / unit,
            "required": required[n] / unit,
            "slack_stds": slack_stds[n] / unit,
        }
        problem = _problem(tuple(np.isinf(bounds[n, on, 0]).tolist()))
        for name, parameter in problem.param_dict.items():
            parameter.value = values[name]
        problem.solve(solver=cp.CLARABEL, tol_gap_rel=1e-11, tol_gap_abs=1e-11, tol_feas=1e-10)
        if problem.status not in cp.settings.SOLUTION_PRESENT:
            return wrenches, int(n)
        wrenches[n, on] = unit * problem.var_dict["wrenches"].value
    return wrenches, -1
