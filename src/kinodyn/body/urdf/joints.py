"""The 22 spherical joints as the 66 hinges that URDF can describe."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import JOINTS, PARENTS

SEQUENCES = tuple("zyx" if joint.endswith("elbow") else "yzx" for joint in JOINTS)
"""Each joint's hinge axes, from parent to child. Flexion comes first."""

HINGES = tuple(f"{joint}_{axis}" for joint, axes in zip(JOINTS, SEQUENCES, strict=True) for axis in axes)
"""The hinges' names, three for each joint."""

UNIT_VECTORS = {"x": (1.0, 0.0, 0.0), "y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}

_AXES = np.array([[UNIT_VECTORS[axis] for axis in sequence] for sequence in SEQUENCES])  # shape (22, 3, 3)
_FIRST = _AXES[:, 0]
_SECOND = _AXES[:, 1]
_THIRD = _AXES[:, 2]
_HANDEDNESS = np.linalg.det(_AXES)  # 1 where the three axes are in cyclic order, and otherwise -1


def hinge_angles(orientations: np.ndarray, *, near: np.ndarray | None = None) -> np.ndarray:
    """Find the hinge angles that give the segments these orientations.

    Each angle is read from what the hinges before it leave over, so the pose is exact even where
    two hinges line up and the angles are not unique.

    Args:
        orientations: Segment to world, xyzw, shape (..., 23, 4).
        near: Earlier angles, shape (..., 66). Of all equivalent solutions, the closest to them is returned.

    Returns:
        In rad, in the order of `HINGES`, shape (..., 66).
    """
    parent_to_world, child_to_world = _either_side_of_joints(orientations)
    child_to_parent = parent_to_world.mT @ child_to_world
    first = np.arctan2(
        -_HANDEDNESS * _entry(child_to_parent, _SECOND, _THIRD),
        _entry(child_to_parent, _THIRD, _THIRD),
    )
    left_over = _turn(_FIRST, -first) @ child_to_parent
    second = np.arctan2(
        _HANDEDNESS * _entry(left_over, _FIRST, _THIRD),
        _entry(left_over, _THIRD, _THIRD),
    )
    third = np.arctan2(
        _HANDEDNESS * _entry(left_over, _SECOND, _FIRST),
        _entry(left_over, _SECOND, _SECOND),
    )
    angles = np.stack([first, second, third], axis=-1)
    if near is not None:
        angles = _nearest_equivalent(angles, near.reshape(angles.shape))
    return angles.reshape(*angles.shape[:-2], -1)


def hinge_rotations(angles: np.ndarray) -> np.ndarray:
    """Turn the angles of one frame, in rad and of shape (66,), into xyzw quaternions of shape (66, 4)."""
    half_angles = angles[:, None] / 2.0
    axes = _AXES.reshape(-1, 3)
    return np.hstack([axes * np.sin(half_angles), np.cos(half_angles)])


def hinge_efforts(orientations: np.ndarray, angles: np.ndarray, moments_in_world: np.ndarray) -> np.ndarray:
    """Project each joint's moment on its three hinges.

    Args:
        orientations: Segment to world, xyzw, shape (..., 23, 4).
        angles: From `hinge_angles`, shape (..., 66).
        moments_in_world: What each parent applies to its child, in N m, shape (..., 22, 3).

    Returns:
        In N m, shape (..., 66). Times the angles' rates, they give the joints' power.
    """
    # The first axis is fixed in the parent, the third in the child, and the second in the link after the first.
    parent_to_world, child_to_world = _either_side_of_joints(orientations)
    first_angles = angles[..., ::3]
    link_to_world = parent_to_world @ _turn(_FIRST, first_angles)
    hinge_to_world = np.stack([parent_to_world, link_to_world, child_to_world], axis=-3)
    efforts = np.einsum("...ja,...jhab,jhb->...jh", moments_in_world, hinge_to_world, _AXES)
    return efforts.reshape(angles.shape)


def _either_side_of_joints(orientations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rotation to the world of each joint's parent and of its child, shape (..., 22, 3, 3)."""
    matrices = Rotation.from_quat(orientations.reshape(-1, 4)).as_matrix()
    segment_to_world = matrices.reshape(*orientations.shape[:-1], 3, 3)
    return segment_to_world[..., PARENTS[1:], :, :], segment_to_world[..., 1:, :, :]


def _turn(axes: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Return the matrices that turn about one axis of each joint, shape (..., 22, 3, 3)."""
    rotation_vectors = axes * angles[..., None]
    matrices = Rotation.from_rotvec(rotation_vectors.reshape(-1, 3)).as_matrix()
    return matrices.reshape(*rotation_vectors.shape, 3)


def _entry(matrices: np.ndarray, row_axes: np.ndarray, column_axes: np.ndarray) -> np.ndarray:
    """Pick from each joint's matrix the entry in the row and the column of two of its hinges' axes."""
    return np.einsum("ja,...jab,jb->...j", row_axes, matrices, column_axes)


def _nearest_equivalent(angles: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Return the angles, shape (..., 22, 3), that give the same rotations with the least travel from `earlier`."""
    # Besides whole turns, (a, b, c) and (pi + a, pi - b, pi + c) are the same rotation.
    flipped = np.pi + angles * [1.0, -1.0, 1.0]
    direct_change = _wrapped(angles - earlier)
    flipped_change = _wrapped(flipped - earlier)
    direct_travel = np.abs(direct_change).sum(axis=-1, keepdims=True)
    flipped_travel = np.abs(flipped_change).sum(axis=-1, keepdims=True)
    return earlier + np.where(direct_travel <= flipped_travel, direct_change, flipped_change)


def _wrapped(angles: np.ndarray) -> np.ndarray:
    return (angles + np.pi) % (2.0 * np.pi) - np.pi
