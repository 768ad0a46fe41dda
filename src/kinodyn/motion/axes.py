"""The world's axes, turns about the vertical, and the rotations that bring a file's up axis to Z."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from kinodyn.errors import InvalidInput
from kinodyn.motion.kinematics import LocalPose

FORWARD = np.array([1.0, 0.0, 0.0])
LEFT = np.array([0.0, 1.0, 0.0])
UP = np.array([0.0, 0.0, 1.0])

TO_Z_UP = {
    "z": np.eye(3),
    "y": np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]]),
    "x": np.array([[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]),
    "-z": np.diag([1.0, -1.0, -1.0]),
    "-y": np.array([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]]),
    "-x": np.array([[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]]),
}
"""Rotation matrices from the file's axes to the world's, by the file's up axis.

The last row of each is the upward direction in the file's axes.
"""


class Tilt(NamedTuple):
    """What a motion shows of its vertical.

    Attributes:
        vertical: Where gravity truly points up, shape (3,). It is `UP` unless that is clearly wrong.
        pivot: A point on the floor under the person, in m, shape (3,).
        lean: By how many degrees the person leans without falling, where no tilt is seen to explain it; else zero.
        is_certain: Whether they took steps, without which a tilt may not show.
    """

    vertical: np.ndarray = UP
    pivot: np.ndarray = np.zeros(3)
    lean: float = 0.0
    is_certain: bool = False

    @property
    def is_tilted(self) -> bool:
        """Whether the vertical is not `UP`."""
        return self.vertical is not UP


def checked_axis(up_axis: str) -> str:
    """Return the key of `TO_Z_UP` that a user means, or raise `InvalidInput`."""
    up_axis = up_axis.strip().lower().removeprefix("+")
    if up_axis not in TO_Z_UP:
        raise InvalidInput(f"the up axis is {up_axis!r}; give one of {', '.join(TO_Z_UP)}")
    return up_axis


def turned(vectors: ArrayLike, yaw: np.ndarray | float) -> np.ndarray:
    """Turn vectors, shape (..., 2) or (..., 3), about Z by `yaw`, in rad."""
    x, y, *z = np.moveaxis(np.asarray(vectors), -1, 0)
    parts = np.broadcast_arrays(np.cos(yaw) * x - np.sin(yaw) * y, np.sin(yaw) * x + np.cos(yaw) * y, *z)
    return np.stack(parts, axis=-1)


def turn_z_up(poses: LocalPose, up_axis: str) -> None:
    """Turn stacked poses, in place, from a file's axes to the world's."""
    file_to_world = TO_Z_UP[up_axis]
    # The quaternion product is written as a matrix, because scipy's rotations refuse a missing frame.
    x, y, z, w = Rotation.from_matrix(file_to_world).as_quat()
    times_file_to_world = np.array(
        [
            [w, -z, y, x],
            [z, w, -x, y],
            [-y, x, w, z],
            [-x, -y, -z, w],
        ]
    )
    root_to_world = poses.joint_to_parent[:, 0]
    root_to_world[:] = root_to_world @ times_file_to_world.T
    poses.root_in_world[:] = poses.root_in_world @ file_to_world.T


Mirrored = Literal["axes", "labels"]
"""What is to blame where a recording shows a mirror image: left-handed axes, or exchanged left and right labels."""
