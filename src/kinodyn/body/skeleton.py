"""The geometry of one person."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE, PARENTS, SEGMENTS, SUBTREES
from kinodyn.errors import InvalidInput

HEIGHT_RANGE = (0.5, 2.6)  # m

KNUCKLES = 0.45
"""Where a hand presses and holds, as a share of the way from the wrist to the fingertip."""

# Each segment's origin in its parent's frame, in body heights. The left side mirrors the right.
_AVERAGE_OFFSETS = {
    "l5": (0.0, 0.0, 0.056),
    "l3": (0.0, 0.0, 0.047),
    "t12": (0.0, 0.0, 0.043),
    "t8": (0.0, 0.0, 0.072),
    "neck": (0.0, 0.0, 0.100),
    "head": (0.0, 0.0, 0.052),
    "right_shoulder": (0.0, -0.017, 0.052),
    "right_upper_arm": (0.0, -0.088, 0.0),
    "right_forearm": (0.0, -0.162, 0.0),
    "right_hand": (0.0, -0.150, 0.0),
    "right_upper_leg": (0.0, -0.050, 0.0),
    "right_lower_leg": (0.0, 0.0, -0.243),
    "right_foot": (0.0, 0.0, -0.245),
    "right_toe": (0.078, 0.0, -0.030),
}


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Where the joints and extremities lie, in m.

    In the T-pose (palms down, feet flat) every segment's frame has X forward, Y left and Z up. Its
    origin is its joint with the parent; the pelvis's is midway between the hips. The extremities
    are those of the right side, and the left mirrors them.

    Attributes:
        offsets: Each segment's origin in its parent's frame, shape (23, 3); zero for the pelvis.
        head_top: In the head's frame.
        fingertip: In the right hand's frame.
        heel: The back of the sole, in the right foot's frame. Its Z is the sole's level.
        toe_tip: The front of the sole, in the right toe's frame.
    """

    offsets: np.ndarray
    head_top: np.ndarray
    fingertip: np.ndarray
    heel: np.ndarray
    toe_tip: np.ndarray

    @classmethod
    def from_height(cls, height: float) -> Self:
        """Build a person of average adult proportions who is `height` m tall."""
        low, high = HEIGHT_RANGE
        if not low <= height <= high:
            raise InvalidInput(f"height is {height}; give it in metres, from {low} to {high}")
        offsets = np.zeros((len(SEGMENTS), 3))
        for name, offset in _AVERAGE_OFFSETS.items():
            offsets[OPPOSITE[INDEX[name]]] = MIRROR * offset
            offsets[INDEX[name]] = offset
        return cls(
            offsets=height * offsets,
            head_top=height * np.array([0.0, 0.0, 0.100]),
            fingertip=height * np.array([0.0, -0.108, 0.0]),
            heel=height * np.array([-0.032, 0.0, -0.042]),
            toe_tip=height * np.array([0.042, 0.0, -0.012]),
        )

    def scaled(self, factor: float) -> Self:
        """Return the same proportions at another size."""
        return type(self)(*(factor * getattr(self, field.name) for field in fields(self)))

    def length(self, segment: str) -> float:
        """Return the distance from a segment's origin to its parent's."""
        return float(np.linalg.norm(self.offsets[INDEX[segment]]))

    @property
    def leg_length(self) -> float:
        """Hip to knee plus knee to ankle, averaged over both sides."""
        parts = ("right_lower_leg", "right_foot", "left_lower_leg", "left_foot")
        return sum(map(self.length, parts)) / 2.0

    @property
    def t_pose(self) -> np.ndarray:
        """The segments' origins, shape (23, 3), standing on Z = 0 with the pelvis above the origin."""
        origins = SUBTREES[1:].T @ self.offsets[1:]
        origins[:, 2] -= origins[INDEX["right_foot"], 2] + self.heel[2]
        return origins

    @property
    def height(self) -> float:
        """Sole to top of the head in the T-pose."""
        return float(self.t_pose[INDEX["head"], 2] + self.head_top[2])

    def positions(self, pelvis_in_world: np.ndarray, rotations: np.ndarray) -> np.ndarray:
        """Chain the segments (forward kinematics).

        Args:
            pelvis_in_world: Shape (..., 3).
            rotations: Segment to world, shape (..., 23, 3, 3).

        Returns:
            The segments' origins in the world, shape (..., 23, 3).
        """
        origins = np.empty(rotations.shape[:-1])
        origins[..., 0, :] = pelvis_in_world
        for child, parent in enumerate(PARENTS[1:], start=1):
            origins[..., child, :] = origins[..., parent, :] + rotations[..., parent, :, :] @ self.offsets[child]
        return origins
