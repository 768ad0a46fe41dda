"""The cone program that makes contact wrenches physical (Pham et al., Eq. 7), for n frames at once.

    minimise    sum_k |(F_k - prior_k) / std_k|^2 + |slack / slack_std|^2
    subject to  sum_k G_k F_k + slack = required,   F_k in K_k

    K:  |f_xy| <= friction f_z,  |t_x| <= half_width f_z,  |t_y| <= half_length f_z,  |t_z| <= torsion f_z

A wrench is (force, moment). Each contact's is taken in its own frame, whose Z is the surface's normal;
G_k carries it to the centre of mass and the world's axes. Any consistent units will do.
"""

from typing import Literal, NamedTuple

import numpy as np

from kinodyn.contact.cone.newton import solve_frames
from kinodyn.errors import InvalidInput, KinodynError

Solver = Literal["newton", "cvxpy"]


class ConeProgram(NamedTuple):
    """n frames of k contacts, as C-contiguous arrays.

    Attributes:
        touching: Booleans, shape (n, k). The other contacts carry nothing.
        axes: Contact to world, shape (n, k, 3, 3).
        levers: From the centre of mass to each contact's origin, in the world, shape (n, k, 3).
        bounds: Friction, half width, half length and torsion, shape (n, k, 4). Infinite friction
            makes a grasp, which is not constrained at all.
        priors: Shape (n, k, 6).
        stds: Positive, shape (n, k, 6). That of f_x serves for f_y too.
        required: The momentum rate minus gravity's wrench, shape (n, 6).
        slack_stds: Positive, shape (n, 6). Small values approach the paper's exact balance.
    """

    touching: np.ndarray
    axes: np.ndarray
    levers: np.ndarray
    bounds: np.ndarray
    priors: np.ndarray
    stds: np.ndarray
    required: np.ndarray
    slack_stds: np.ndarray


class SolverFailure(KinodynError):
    """A cone program was not solved. `program` holds that frame, so that it can be replayed."""

    def __init__(self, message: str, program: ConeProgram | None = None) -> None:
        super().__init__(message)
        self.program = program


def solve(program: ConeProgram, solver: Solver = "newton") -> np.ndarray:
    """Return the contacts' wrenches in their own frames, shape (n, k, 6)."""
    if solver == "newton":
        wrenches, failed = solve_frames(*program)
    elif solver == "cvxpy":
        from kinodyn.contact.cone.reference import solve_frames as solve_with_cvxpy

        wrenches, failed = solve_with_cvxpy(*program)
    else:
        raise InvalidInput(f"the solver is {solver!r}; choose newton or cvxpy")
    if failed >= 0:
        frame = ConeProgram(*(each[failed : failed + 1] for each in program))
        raise SolverFailure(f"the {solver} solver failed on frame {failed}; try the other solver", frame)
    return wrenches
