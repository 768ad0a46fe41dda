"""Sharing a load among contacts so that the joints work least for their strength.

    min  sum_j |tau_j / strength_j|^2 + sum_k |f_k / capacity_k|^2 + |s / slack|^2
    subject to  sum_k G_k F_k + s = w,  F_k in its cone

The torques are those that hold the posture against the contact wrenches while every segment shares
the acceleration of the centre of mass.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import clarabel
import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX, SUBTREES
from kinodyn.contact.patch import Touch
from kinodyn.contact.rules.posture import Posture
from kinodyn.contact.sites.table import SITE_SEGMENTS

# Round figures for an adult's largest torque at a segment's joint, in body weights times body height.
_LIMBS = {"upper_arm": 0.055, "forearm": 0.05, "hand": 0.012, "upper_leg": 0.16, "lower_leg": 0.16, "foot": 0.10}
_STRENGTHS = {"l5": 0.20} | {f"{side}_{part}": peak for side in ("left", "right") for part, peak in _LIMBS.items()}
JOINT_SEGMENTS = np.array([INDEX[name] for name in _STRENGTHS])

_SETTINGS = clarabel.DefaultSettings()
_SETTINGS.verbose = False


@dataclass(frozen=True, eq=False)
class Strength:
    """What makes one way of sharing a load harder than another.

    Attributes:
        joints: The largest torque at each of `JOINT_SEGMENTS`, in body weights times body height.
        capacities: The largest force at each site, in body weights.
        slack: The imbalance that costs as much as one joint at its limit: force in body weights, and
            moment in body weights times body height.
    """

    joints: np.ndarray
    capacities: np.ndarray
    slack: tuple[float, float] = (0.01, 0.005)


AVERAGE = Strength(np.array(list(_STRENGTHS.values())), np.array([3.0, 3.0, 1.0, 1.0, 10.0]))


def skew(vectors: np.ndarray) -> np.ndarray:
    """Return the cross-product matrices of vectors, shape (..., 3, 3)."""
    matrices = np.zeros((*vectors.shape, 3))
    matrices[..., [2, 0, 1], [1, 2, 0]] = vectors
    return matrices - np.swapaxes(matrices, -1, -2)


def moments_about(points: np.ndarray, touches: Sequence[Touch]) -> np.ndarray:
    """Map each touch's wrench, in its own frame, to its moment about points: shape (p, 3, k, 6)."""
    frames = np.array([touch.rotation for touch in touches])
    arms = np.array([touch.point for touch in touches]) - points[:, None]
    blocks = np.concatenate([skew(arms) @ frames, np.broadcast_to(frames, (*arms.shape, 3))], axis=-1)
    return blocks.transpose(0, 2, 1, 3)


def balance_matrix(com: np.ndarray, touches: Sequence[Touch]) -> np.ndarray:
    """Map the touches' wrenches to the net force and the moment about `com`: shape (6, 6 k)."""
    forces = np.hstack([np.hstack([touch.rotation, np.zeros((3, 3))]) for touch in touches])
    return np.vstack([forces, moments_about(com[None], touches).reshape(3, -1)])


def least_effort(body: Body, posture: Posture, touches: Sequence[Touch], strength: Strength = AVERAGE) -> np.ndarray:
    """Return each touch's wrench in body weights, in its own frame and about its point, shape (k, 6)."""
    positions, wrench, height, shares = (posture.positions, posture.wrench, posture.height, body.masses / body.mass)
    centres = positions + np.einsum("sij,sj->si", posture.rotations, body.coms)
    joints, carried = positions[JOINT_SEGMENTS], SUBTREES[JOINT_SEGMENTS] * shares
    free_torques = (carried @ centres - carried.sum(axis=1)[:, None] * joints) @ skew(wrench[:3])
    # A forearm that lies on a surface passes its load straight to the elbow.
    bearers = [SITE_SEGMENTS[touch.site] - 2 * touch.on_elbow for touch in touches]
    reached = SUBTREES[np.ix_(JOINT_SEGMENTS, bearers)]
    torques = moments_about(joints, touches) * reached[:, None, :, None]
    per_torque = np.repeat(1.0 / (height * strength.joints), 3)
    per_slack = np.repeat([1.0 / strength.slack[0], 1.0 / (height * strength.slack[1])], 3)
    capacities = strength.capacities[[touch.site for touch in touches]]
    capacities = capacities * np.maximum([touch.firmness for touch in touches], 1e-3) ** 2
    per_wrench = np.outer(1.0 / capacities, [1.0, 1.0, 1.0, *[20.0 / height] * 3]).ravel()
    matrix = np.vstack(
        [
            per_torque[:, None] * torques.reshape(len(per_torque), -1),
            per_slack[:, None] * balance_matrix(shares @ centres, touches),
            np.diag(per_wrench),
        ]
    )
    target = np.concatenate([per_torque * free_torques.ravel(), per_slack * wrench, 0.0 * per_wrench])
    return least_squares_in_cones(matrix, target, touches)


def least_squares_in_cones(matrix: np.ndarray, target: np.ndarray, touches: Sequence[Touch]) -> np.ndarray:
    """Minimise |matrix x - target| over the touches' stacked wrenches x, each in its cone: shape (k, 6)."""
    rows, cones = [np.zeros((0, matrix.shape[1]))], []
    for index, touch in enumerate(touches):
        if np.isfinite(touch.friction):
            own = _cone_rows(touch)
            block = np.zeros((len(own), len(touches), 6))
            block[:, index] = own
            rows.append(block.reshape(len(own), -1))
            cones += [clarabel.SecondOrderConeT(3), clarabel.NonnegativeConeT(len(own) - 3)]
    if not cones:
        return np.linalg.lstsq(matrix, target)[0].reshape(-1, 6)
    from scipy.sparse import csc_matrix

    inside = np.vstack(rows)
    hessian = csc_matrix(np.triu(matrix.T @ matrix))
    solver = clarabel.DefaultSolver(
        hessian, -matrix.T @ target, csc_matrix(-inside), np.zeros(len(inside)), cones, _SETTINGS
    )
    return np.reshape(solver.solve().x, (-1, 6))


def _cone_rows(touch: Touch) -> np.ndarray:
    """Rows whose first three lie in the Lorentz cone, and whose others are not negative."""
    rows = np.zeros((9, 6))
    rows[0, 2], rows[1, 0], rows[2, 1] = touch.friction, 1.0, 1.0
    if np.isinf(touch.half_size[0]):
        return rows[[0, 1, 2, 0]]
    rows[3:, 2] = np.tile(touch.bounds[1:], 2)
    rows[3:, 3:] = np.vstack([np.eye(3), -np.eye(3)])
    return rows
