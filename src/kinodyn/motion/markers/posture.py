"""Soft springs towards a relaxed posture, which settle what the markers leave open.

Each joint has a spring on each component of its rotation vector. Its strain is the distance from the
relaxed angle in standard deviations, so that it adds to the markers' errors in the same unit.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE, PARENTS, SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, cross, dot, plus, quaternion_at, rotate, rotation_vector

UNIT_VECTORS = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class _Joint(NamedTuple):
    """A joint's rotation vector from the T-pose, in rad about the parent's X (forward), Y (left) and Z (up)."""

    spread: Vector
    relaxed: Vector = (0.0, 0.0, 0.0)


_VERTEBRA = _Joint(spread=(0.08, 0.10, 0.07))
_NECK = _Joint(spread=(0.2, 0.25, 0.3))

# Each joint goes by the segment beyond it. The left side mirrors the right.
_JOINTS = {
    "l5": _VERTEBRA,
    "l3": _VERTEBRA,
    "t12": _VERTEBRA,
    "t8": _VERTEBRA,
    "neck": _NECK,
    "head": _NECK,
    "right_shoulder": _Joint(spread=(0.12, 0.05, 0.12)),
    "right_upper_arm": _Joint(spread=(1.0, 0.7, 1.0), relaxed=(1.4, 0.0, 0.0)),
    "right_forearm": _Joint(spread=(0.25, 0.7, 1.0), relaxed=(0.0, 0.0, 0.4)),
    "right_hand": _Joint(spread=(0.4, 0.1, 0.25)),
    "right_upper_leg": _Joint(spread=(0.3, 0.8, 0.25), relaxed=(0.0, -0.15, 0.0)),
    "right_lower_leg": _Joint(spread=(0.05, 1.0, 0.1), relaxed=(0.0, 0.3, 0.0)),
    "right_foot": _Joint(spread=(0.15, 0.4, 0.15)),
    "right_toe": _Joint(spread=(0.03, 0.3, 0.03)),
}


def _for_every_segment(field: str, reflection: np.ndarray | float) -> np.ndarray:
    """Spread one field of `_JOINTS` over both sides, shape (23, 3). The pelvis has no joint, and gets zeros."""
    table = np.zeros((len(SEGMENTS), 3))
    for name, joint in _JOINTS.items():
        values = np.array(getattr(joint, field))
        table[OPPOSITE[INDEX[name]]] = reflection * values
        table[INDEX[name]] = values
    return table


_SPREADS = _for_every_segment("spread", reflection=1.0)

RELAXED_ANGLES = _for_every_segment("relaxed", reflection=-MIRROR)
"""Each joint's rotation vector in the relaxed posture, shape (23, 3)."""

RELAXED = Rotation.from_rotvec(RELAXED_ANGLES)
"""Each segment's orientation in its parent's frame, with the arms hanging and the knees a little bent."""

_HIPS = [INDEX["right_upper_leg"], INDEX["left_upper_leg"]]
_PITCH = 1  # the component of a hip's rotation vector that is negative in flexion; a knee's is positive
_KNEES = [INDEX["right_lower_leg"], INDEX["left_lower_leg"]]
_OVEREXTENSION_SPREAD = 0.08  # rad

# The hips' mean flexion over a recording, in rad.
_FLEXION_OF_GAIT = 0.6  # at most
_HABITUAL_FLEXION = 0.9


def habitual_angles(segment_to_parent: np.ndarray, front_is_hidden: np.ndarray) -> np.ndarray:
    """Return the angles at which the springs should be slack in a recording, shape (23, 3).

    These are the relaxed ones, unless the hips stay flexed and the thighs hide the front of the pelvis,
    as on all fours. Springs that pulled the hips straight would then tilt the pelvis and shrink the person.

    Args:
        segment_to_parent: The joints' rotations in k frames throughout it, xyzw, shape (k, 23, 4).
        front_is_hidden: Whether each of those shows the pelvis from behind only, shape (k,).
    """
    mean_pitch = Rotation.from_quat(segment_to_parent[:, _HIPS].reshape(-1, 4)).as_rotvec()[:, _PITCH].mean()
    share = front_is_hidden.mean() * np.interp(-mean_pitch, [_FLEXION_OF_GAIT, _HABITUAL_FLEXION], [0.0, 1.0])
    angles = RELAXED_ANGLES.copy()
    angles[_HIPS, _PITCH] += share * (mean_pitch - angles[_HIPS, _PITCH])
    return angles


