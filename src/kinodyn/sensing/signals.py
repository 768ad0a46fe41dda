"""The 14 vectors that stand for a whole pose: its centroidal quantities, points of the legs, and a few angles.

Each of them can be filtered linearly, which an orientation cannot.
"""

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.compiled import kernel
from kinodyn.dynamics.momentum import advance, new_integrator
from kinodyn.motion.motion import Motion
from kinodyn.motion.poses import is_pose, pose_arrays
from kinodyn.motion.spatial import (
    add,
    compose,
    inverse,
    norm,
    quaternion_at,
    rotate,
    rotation_vector,
    store,
    vector,
    vector_at,
)

# The row of each signal. Those of the legs are pairs: left, then right.
COM = 0
SPIN = 1  # see `kinodyn.dynamics.momentum`
PELVIS = 2
CHEST = 3
PELVIS_LEFTWARD = 4  # a unit vector
HEEL = (5, 9)
BALL = (6, 10)
KNEE = (7, 11)
FOOT_LEFTWARD = (8, 12)  # unit vectors
BENDS = 13  # no vector of the world: the angles of the chest to the pelvis, and of each upper arm to the chest
SIGNAL_COUNT = 14

_PELVIS_SEGMENT = INDEX["pelvis"]
_CHEST_SEGMENT = INDEX["neck"]
_THORAX_SEGMENT = INDEX["t8"]
_ARM_SEGMENTS = (INDEX["left_upper_arm"], INDEX["right_upper_arm"])
_FOOT_SEGMENTS = (INDEX["left_foot"], INDEX["right_foot"])
_KNEE_SEGMENTS = (INDEX["left_lower_leg"], INDEX["right_lower_leg"])
_LEFTWARD = (0.0, 1.0, 0.0)


def signals(motion: Motion, body: Body) -> np.ndarray:
    """Reduce the frames that hold a pose to their signals, shape (valid frames, 14, 3)."""
    positions, orientations = pose_arrays(motion)
    frames = np.flatnonzero(motion.valid)
    return _reduce_poses(new_integrator(body), heel_and_ball(body.skeleton), positions, orientations, frames)


def heel_and_ball(skeleton: Skeleton) -> np.ndarray:
    """Return those two points on the midline of the sole, in the foot's frame, in m, shape (2, 3)."""
    sole_level = skeleton.heel[2]
    toe_joint = skeleton.offsets[INDEX["right_toe"]]
    return np.array([[skeleton.heel[0], 0.0, sole_level], [toe_joint[0], 0.0, sole_level]])


@kernel
def reduce_pose(
    integrators: np.ndarray, sole: np.ndarray, positions: np.ndarray, orientations: np.ndarray, out: np.ndarray
) -> bool:
    """Reduce the next pose of a motion to its signals.

    Args:
        integrators: From `new_integrator`. It advances.
        sole: From `heel_and_ball`.
        positions: Of the segments' origins in the world, in m, shape (23, 3).
        orientations: Segment to world, xyzw, shape (23, 4).
        out: Filled with the signals, shape (14, 3).

    Returns:
        Whether it is a pose. If not, nothing has changed.
    """
    if not is_pose(positions, orientations):
        return False
    integrator = integrators[0]
    advance(integrator, positions, orientations)
    pelvis_to_world = quaternion_at(integrator.orientations, _PELVIS_SEGMENT)
    store(out, COM, vector(integrator.com))
    store(out, SPIN, vector(integrator.spin))
    store(out, PELVIS, vector_at(positions, _PELVIS_SEGMENT))
    store(out, CHEST, vector_at(positions, _CHEST_SEGMENT))
    store(out, PELVIS_LEFTWARD, rotate(pelvis_to_world, _LEFTWARD))
    for side in range(2):
        foot_to_world = quaternion_at(integrator.orientations, _FOOT_SEGMENTS[side])
        ankle = vector_at(positions, _FOOT_SEGMENTS[side])
        store(out, HEEL[side], add(ankle, rotate(foot_to_world, vector_at(sole, 0))))
        store(out, BALL[side], add(ankle, rotate(foot_to_world, vector_at(sole, 1))))
        store(out, KNEE[side], vector_at(positions, _KNEE_SEGMENTS[side]))
        store(out, FOOT_LEFTWARD[side], rotate(foot_to_world, _LEFTWARD))
        out[BENDS, 1 + side] = _angle_between(integrator.orientations, _THORAX_SEGMENT, _ARM_SEGMENTS[side])
    out[BENDS, 0] = _angle_between(integrator.orientations, _PELVIS_SEGMENT, _THORAX_SEGMENT)
    return True


@kernel
def _angle_between(orientations: np.ndarray, first: int, second: int) -> float:
    """Return by how much one segment is turned against another, in rad."""
    turn = compose(inverse(quaternion_at(orientations, first)), quaternion_at(orientations, second))
    return norm(rotation_vector(turn))


@kernel
def _reduce_poses(
    integrators: np.ndarray, sole: np.ndarray, positions: np.ndarray, orientations: np.ndarray, frames: np.ndarray
) -> np.ndarray:
    out = np.full((len(frames), SIGNAL_COUNT, 3), np.nan)
    for row, frame in enumerate(frames):
        reduce_pose(integrators, sole, positions[frame], orientations[frame], out[row])
    return out
