"""Quaternions and hinge angles of matrices that are known to be rotations.

SciPy's `Rotation.from_matrix` first tests every matrix, which takes twenty times as long as the
conversion, and its `as_euler` warns at gimbal lock. Only SciPy 1.17 and later can be asked not to.
"""

import numpy as np


def quaternions_of(rotations: np.ndarray) -> np.ndarray:
    """Convert rotation matrices to unit quaternions.

    Args:
        rotations: Shape (..., 3, 3).

    Returns:
        Quaternions in the order xyzw, with w not negative, shape (..., 4).
    """
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.reshape(-1, 3, 3).transpose(1, 2, 0)
    # Row i is 4 q[i] times the quaternion q. The row with the largest q[i] loses the fewest digits.
    multiples = np.array(
        [
            [1.0 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1.0 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1.0 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1.0 + xx + yy + zz],
        ]
    )
    best_row = multiples.diagonal().argmax(axis=1)
    quaternions = multiples[best_row, :, np.arange(len(best_row))]
    norms = np.sqrt(np.einsum("ni,ni->n", quaternions, quaternions))
    quaternions /= np.copysign(norms, quaternions[:, 3])[:, None]
    return quaternions.reshape(*rotations.shape[:-2], 4)


def hinge_angles(rotations: np.ndarray, axes: str) -> np.ndarray:
    """Split rotations into turns about a chain of one to three hinges.

    Whatever turns about an axis that has no hinge is dropped. At gimbal lock the angles are not
    unique, but they still compose to the rotation.

    Args:
        rotations: Child to parent, shape (n, 3, 3).
        axes: The hinges' axes from parent to child, each at most once, such as "yzx" or "y".

    Returns:
        Angles in rad between -pi and pi, shape (n, len(axes)).
    """
    missing_axes = "".join(axis for axis in "yzx" if axis not in axes)
    angles = _cardan_angles(rotations, axes + missing_axes)
    if missing_axes:
        # Every rotation has two sets of angles. Take the one that leaves less to the missing hinge.
        flipped = np.abs(angles[:, 2]) > np.pi / 2.0
        angles[flipped] = (angles[flipped] * (1.0, -1.0, 1.0)) % (2.0 * np.pi) - np.pi
    return angles[:, : len(axes)]


def _cardan_angles(rotations: np.ndarray, axes: str) -> np.ndarray:
    """Return the angles of intrinsic turns about three different axes, the middle one within 90 degrees."""
    i, j, k = ("xyz".index(axis) for axis in axes)
    sign = 1.0 if axes in ("xyz", "yzx", "zxy") else -1.0
    first = np.arctan2(-sign * rotations[:, j, k], rotations[:, k, k])
    second = np.arctan2(sign * rotations[:, i, k], np.hypot(rotations[:, i, i], rotations[:, i, j]))
    # Undo the first turn to read the third, which so makes up for any error of the first at gimbal lock.
    row = np.cos(first)[:, None] * rotations[:, j] + sign * np.sin(first)[:, None] * rotations[:, k]
    third = np.arctan2(sign * row[:, i], row[:, j])
    return np.column_stack([first, second, third])
