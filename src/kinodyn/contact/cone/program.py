"""The cone program that makes contact wrenches physical (Pham et al., Section IV-A), for n frames at once.

    minimise    sum_k |(F_k - prior_k) / std_k|^2 + |slack / slack_std|^2          Eq. 7, weighted
    subject to  sum_k G_k F_k + slack = required                                    Eq. 9, with slack

    and for each contact
                f_z >= 0                                                            Eq. 3
                |f_xy| <= friction f_z                                              Eq. 4
                |t_x| <= half_width f_z,  |t_y| <= half_length f_z,  |t_z| <= torsion f_z

The last line is not in the paper. It keeps the centre of pressure on the patch and limits its twist.

A wrench F is a force f and then a moment t. Each contact's is taken in its own frame, whose Z is the
surface's normal (Eq. 2), and G_k carries it to the centre of mass and the world's axes (Eq. 10). Any
consistent units will do.

`reference` states the program for cvxpy, one function for each equation. `newton` solves it fast.
"""

from typing import Literal, NamedTuple

import numpy as np

from kinodyn.contact.cone import newton
from kinodyn.errors import InvalidInput, KinodynError

Solver = Literal["newton", "cvxpy"]


class ConeProgram(NamedTuple):
    """The data of the cone program for n frames of k contacts, as C-contiguous arrays.

    Attributes:
        touching: Booleans, shape (n, k). The other contacts carry nothing.
        axes: The rotation from each contact's frame to the world, shape (n, k, 3, 3).
        levers: From the centre of mass to each contact's origin, in the world, shape (n, k, 3).
        bounds: Friction, half width, half length and torsion, shape (n, k, 4). Infinite friction
            makes a grasp, which is not constrained at all. Any other infinite bound leaves its moment
            free, even without a normal force; all three give the paper's friction-only cone.
        priors: The wrenches to stay near, in the contacts' frames, shape (n, k, 6).
        stds: The priors' standard deviations, positive, shape (n, k, 6). That of f_x serves for f_y too.
        required: The momentum rate minus gravity's wrench, in the world and about the centre of mass,
            shape (n, 6).
        slack_stds: The standard deviations of `required`, positive, shape (n, 6). Small values approach
            the paper's exact balance.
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
    """A cone program was not solved. `program` holds the frame that failed, so that it can be replayed."""

    def __init__(self, message: str, program: ConeProgram | None = None) -> None:
        super().__init__(message)
        self.program = program


def solve(program: ConeProgram, solver: Solver = "newton") -> np.ndarray:
    """Find the physical wrenches that are nearest to the priors.

    Args:
        program: The frames to solve, each on its own.
        solver: "newton" takes microseconds a frame. "cvxpy" takes milliseconds, and serves to check it.

    Returns:
        Each contact's wrench in its own frame and about its origin, shape (n, k, 6). It is zero for a
        contact that does not touch.

    Raises:
        SolverFailure: If a frame was not solved, as when it holds a NaN.
    """
    if solver == "newton":
        wrenches, failed_frame = newton.solve_frames(*program)
    elif solver == "cvxpy":
        # Importing cvxpy is slow, and most runs never need it.
        from kinodyn.contact.cone import reference

        wrenches, failed_frame = reference.solve_frames(*program)
    else:
        raise InvalidInput(f"the solver is {solver!r}; choose newton or cvxpy")

    if failed_frame >= 0:
        that_frame = ConeProgram._make(field[failed_frame : failed_frame + 1] for field in program)
        message = f"the {solver} solver failed on frame {failed_frame}; try the other solver"
        raise SolverFailure(message, that_frame)
    return wrenches