def knee_flexions(segment_to_parent: np.ndarray) -> np.ndarray:
    """Return both knees' flexion in rad, shape (k, 2), from the joints' rotations, xyzw, shape (k, 23, 4)."""
    return Rotation.from_quat(segment_to_parent[:, _KNEES].reshape(-1, 4)).as_rotvec()[:, _PITCH].reshape(-1, 2)


def strains(segment_to_parent: np.ndarray) -> np.ndarray:
    """Tell how unusual each joint's rotation is, as a sum of squared standard deviations.

    Unlike the springs, this knows that a knee bends one way only.

    Args:
        segment_to_parent: The joints' rotations in k frames, xyzw, shape (k, 23, 4).

    Returns:
        Shape (k, 23), and zero for the pelvis.
    """
    angles = Rotation.from_quat(segment_to_parent.reshape(-1, 4)).as_rotvec().reshape(-1, len(SEGMENTS), 3)
    squares = np.zeros(angles.shape[:2])
    squares[:, 1:] = np.square((angles - RELAXED_ANGLES)[:, 1:] / _SPREADS[1:]).sum(axis=2)
    overextension = np.maximum(-knee_flexions(segment_to_parent), 0.0)
    squares[:, _KNEES] += np.square(overextension / _OVEREXTENSION_SPREAD)
    return squares


class Springs(NamedTuple):
    """The springs' part of the normal equations for a small turn of each joint, in the world's axes.

    Attributes:
        stiffness: In 1/rad^2, shape (23, 3, 3).
        torque: Towards the relaxed posture, in 1/rad, shape (23, 3).
    """

    stiffness: np.ndarray
    torque: np.ndarray


def slack_springs() -> Springs:
    """Return zeros for `stretch_springs` to fill."""
    return Springs(stiffness=np.zeros((len(SEGMENTS), 3, 3)), torque=np.zeros((len(SEGMENTS), 3)))


@kernel
def stretch_springs(
    slack_angles: np.ndarray, segment_to_parent: np.ndarray, segment_to_world: np.ndarray, springs: Springs
) -> None:
    """Linearise the springs at one pose.

    Args:
        slack_angles: The rotation vectors at which they do not pull, shape (23, 3).
        segment_to_parent: The joints' rotations, xyzw, shape (23, 4).
        segment_to_world: The same pose's orientations, xyzw, shape (23, 4).
        springs: Overwritten.
    """
    springs.stiffness[:] = 0.0
    springs.torque[:] = 0.0
    for joint in range(1, len(PARENTS)):
        angles = rotation_vector(quaternion_at(segment_to_parent, joint))
        parent_to_world = quaternion_at(segment_to_world, PARENTS[joint])
        for axis in range(3):
            weight = 1.0 / _SPREADS[joint, axis] ** 2
            error = slack_angles[joint, axis] - angles[axis]
            gradient = rotate(parent_to_world, _angle_gradient(angles, UNIT_VECTORS[axis]))
            for row in range(3):
                springs.torque[joint, row] += weight * gradient[row] * error
                for column in range(3):
                    springs.stiffness[joint, row, column] += weight * gradient[row] * gradient[column]


@kernel
def _angle_gradient(angles: Vector, axis: Vector) -> Vector:
    """Differentiate a rotation vector's component along `axis` by a small turn in the parent's frame.

    This is a row of the inverse left Jacobian of SO(3), with its last factor as a short series.
    """
    crossed_once = cross(angles, axis)
    crossed_twice = cross(angles, crossed_once)
    series = 1.0 / 12.0 + dot(angles, angles) / 600.0
    return plus(plus(axis, crossed_once, 0.5), crossed_twice, series)
