"""Poses as compiled code takes them."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.motion import Motion
from kinodyn.motion.spatial import dot, quaternion_at, vector_at

_LEAST_SQUARED_NORM = 0.25  # a shorter quaternion stands for a segment that was not captured


@kernel
def is_pose(positions: np.ndarray, orientations: np.ndarray) -> bool:
    """Tell whether every segment has a finite position, shape (23, 3), and a quaternion, shape (23, 4)."""
    for segment in range(len(positions)):
        x, y, z, w = quaternion_at(orientations, segment)
        squared_norm = x * x + y * y + z * z + w * w
        position = vector_at(positions, segment)
        # Comparisons, because math.isfinite subtracts a number from itself, which the compiler may simplify.
        if not (_LEAST_SQUARED_NORM < squared_norm < math.inf and dot(position, position) < math.inf):
            return False
    return True


def pose_arrays(motion: Motion) -> tuple[np.ndarray, np.ndarray]:
    """Return a motion's positions and orientations as the one type of array that kernels are compiled for."""
    positions = np.require(motion.positions, float, ["C", "W"])
    orientations = np.require(motion.orientations, float, ["C", "W"])
    return positions, orientations
