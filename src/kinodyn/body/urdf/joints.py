"""The 22 spherical joints as the 66 hinges that URDF can describe."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import JOINTS, PARENTS

SEQUENCES = tuple("zyx" if joint.endswith("elbow") else "yzx" for joint in JOINTS)
"""Each joint's hinge axes, from parent to child. Flexion comes first."""

HINGES = tuple(f"{joint}_{axis}" for joint, axes in zip(JOINTS, SEQUENCES, strict=True) for axis in axes)

_AXES = np.eye(3)[[["xyz".index(axis) for axis in axes] for axes in SEQUENCES]]
_FIRST, _SECOND, _THIRD = _AXES.swapaxes(0, 1)
_HANDEDNESS = np.linalg.det(_AXES)


def _turn(axes: np.ndarray, angles: np.ndarray) -> np.ndarray:
    vectors = axes * angles[..., None]
    return Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix().reshape(*vectors.shape, 3)


def _matrices(orientations: np.ndarray) -> np.ndarray:
    return Rotation.from_quat(orientations.reshape(-1, 4)).as_matrix().reshape(*orientations.shape[:-1], 3, 3)


def hinge_angles(orientations: np.ndarray, *, near: np.ndarray | None = None) -> np.ndarray:
    """Find the hinge angles that give the segments these orientations.

    Each angle is read from what the hinges before it leave over, so the pose is exact even where
    two hinges line up and the angles are not unique.

    Args:
        orientations: Segment to world, xyzw, shape (..., 23, 4).
        near: Earlier angles. Of all equivalent solutions, the closest to them is returned.

    Returns:
        In rad, in the order of `HINGES`, shape (..., 66).
    """
    to_world = _matrices(orientations)
    relative = to_world[..., PARENTS[1:], :, :].swapaxes(-1, -2) @ to_world[..., 1:, :, :]

    def entry(row: np.ndarray, matrices: np.ndarray, column: np.ndarray) -> np.ndarray:
        return np.einsum("ja,...jab,jb->...j", row, matrices, column)

    first = np.arctan2(-_HANDEDNESS * entry(_SECOND, relative, _THIRD), entry(_THIRD, relative, _THIRD))
    rest = _turn(_FIRST, -first) @ relative
    second = np.arctan2(_HANDEDNESS * entry(_FIRST, rest, _THIRD), entry(_THIRD, rest, _THIRD))
    third = np.arctan2(_HANDEDNESS * entry(_SECOND, rest, _FIRST), entry(_SECOND, rest, _SECOND))
    angles = np.stack([first, second, third], axis=-1)
    if near is not None:
        before = near.reshape(angles.shape)
        steps = np.stack([angles, np.pi + angles * [1.0, -1.0, 1.0]]) - before
        steps = (steps + np.pi) % (2.0 * np.pi) - np.pi
        travel = np.abs(steps).sum(axis=-1, keepdims=True)
        angles = before + np.where(travel[0] <= travel[1], steps[0], steps[1])
    return angles.reshape(*angles.shape[:-2], -1)


def hinge_rotations(angles: np.ndarray) -> np.ndarray:
    """Return each hinge's turn as an xyzw quaternion, shape (66, 4)."""
    return np.column_stack([_AXES.reshape(-1, 3) * np.sin(angles / 2.0)[:, None], np.cos(angles / 2.0)])


def hinge_efforts(orientations: np.ndarray, angles: np.ndarray, moments_in_world: np.ndarray) -> np.ndarray:
    """Project each joint's moment on its three hinges.

    Args:
        orientations: Segment to world, xyzw, shape (..., 23, 4).
        angles: From `hinge_angles`, shape (..., 66).
        moments_in_world: What each parent applies to its child, in N m, shape (..., 22, 3).

    Returns:
        In N m, shape (..., 66). Times the angles' rates, they give the joints' power.
    """
    to_world = _matrices(orientations)
    parent, child = to_world[..., PARENTS[1:], :, :], to_world[..., 1:, :, :]
    frames = np.stack([parent, parent @ _turn(_FIRST, angles[..., ::3]), child], axis=-3)
    return np.einsum("...ja,...jhab,jhb->...jh", moments_in_world, frames, _AXES).reshape(angles.shape)
